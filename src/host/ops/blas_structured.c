/* BLAS on symmetric, Hermitian and triangular matrices. */
#include <oclinalg/blas.h>

#include "base/dtype.h"
#include "engines/map.h"
#include "engines/structured.h"
#include "layout/blocks.h"
#include "layout/shape.h"
#include "ops/operands.h"

#include <oclinalg/views.h>

typedef struct structure {
    ocla_side side;
    ocla_triangle triangle;
    ocla_diagonal_kind diagonal;
    bool hermitian;
} structure;

static ocla_status check_structure(structure s)
{
    if (s.side != OCLA_LEFT && s.side != OCLA_RIGHT)
        return FAIL(OCLA_ERROR_ARGUMENT, "the side is %d, not OCLA_LEFT or OCLA_RIGHT",
                    (int)s.side);
    if (s.triangle != OCLA_UPPER && s.triangle != OCLA_LOWER)
        return FAIL(OCLA_ERROR_ARGUMENT, "the triangle is %d, not OCLA_UPPER or OCLA_LOWER",
                    (int)s.triangle);
    if (s.diagonal != OCLA_NON_UNIT && s.diagonal != OCLA_UNIT)
        return FAIL(OCLA_ERROR_ARGUMENT, "the diagonal is %d, not OCLA_NON_UNIT or OCLA_UNIT",
                    (int)s.diagonal);
    return OCLA_OK;
}

/* Checks a square a that stands beside b, and finds the shape of their product. */
static ocla_status check_sides(structure s, int most_axes, const ocla_array *a, const ocla_array *b,
                               ocla_shape *shape)
{
    TRY(check_structure(s));
    TRY(check_rank("a", a, 2, most_axes));
    TRY(check_rank("b", b, 2, most_axes));
    if (matrix_columns(a) != matrix_rows(a))
        return FAIL(OCLA_ERROR_SHAPE, "a has shape %s, but must be square", SHAPE_TEXT(a));
    return s.side == OCLA_LEFT ? matrix_product_shape(a, b, shape)
                               : matrix_product_shape(b, a, shape);
}

/* The engines have the triangle on the left; b a is the transpose of a^T b^T. */
typedef struct left_product {
    triangle t;
    ocla_array b, out;
} left_product;

static left_product from_the_left(structure s, const ocla_array *a, const ocla_array *b,
                                  const ocla_array *out)
{
    const triangle t = {*a, s.triangle == OCLA_LOWER, s.diagonal == OCLA_UNIT};
    if (s.side == OCLA_LEFT)
        return (left_product){t, *b, *out};
    return (left_product){triangle_transpose(t), transposed(b), transposed(out)};
}

static ocla_status symm(call_scope *call, structure s, ocla_scalar alpha, const ocla_array *a,
                        const ocla_array *b, ocla_scalar beta, ocla_array *c)
{
    ocla_shape shape = {0};
    TRY(check_sides(s, 2, a, b, &shape));
    TRY(updated_output(call, c, ocla_promote(a->dtype, b->dtype), &shape, alpha, &beta));
    TRY(check_floating(c->dtype));
    const left_product p = from_the_left(s, a, b, c);
    return structured_multiply(call, alpha, &p.t, s.hermitian ? OTHER_HERMITIAN : OTHER_SYMMETRIC,
                               &p.b, beta, &p.out);
}

ocla_status ocla_symm(ocla_side side, ocla_triangle part, ocla_scalar alpha, ocla_array a,
                      ocla_array b, ocla_scalar beta, ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_symm", INPUTS(&a, &b)));
    return call_end(
        &call, symm(&call, (structure){side, part, .hermitian = false}, alpha, &a, &b, beta, c));
}

ocla_status ocla_hemm(ocla_side side, ocla_triangle part, ocla_scalar alpha, ocla_array a,
                      ocla_array b, ocla_scalar beta, ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_hemm", INPUTS(&a, &b)));
    return call_end(
        &call, symm(&call, (structure){side, part, .hermitian = true}, alpha, &a, &b, beta, c));
}

static ocla_status syrk(call_scope *call, structure s, ocla_scalar alpha, const ocla_array *a,
                        ocla_scalar beta, ocla_array *c)
{
    TRY(check_structure(s));
    TRY(check_rank("a", a, 2, 2));
    if (s.hermitian && (alpha.imag != 0 || beta.imag != 0))
        return FAIL(OCLA_ERROR_ARGUMENT, "alpha and beta must be real, for c to stay Hermitian");
    const int allocated = call->allocated_count;
    TRY(updated_output(call, c, a->dtype, &OCLA_SHAPE(a->shape[0], a->shape[0]), alpha, &beta));
    TRY(check_floating(c->dtype));
    if (call->allocated_count > allocated)
        TRY(map_fill(call, OCLA_REAL(0), c));
    return symmetric_update(call, alpha, a, s.hermitian, beta,
                            &(triangle){*c, .lower = s.triangle == OCLA_LOWER});
}

