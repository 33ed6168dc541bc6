#include "reading.h"

#include <stdio.h>
#include <string.h>

#define HEADER(descr, order, shape) \
    "{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape ", }\n"

/* Unpadded, so the values may be misaligned. */
static content npy(int version, const char *header, content values)
{
    const size_t start = version == 1 ? 10 : 12, length = strlen(header);
    char *bytes = test_allocate((int64_t)(start + length + values.size + 1), 1);
    sprintf(bytes, "\223NUMPY%c%c%c%c", version, 0, (int)length & 255, (int)length >> 8);
    sprintf(bytes + start, "%s", header);
    memcpy(bytes + start + length, values.bytes, values.size);
    return (content){bytes, start + length + values.size};
}

static void require_npy(int version, const char *header, content values, ocla_dtype dtype,
                        ocla_shape shape, const wide *expected)
{
    const io_array array = read_content("a", npy(version, header, values), NULL);
    cr_assert_eq(array.dtype, dtype, "%s", header);
    require_array(header, array, shape, expected);
}

Test(npy, versions_and_byte_orders)
{
    const ocla_shape one = OCLA_SHAPE(1);
    for (int version = 1; version <= 3; version++) {
        require_npy(version, HEADER("<f8", "False", "(1,)"), BYTES("\0\0\0\0\0\0\370\77"), OCLA_F64,
                    one, VALUES(1.5));
        require_npy(version, HEADER(">f8", "False", "(1,)"), BYTES("\77\370\0\0\0\0\0\0"), OCLA_F64,
                    one, VALUES(1.5));
        require_npy(version, HEADER(">f2", "False", "(1,)"), BYTES("\276\0"), OCLA_F16, one,
                    VALUES(-1.5));
        require_npy(version, HEADER(">c8", "False", "(1,)"), BYTES("\77\200\0\0\100\0\0\0"),
                    OCLA_C64, one, VALUES(1 + 2 * I));
        require_npy(version, HEADER(">i4", "False", "(1,)"), BYTES("\377\377\377\376"), OCLA_I32,
                    one, VALUES(-2));
        require_npy(version, HEADER("|b1", "False", "(3,)"), BYTES("\0\1\377"), OCLA_U8,
                    OCLA_SHAPE(3), VALUES(0, 1, 1));
    }
}

Test(npy, shapes_and_orders)
{
    const content six = BYTES("\1\2\3\4\5\6");
    require_npy(1, HEADER("|i1", "False", "()"), six, OCLA_I8, OCLA_SHAPE_0D, VALUES(1));
    require_npy(1, HEADER("<f4", "True", "(3, 0)"), BYTES(""), OCLA_F32, OCLA_SHAPE(3, 0), NULL);
    require_npy(1, HEADER("|u1", "True", "(2, 1, 3)"), six, OCLA_U8, OCLA_SHAPE(2, 1, 3),
                VALUES(1, 3, 5, 2, 4, 6));
    require_npy(1, "{\"shape\":(3L,2L,),\"fortran_order\":False,\"descr\":\"u1\"}", six, OCLA_U8,
                OCLA_SHAPE(3, 2), VALUES(1, 2, 3, 4, 5, 6));
}

Test(npy, faults_name_their_cause)
{
    static const char *const cases[][2] = {
        {HEADER("<f8", "False", "(2,)"),
         "a.npy: the header claims 16 bytes of values, but the file holds 8"},
        {HEADER("<f8", "False", "(100000000000000,)"), "but the file holds 8"},
        {HEADER("<f8", "False", "(4294967296, 4294967296, 0)"), "more than 2^58"},
        {HEADER("<f8", "False", "(-1,)"), "malformed at \"-1"},
        {HEADER("<f8", "False", "(1 1)"), "malformed"},
        {HEADER("<f8", "0", "(1,)"), "malformed"},
        {HEADER("<f8", "False",
                "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"),
         "more than 32 axes"},
        {HEADER("|O", "False", "(1,)"), "the dtype '|O' is not supported"},
        {HEADER("<f16", "False", "(1,)"), "the dtype '<f16'"},
        {"{'descr': [('x', '<f8')], 'fortran_order': False, 'shape': (1,)}", "holds records"},
        {"{'descr': '<f8', 'shape': (1,)}", "lacks"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        require_refusal("a.npy", npy(1, cases[i][0], BYTES("12345678")), NULL, cases[i][1]);
    require_refusal("a.npy", npy(4, "{}", BYTES("")), NULL, "version 4");
    require_refusal("a.npy", BYTES("1,2,3,4,5,6,7,8"), NULL, "does not start as an .npy file");
    require_refusal("a.npz", BYTES("PK\3\4"), NULL, "zip archive");
    const content whole = npy(2, HEADER("<f8", "False", "(1,)"), BYTES("12345678"));
    for (size_t size = 0; size < whole.size; size++)
        require_refusal("a.npy", (content){whole.bytes, size}, NULL, "a.npy: ");
}
