#include "reading.h"
#include "support/files.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BANNER "%%MatrixMarket matrix "

static void require_market(const char *text, ocla_dtype dtype, ocla_shape shape, const wide *values)
{
    const io_array array = read_content("a.mtx", text_content(text), NULL);
    cr_assert_eq(array.dtype, dtype, "%s", text);
    require_array(text, array, shape, values);
}

Test(market, fields_and_symmetries)
{
    const ocla_shape square = OCLA_SHAPE(2, 2);
    require_market(BANNER "array real general\n2 3\n1\n2\n3\n4\n5\n6\n", OCLA_F64, OCLA_SHAPE(2, 3),
                   VALUES(1, 3, 5, 2, 4, 6));
    require_market(BANNER "array integer symmetric\n2 2\n1\n2\n3\n", OCLA_I64, square,
                   VALUES(1, 2, 2, 3));
    require_market(BANNER "array real skew-symmetric\n2 2\n7\n", OCLA_F64, square,
                   VALUES(0, -7, 7, 0));
    require_market(BANNER "array complex hermitian\n2 2\n1 0\n2 5\n3 0\n", OCLA_C128, square,
                   VALUES(1, 2 - 5 * I, 2 + 5 * I, 3));
    require_market(BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 2 5\n", OCLA_C128, square,
                   VALUES(0, -2 - 5 * I, 2 + 5 * I, 0));
    require_market(BANNER "coordinate integer skew-symmetric\n2 2 1\n1 2 9007199254740993\n",
                   OCLA_I64, square, VALUES(0, 9007199254740993, -9007199254740993, 0));
    require_market(BANNER "coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", OCLA_F64, square,
                   VALUES(0, 1, 1, 1));
    require_market(BANNER "coordinate real general\n2 2 3\n1 2 1\n2 1 4\n1 2 2\n", OCLA_F64, square,
                   VALUES(0, 3, 4, 0));
    require_market(BANNER "coordinate real general\n2 2 0\n", OCLA_F64, square, VALUES(0, 0, 0, 0));
    require_market(BANNER "array real general\n0 3\n", OCLA_F64, OCLA_SHAPE(0, 3), NULL);
    require_market("%%MatrixMarket vector coordinate double general\n3 1\n2 5\n", OCLA_F64,
                   OCLA_SHAPE(3), VALUES(0, 5, 0));
}

Test(market, as_people_save_it)
{
    const char *const files[] = {
        "%%matrixmarket MATRIX Coordinate REAL General\r\n% note\r\n\r\n1 2 2\r\n1 1 1.5\r\n1 2 "
        "-20\r\n",
        "\357\273\277" BANNER
        "coordinate real general \n\n  1\t2  2\n\n1 2 -2.D+01\n% note\n1 1 +.15e1",
        "\n%MatrixMarket matrix array real general\r1 2\r1.5 % note\r-20\r\r"};
    for (int i = 0; i < 3; i++)
        require_market(files[i], OCLA_F64, OCLA_SHAPE(1, 2), VALUES(1.5, -20));
}