ocla_status ocla_syrk(ocla_triangle part, ocla_scalar alpha, ocla_array a, ocla_scalar beta,
                      ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_syrk", INPUTS(&a)));
    return call_end(&call, syrk(&call, (structure){.triangle = part}, alpha, &a, beta, c));
}

ocla_status ocla_herk(ocla_triangle part, ocla_scalar alpha, ocla_array a, ocla_scalar beta,
                      ocla_array *c)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_herk", INPUTS(&a)));
    return call_end(
        &call, syrk(&call, (structure){.triangle = part, .hermitian = true}, alpha, &a, beta, c));
}

static ocla_status scaled_output(call_scope *call, ocla_scalar alpha, const ocla_array *a,
                                 const ocla_array *b, const ocla_shape *shape, ocla_array *out)
{
    const ocla_dtype dtype = ocla_promote(a->dtype, b->dtype);
    TRY(check_floating(dtype));
    TRY(scalar_check("alpha", alpha, dtype));
    return call_output(call, out, dtype, *shape);
}

static ocla_status trmm(call_scope *call, structure s, ocla_scalar alpha, const ocla_array *a,
                        const ocla_array *b, ocla_array *out)
{
    ocla_shape shape = {0};
    TRY(check_sides(s, 2, a, b, &shape));
    TRY(scaled_output(call, alpha, a, b, &shape, out));
    const left_product p = from_the_left(s, a, b, out);
    return structured_multiply(call, alpha, &p.t, OTHER_ZERO, &p.b, OCLA_REAL(0), &p.out);
}

ocla_status ocla_trmm(ocla_side side, ocla_triangle part, ocla_diagonal_kind diagonal,
                      ocla_scalar alpha, ocla_array a, ocla_array b, ocla_array *out)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_trmm", INPUTS(&a, &b)));
    return call_end(&call,
                    trmm(&call, (structure){side, part, .diagonal = diagonal}, alpha, &a, &b, out));
}

static ocla_status substitute(call_scope *call, ocla_scalar alpha, left_product p)
{
    if (scalar_equals(alpha, 0))
        return map_fill(call, alpha, &p.out);
    call_note_route(
        call, "own substitution",
        "CLBlast's inverts blocks, blocks the host and rewrites what lies outside the view");
    const bool widens = p.out.dtype == OCLA_F16;
    ocla_array x = p.out;
    if (widens)
        TRY(call_temporary(call, OCLA_F32, ocla_shape_of(p.out), &x));
    TRY(map_detach(call, &p.t.matrix, &x));
    TRY(map_combine(call, alpha, &p.b, OCLA_REAL(0), NULL, &x));
    TRY(triangular_solve(call, &p.t, &x));
    return widens ? map_copy(call, &x, &p.out) : OCLA_OK;
}

static ocla_status trsm(call_scope *call, structure s, ocla_scalar alpha, const ocla_array *a,
                        const ocla_array *b, ocla_array *x)
{
    ocla_shape shape = {0};
    TRY(check_sides(s, OCLA_MAX_RANK, a, b, &shape));
    TRY(scaled_output(call, alpha, a, b, &shape, x));
    return substitute(call, alpha, from_the_left(s, a, b, x));
}

ocla_status ocla_trsm(ocla_side side, ocla_triangle part, ocla_diagonal_kind diagonal,
                      ocla_scalar alpha, ocla_array a, ocla_array b, ocla_array *x)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_trsm", INPUTS(&a, &b)));
    return call_end(&call,
                    trsm(&call, (structure){side, part, .diagonal = diagonal}, alpha, &a, &b, x));
}

static ocla_status trsv(call_scope *call, structure s, const ocla_array *a, const ocla_array *b,
                        ocla_array *x)
{
    ocla_shape shape = {0};
    TRY(check_sides(s, 2, a, a, &shape));
    TRY(check_rank("b", b, 1, 1));
    TRY(axes_align(a, 1, b, 0));
    TRY(scaled_output(call, OCLA_REAL(1), a, b, &OCLA_SHAPE(b->shape[0]), x));
    const ocla_array b_column = ocla_expand_dims(*b, 1), x_column = ocla_expand_dims(*x, 1);
    return substitute(call, OCLA_REAL(1), from_the_left(s, a, &b_column, &x_column));
}

ocla_status ocla_trsv(ocla_triangle part, ocla_diagonal_kind diagonal, ocla_array a, ocla_array b,
                      ocla_array *x)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_trsv", INPUTS(&a, &b)));
    return call_end(&call,
                    trsv(&call, (structure){.triangle = part, .diagonal = diagonal}, &a, &b, x));
}
