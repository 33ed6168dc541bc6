/* The meaning of dot, matmul, tensordot, vdot and contract, and what they refuse. */
#include "support/products.h"

#include "base/arithmetic.h"

static ocla_array scattered(ocla_shape shape)
{
    return test_scatter(test_random(OCLA_F32, shape));
}

typedef ocla_status product_call(ocla_array a, ocla_array b, ocla_array *out);

/* Into a new array, and then into a view with guards round it. */
static void check_product(product_call *product, const char *meaning, ocla_array a, ocla_array b)
{
    const expectation e = EXPECT_PAIR(meaning, a, b);
    ocla_array out = {0};
    REQUIRE_OK(product(a, b, &out));
    require_expected(out, e, meaning);
    out = test_scatter(test_random(e.dtype, e.shape));
    REQUIRE_OK(product(a, b, &out));
    require_expected(out, e, meaning);
    require_guards(out);
}

Test(numpy, dot_for_every_rank)
{
    const ocla_array a = test_random(OCLA_F32, OCLA_SHAPE(10, 11));
    check_product(ocla_dot, "ik,kj->ij", a, ocla_transpose(a));
    check_product(ocla_dot, ",->", scattered(OCLA_SHAPE_0D), scattered(OCLA_SHAPE_0D));
    check_product(ocla_dot, ",ij->ij", scattered(OCLA_SHAPE_0D), a);
    check_product(ocla_dot, "ij,->ij", a, scattered(OCLA_SHAPE_0D));
    check_product(ocla_dot, "k,k->", scattered(OCLA_SHAPE(7)), scattered(OCLA_SHAPE(7)));
    check_product(ocla_dot, "ik,k->i", a, scattered(OCLA_SHAPE(11)));
    check_product(ocla_dot, "k,bkj->bj", scattered(OCLA_SHAPE(3)), scattered(OCLA_SHAPE(2, 3, 4)));
    for (int round = 0; round < (test_is_small() ? 1 : 5); round++)
        check_product(ocla_dot, "abck,dke->abcde", scattered(OCLA_SHAPE(2, 3, 4, 5)),
                      scattered(OCLA_SHAPE(6, 5, 7)));
}

Test(numpy, matmul_broadcasts_batches_and_takes_vectors)
{
    check_product(ocla_matmul, "k,k->", scattered(OCLA_SHAPE(3)), scattered(OCLA_SHAPE(3)));
    check_product(ocla_matmul, "k,abkj->abj", scattered(OCLA_SHAPE(3)),
                  scattered(OCLA_SHAPE(2, 5, 3, 4)));
    check_product(ocla_matmul, "aik,k->ai", scattered(OCLA_SHAPE(2, 4, 3)),
                  scattered(OCLA_SHAPE(3)));
    check_product(ocla_matmul, "ik,akj->aij", scattered(OCLA_SHAPE(4, 3)),
                  scattered(OCLA_SHAPE(2, 3, 5)));
    check_product(ocla_matmul, "abcik,bckj->abcij", scattered(OCLA_SHAPE(2, 1, 3, 4, 5)),
                  scattered(OCLA_SHAPE(6, 1, 5, 2)));
    check_product(ocla_matmul, "aik,akj->aij", scattered(OCLA_SHAPE(1, 4, 3)),
                  scattered(OCLA_SHAPE(0, 3, 5)));
}

static ocla_status tensordot_default(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_tensordot(a, b, NULL, NULL, out);
}

static ocla_status tensordot_crossed(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_tensordot(a, b, OCLA_AXES(1, 0), OCLA_AXES(0, -1), out);
}

static ocla_status tensordot_outer(ocla_array a, ocla_array b, ocla_array *out)
{
    return ocla_tensordot(a, b, &(ocla_axes){0}, &(ocla_axes){0}, out);
}

Test(numpy, tensordot_pairs_the_listed_axes)
{
    const ocla_array a = scattered(OCLA_SHAPE(3, 4, 5));
    check_product(tensordot_default, "ipq,pqj->ij", a, scattered(OCLA_SHAPE(4, 5, 2)));
    check_product(tensordot_crossed, "pqi,qjp->ij", a, scattered(OCLA_SHAPE(4, 2, 3)));
    check_product(tensordot_outer, "abc,d->abcd", a, scattered(OCLA_SHAPE(2)));
}