Test(market, faults_name_their_line)
{
    static const char *const cases[][2] = {
        {"2 2\n1\n2\n3\n4\n", "a.mtx:1: the banner is missing"},
        {BANNER "dense real general\n",
         ":1: the banner has \"dense\" where it needs array|coordinate"},
        {BANNER "array pattern general\n1 1\n", ":1: only a coordinate file"},
        {BANNER "array real general\n% only a note\n",
         ":3: the line ends where it needs the number of rows"},
        {BANNER "array real general\n2 -2\n",
         ":2: \"-2\" stands where the line needs the number of columns"},
        {BANNER "array real symmetric\n2 3\n", ":2: a matrix with a symmetry must be square"},
        {BANNER "array real general\n2 1\n1\n\n",
         ":2: this line claims 2 entries, but the file holds 1"},
        {BANNER "array real general\n1 1\n1\n\n2\n",
         ":5: there are more entries than the 1 that line 2"},
        {BANNER "array real general\n1 1\n1,5\n", ":3: \"1,5\" stands where"},
        {BANNER "array real general\n1 1\n1e999\n", ":3: \"1e999\" stands where"},
        {BANNER "array real general\n1 1\n1 2\n", ":3: \"2\" stands where the line needs to end"},
        {BANNER "array integer general\n1 1\n1.5\n", "needs a 64-bit integer"},
        {BANNER "coordinate real general\r\n2 2 1\r\n1 1\r\n",
         ":3: the line ends where it needs a number"},
        {BANNER "coordinate real general\n2 2 1\n0 1 5\n",
         ":3: \"0\" stands where the line needs a row from 1 to 2"},
        {BANNER "coordinate real general\n2 2 1\n1 3 5\n", "a column from 1 to 2"},
        {BANNER "coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n",
         ":4: there are entries on both sides"},
        {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 5\n",
         ":3: a skew-symmetric matrix has only zeros"},
        {BANNER "array real general\n100000000 100000000\n1\n", "but the file holds at most 1"},
        {BANNER "coordinate real general\n2 2 999999999999999\n1 1 1\n",
         "but the file holds at most 1"},
        {BANNER "coordinate real general\n4294967296 4294967296 0\n", "more than 2^58 elements"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        require_refusal("a.mtx", text_content(cases[i][0]), NULL, cases[i][1]);
}

/* Long enough to be cut into pieces, with blank lines that leave gaps between them. */
Test(market, long_files_keep_their_order_and_line_numbers)
{
    enum { COUNT = 100000 };
    char *text = test_allocate(COUNT + 4, 32);
    wide *values = test_allocate(COUNT, sizeof *values);
    char *end = text + sprintf(text, "%scoordinate real general\n%d 1 %d\n", BANNER, COUNT, COUNT);
    for (int i = 0; i < COUNT; i++) {
        values[i] = i + 0.25;
        end += sprintf(end, "%d 1 %d.25\r\n%s", i + 1, i, i % 10 ? "" : "\r\n");
    }
    require_array("long", read_content("a.mtx", text_content(text), NULL), OCLA_SHAPE(COUNT, 1),
                  values);
    end[-3] = 'x';
    require_refusal("a.mtx", text_content(text), NULL, "a.mtx:110002: \"99999.2x\"");
}

Test(market, published_forms_match_their_general_twins)
{
    char name[4096];
    snprintf(name, sizeof name, "%s/*.mtx", test_data_path("mm/forms"));
    glob_t forms;
    cr_assert_eq(glob(name, 0, NULL, &forms), 0);
    int twins = 0;
    for (size_t i = 0; i < forms.gl_pathc; i++) {
        const char *form = strstr(forms.gl_pathv[i], "mm/forms/");
        const io_array array = test_read_dense(form);
        snprintf(name, sizeof name, "%.*s_general.mtx", (int)strlen(form) - 4, form);
        for (size_t j = 0; j < forms.gl_pathc; j++) {
            if (!strstr(forms.gl_pathv[j], name))
                continue;
            const io_array twin = test_read_dense(name);
            cr_assert_eq(io_size(&array), io_size(&twin));
            for (int64_t k = 0; k < io_size(&twin); k++)
                cr_assert(element_load(array.dtype, array.values, k) ==
                              element_load(twin.dtype, twin.values, k),
                          "%s", form);
            twins++;
        }
    }
    globfree(&forms);
    cr_assert_eq(twins, 7);
}

Test(market, published_matrices_have_their_frobenius_norms)
{
    static const struct {
        const char *name;
        int64_t entries;
        double norm;
    } cases[] = {{"mm/illc1850.mtx", 8758, 26.68332813},
                 {"mm/bcsstk01.mtx", 400, 7521821564},
                 {"mm/GD06_theory.mtx", 380, 19.49358869},
                 {"mm/Ragusa16.mtx", 81, 15.39480432},
                 {"mm/young1c.mtx", 4089, 6484.533199}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const io_array array = test_read_sparse(cases[i].name);
        cr_assert_eq(array.entries, cases[i].entries);
        long double norm = 0;
        for (int64_t k = 0; k < array.entries; k++)
            norm = hypotl(norm, cabsl(element_load(array.dtype, array.values, k)));
        cr_assert(fabsl(norm / cases[i].norm - 1) < 1e-9, "%s", cases[i].name);
    }
}