Test(numpy, vdot_conjugates_and_flattens)
{
    ocla_array sum = {0}, real = {0};
    REQUIRE_OK(ocla_vdot(TEST_ARRAY(OCLA_C64, OCLA_SHAPE(2), 1 + 2 * I, 3 + 4 * I),
                         TEST_ARRAY(OCLA_C64, OCLA_SHAPE(2, 1), 5 + 6 * I, 7 + 8 * I), &sum));
    REQUIRE_VALUES(sum, OCLA_SHAPE_0D, 70 - 8 * I);
    const ocla_array tall = ocla_transpose(test_iota(OCLA_F32, OCLA_SHAPE(2, 3)));
    const ocla_array flat = ocla_transpose(test_iota(OCLA_F32, OCLA_SHAPE(3, 2)));
    REQUIRE_OK(ocla_vdot(test_iota(OCLA_F32, OCLA_SHAPE(6)), tall, &real));
    REQUIRE_VALUES(real, OCLA_SHAPE_0D, 50);
    REQUIRE_OK(ocla_vdot(tall, flat, &real)); /* 0 3 1 4 2 5, and 0 2 4 1 3 5 */
    REQUIRE_VALUES(real, OCLA_SHAPE_0D, 45);
}

Test(numpy, every_dtype_and_some_mixtures)
{
    static const ocla_dtype mixed[][3] = {{OCLA_I8, OCLA_U8, OCLA_I16},
                                          {OCLA_U64, OCLA_I8, OCLA_F64},
                                          {OCLA_I8, OCLA_F16, OCLA_F16},
                                          {OCLA_F64, OCLA_C64, OCLA_C128},
                                          {OCLA_F16, OCLA_F32, OCLA_F32}};
    for (int i = -COUNT_OF(mixed); i < OCLA_U64; i++) {
        const ocla_dtype same = (ocla_dtype)(i + 1),
                         *dtypes = i < 0 ? mixed[-i - 1] : (ocla_dtype[]){same, same, same};
        const ocla_array a = test_random(dtypes[0], OCLA_SHAPE(19, 23)),
                         b = test_random(dtypes[1], OCLA_SHAPE(23, 18));
        ocla_array c = {0};
        REQUIRE_OK(ocla_matmul(a, b, &c));
        require_expected(c, expect_sum(dtypes[2], "ik,kj->ij", 2, (ocla_array[]){a, b}), "matmul");
    }
}

Test(numpy, contract_scales_integers_exactly)
{
    const ocla_array a = test_random(OCLA_I64, OCLA_SHAPE(3, 4, 5)),
                     b = test_random(OCLA_I64, OCLA_SHAPE(5, 6));
    ocla_array c = test_random(OCLA_I64, OCLA_SHAPE(6, 3, 4));
    const expectation e =
        expect_update(OCLA_REAL(-3), EXPECT_PAIR("bik,kj->jbi", a, b), OCLA_REAL(7), c);
    REQUIRE_ERROR(ocla_contract(OCLA_REAL(0.5), a, "bik", b, "kj", OCLA_REAL(0), &c, "jbi"),
                  OCLA_ERROR_DTYPE, "alpha");
    REQUIRE_OK(ocla_contract(OCLA_REAL(-3), a, "...k", b, "kj", OCLA_REAL(7), &c, "j..."));
    require_expected(c, e, "contract");
}

Test(numpy, f16_intermediates_do_not_overflow)
{
    const ocla_array large = TEST_ARRAY(OCLA_F16, OCLA_SHAPE(2), 60000, 60000),
                     small = TEST_ARRAY(OCLA_F16, OCLA_SHAPE(2), 0x1p-10, 0x1p-10);
    ocla_array c = TEST_ARRAY(OCLA_F16, OCLA_SHAPE_0D, 1);
    REQUIRE_OK(ocla_contract(OCLA_REAL(1), large, "i", small, "j", OCLA_REAL(2), &c, ""));
    REQUIRE_VALUES(c, OCLA_SHAPE_0D, 236.375);
}

/* Counts what one product copies, and the temporaries that it holds beyond its output. */
static ocla_rehearsal rehearse(ocla_array a, ocla_array b, ocla_array c)
{
    ocla_rehearsal report;
    REQUIRE_OK(ocla_rehearsal_begin(test_context()));
    REQUIRE_OK(ocla_matmul(a, b, &c));
    REQUIRE_OK(ocla_rehearsal_end(test_context(), &report));
    cr_assert(report.routes.count > 0 && *report.routes.taken[0].reason);
    return report;
}

Test(numpy, the_place_of_a_batch_axis_costs_no_copy)
{
    static const ocla_axes orders[] = {
        {3, {0, 1, 2}, false}, {3, {1, 0, 2}, false}, {3, {2, 0, 1}, false}, {3, {2, 1, 0}, false}};
    for (ocla_route route = OCLA_ROUTE_AUTO; route <= OCLA_ROUTE_OWN; route++) {
        test_reopen((ocla_options){.route = route});
        const ocla_array cube = test_random(OCLA_F32, OCLA_SHAPE(48, 48, 48)),
                         out = test_random(OCLA_F32, OCLA_SHAPE(48, 48, 48));
        const ocla_array single = ocla_slice(cube, 0, 5, 6, 1);
        const ocla_array others[] = {cube, single, ocla_broadcast(single, ocla_shape_of(cube))};
        for (int i = 0; i < 4 * 3 * 4; i++) {
            const ocla_rehearsal report =
                rehearse(ocla_permute(cube, &orders[i % 4]), others[i / 4 % 3],
                         ocla_permute(out, &orders[i / 12]));
            cr_assert_eq(report.counters.copies, 0, "case %d, by %s", i, report.counters.route);
        }
    }
}

Test(numpy, a_broadcast_is_never_materialised)
{
    const ocla_array row = test_random(OCLA_F32, OCLA_SHAPE(64));
    const ocla_array rows = ocla_broadcast(row, OCLA_SHAPE(1 << 20, 64)),
                     square = test_random(OCLA_F32, OCLA_SHAPE(64, 64));
    ocla_array out = {0};
    ocla_rehearsal report;
    REQUIRE_OK(ocla_rehearsal_begin(test_context()));
    REQUIRE_OK(ocla_einsum("ni,ij,nj->n", 3, (ocla_array[]){rows, square, rows}, &out));
    REQUIRE_OK(ocla_rehearsal_end(test_context(), &report));
    cr_assert_lt(report.peak_bytes, 5 << 20, "the output alone takes 4 MiB");
}

Test(numpy, bad_input_is_named)
{
    const ocla_array a = test_iota(OCLA_F32, OCLA_SHAPE(10, 11)),
                     point = test_iota(OCLA_F32, OCLA_SHAPE_0D);
    const ocla_array deep =
        ocla_broadcast(point, OCLA_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1));
    ocla_array out = {0};
    REQUIRE_ERROR(
        ocla_dot(a, a, &out), OCLA_ERROR_SHAPE,
        "ocla_dot: shapes (10, 11) and (10, 11) do not align: 11 (axis 1) != 10 (axis 0)");
    REQUIRE_ERROR(ocla_dot(deep, deep, &out), OCLA_ERROR_SHAPE, "34 axes");
    REQUIRE_ERROR(ocla_matmul(a, point, &out), OCLA_ERROR_SHAPE, "0-d");
    REQUIRE_ERROR(ocla_matmul(a, ocla_slice(a, 0, 0, 1, 1), &out), OCLA_ERROR_SHAPE,
                  "11 (axis 1) != 1");
    REQUIRE_ERROR(ocla_matmul(ocla_broadcast(point, OCLA_SHAPE(2, 4, 4)),
                              ocla_broadcast(point, OCLA_SHAPE(3, 4, 4)), &out),
                  OCLA_ERROR_SHAPE, "do not broadcast: 2 != 3");
    REQUIRE_ERROR(ocla_tensordot(a, a, OCLA_AXES(0, -2), OCLA_AXES(0, 1), &out), OCLA_ERROR_SHAPE,
                  "twice");
    REQUIRE_ERROR(ocla_tensordot(a, a, OCLA_AXES(0), OCLA_AXES(2), &out), OCLA_ERROR_SHAPE,
                  "out of range");
    REQUIRE_ERROR(ocla_tensordot(a, a, OCLA_AXES(0), OCLA_AXES(0, 1), &out), OCLA_ERROR_SHAPE,
                  "1 != 2");
    REQUIRE_ERROR(ocla_tensordot(a, a, OCLA_AXES(0), NULL, &out), OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_vdot(a, point, &out), OCLA_ERROR_SHAPE, "110 != 1");
    REQUIRE_ERROR(ocla_einsum(NULL, 1, &a, &out), OCLA_ERROR_ARGUMENT, "subscripts are NULL");
    REQUIRE_ERROR(ocla_einsum("", 0, &a, &out), OCLA_ERROR_ARGUMENT, "1 to 64");
    REQUIRE_ERROR(ocla_einsum("ij,ij", 2, (ocla_array[]){a, ocla_select(a, 0, 10)}, &out),
                  OCLA_ERROR_SHAPE, "ocla_einsum: ocla_select");
    REQUIRE_ERROR(ocla_contract(OCLA_REAL(1), a, "ij", a, NULL, OCLA_REAL(0), &out, ""),
                  OCLA_ERROR_ARGUMENT, "NULL");
    REQUIRE_ERROR(ocla_contract(OCLA_REAL(1), a, "ij,ij", a, "", OCLA_REAL(0), &out, ""),
                  OCLA_ERROR_ARGUMENT, "more terms");
    cr_assert_null(out.context);
}
