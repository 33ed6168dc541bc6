#include <oclinalg/accumulator.h>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/map.h"
#include "layout/shape.h"
#include "solve/finite.h"
#include "solve/lstsq.h"

#include <oclinalg/views.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Its context's lock guards the row count and the tree. */
struct ocla_accumulator {
    ocla_context *context;
    row_source seen; /* the sizes alone */
    cascade tree;
};

/* An exported state is this, then the triangle in the working dtype, then the exponents. */
typedef struct state_header {
    uint64_t checksum; /* of all that follows it */
    int64_t dtype, working, columns, sides, rows;
} state_header;

static int64_t width_of(const ocla_accumulator *accumulator)
{
    return accumulator->seen.columns + accumulator->seen.sides;
}

static int64_t sides_as_given(const ocla_accumulator *accumulator)
{
    return accumulator->seen.vector ? OCLA_VECTOR : accumulator->seen.sides;
}

static ocla_status begin(call_scope *call, const char *name, const ocla_accumulator *accumulator)
{
    error_begin(name);
    if (!accumulator)
        return FAIL(OCLA_ERROR_ARGUMENT, "the accumulator is NULL");
    return call_begin(call, name,
                      INPUTS(&accumulator->tree.triangles, &accumulator->tree.exponents));
}

static ocla_status create(call_scope *call, ocla_dtype dtype, int64_t columns, int64_t sides,
                          ocla_accumulator *made)
{
    TRY(dtype_check(dtype));
    if (dtype_is_integer(dtype))
        return FAIL(OCLA_ERROR_DTYPE, "the dtype is %s, but must be a floating one",
                    ocla_dtype_name(dtype));
    const bool vector = sides == OCLA_VECTOR;
    if (columns < 1 || columns > INT32_MAX || (sides < 1 && !vector) || sides > INT32_MAX)
        return FAIL(OCLA_ERROR_SHAPE,
                    "there are %" PRId64 " columns and %" PRId64
                    " sides, but each must be from 1 to %d, or the sides OCLA_VECTOR",
                    columns, sides, INT32_MAX);
    made->context = call->context;
    made->seen = (row_source){
        .columns = columns, .sides = vector ? 1 : sides, .vector = vector, .dtype = dtype};
    const int64_t width = width_of(made), slots = CASCADE_LEVELS + 1;
    cascade *tree = &made->tree;
    TRY(call_output(call, &tree->triangles, call_working_dtype(call, dtype),
                    OCLA_SHAPE(slots, width, width)));
    TRY(call_output(call, &tree->exponents, OCLA_I32, OCLA_SHAPE(slots, width)));
    call_retain(call, &tree->triangles);
    call_retain(call, &tree->exponents);
    *tree = cascade_over(&tree->triangles, &tree->exponents, columns);
    return OCLA_OK;
}

ocla_status ocla_accumulator_create(ocla_context *context, ocla_dtype dtype, int64_t columns,
                                    int64_t sides, ocla_accumulator **accumulator)
{
    call_scope call;
    if (accumulator)
        *accumulator = NULL;
    TRY(call_begin_in(&call, "ocla_accumulator_create", context));
    if (!accumulator)
        return call_end(&call, FAIL(OCLA_ERROR_ARGUMENT, "the output is NULL"));
    ocla_accumulator *made = calloc(1, sizeof *made);
    if (!made)
        return call_end(&call, FAIL_HOST_MEMORY());
    const ocla_status status = call_end(&call, create(&call, dtype, columns, sides, made));
    if (status == OCLA_OK)
        *accumulator = made;
    else
        free(made);
    return status;
}

void ocla_accumulator_free(ocla_accumulator *accumulator)
{
    if (!accumulator)
        return;
    call_free_retained(&accumulator->tree.triangles);
    call_free_retained(&accumulator->tree.exponents);
    free(accumulator);
}

static ocla_status absorb(call_scope *call, ocla_accumulator *accumulator,
                          const partial_factor *factor, int64_t rows)
{
    cascade tree = accumulator->tree;
    if (!checked_add(accumulator->seen.rows, rows, &rows))
        return FAIL(OCLA_ERROR_SHAPE, "there are too many rows to count");
    TRY(cascade_add(call, &tree, factor));
    if (call_changes(call, &tree.triangles)) {
        accumulator->tree.state = tree.state;
        accumulator->seen.rows = rows;
    }
    return OCLA_OK;
}

static ocla_status check_rows(const ocla_accumulator *accumulator, const ocla_array *a,
                              const ocla_array *b)
{
    const row_source *seen = &accumulator->seen;
    const int64_t rows = a->rank > 0 ? a->shape[0] : 1;
    const ocla_shape a_shape = OCLA_SHAPE(rows, seen->columns);
    const ocla_shape b_shape = {seen->vector ? 1 : 2, {rows, seen->sides}};
    if (!shape_matches(&a_shape, a) || !shape_matches(&b_shape, b))
        return FAIL(OCLA_ERROR_SHAPE, "a and b have shapes %s and %s, but should have %s and %s",
                    SHAPE_TEXT(a), SHAPE_TEXT(b), shape_format(2, a_shape.extents).text,
                    shape_format(b_shape.rank, b_shape.extents).text);
    if (dtype_is_complex(ocla_promote(a->dtype, b->dtype)) && !dtype_is_complex(seen->dtype))
        return FAIL(OCLA_ERROR_DTYPE, "the rows are complex, but the accumulator is %s",
                    ocla_dtype_name(seen->dtype));
    return OCLA_OK;
}

static ocla_status add(call_scope *call, ocla_accumulator *accumulator, const ocla_array *a,
                       const ocla_array *b)
{
    TRY(call_input(call, a));
    TRY(call_input(call, b));
    TRY(check_rows(accumulator, a, b));
    if (a->shape[0] == 0)
        return OCLA_OK;
    const ocla_array sides = b->rank == 1 ? ocla_expand_dims(*b, 1) : *b;
    partial_factor factor;
    TRY(cascade_factor_block(call, &accumulator->tree, a, &sides, &factor));
    /* NaN and Inf always reach the factor, which is quicker to search than the rows. */
    const ocla_status status = check_finite(call, &factor.r, factor.r.dtype, "the factor");
    if (status == OCLA_ERROR_NOT_FINITE) {
        TRY(check_finite(call, a, factor.r.dtype, "a"));
        TRY(check_finite(call, b, factor.r.dtype, "b"));
    }
    TRY(status);
    return absorb(call, accumulator, &factor, a->shape[0]);
}

ocla_status ocla_accumulator_add(ocla_accumulator *accumulator, ocla_array a, ocla_array b)
{
    call_scope call;
    TRY(begin(&call, "ocla_accumulator_add", accumulator));
    return call_end(&call, add(&call, accumulator, &a, &b));
}

ocla_status ocla_accumulator_rows(const ocla_accumulator *accumulator, int64_t *rows)
{
    call_scope call;
    TRY(begin(&call, "ocla_accumulator_rows", accumulator));
    if (!rows)
        return call_end(&call, FAIL(OCLA_ERROR_ARGUMENT, "the output is NULL"));
    *rows = accumulator->seen.rows;
    return call_end(&call, OCLA_OK);
}

static ocla_status solve(call_scope *call, const ocla_accumulator *accumulator,
                         const ocla_lstsq_options *options, ocla_array *x,
                         ocla_lstsq_report *report)
{
    partial_factor total;
    TRY(cascade_total(call, &accumulator->tree, &total));
    return lstsq_solve_factor(call, &accumulator->seen, &total, options, x, report);
}

ocla_status ocla_accumulator_solve(const ocla_accumulator *accumulator,
                                   const ocla_lstsq_options *options, ocla_array *x,
                                   ocla_lstsq_report *report)
{
    call_scope call;
    TRY(begin(&call, "ocla_accumulator_solve", accumulator));
    return call_end(&call, solve(&call, accumulator, options, x, report));
}

static size_t exponents_offset(const ocla_accumulator *accumulator)
{
    const int64_t width = width_of(accumulator);
    return sizeof(state_header) +
           (size_t)(width * width * dtype_bytes(dtype_widened(accumulator->seen.dtype)));
}

size_t ocla_accumulator_state_size(const ocla_accumulator *accumulator)
{
    return accumulator
               ? exponents_offset(accumulator) + (size_t)width_of(accumulator) * sizeof(int32_t)
               : 0;
}

static state_header header_of(const ocla_accumulator *accumulator)
{
    const row_source *seen = &accumulator->seen;
    return (state_header){0,
                          seen->dtype,
                          accumulator->tree.triangles.dtype,
                          seen->columns,
                          sides_as_given(accumulator),
                          seen->rows};
}

static uint64_t checksum(const char *state, size_t size)
{
    return XXH3_64bits(state + sizeof(uint64_t), size - sizeof(uint64_t));
}

static ocla_status export_state(call_scope *call, const ocla_accumulator *accumulator, char *state,
                                size_t room)
{
    const size_t size = ocla_accumulator_state_size(accumulator);
    if (!state || room < size)
        return FAIL(OCLA_ERROR_ARGUMENT, "the state takes %zu bytes, but there is room for %zu",
                    size, state ? room : 0);
    partial_factor total;
    TRY(cascade_total(call, &accumulator->tree, &total));
    const state_header header = header_of(accumulator);
    memset(state, 0, size);
    memcpy(state, &header, sizeof header);
    TRY(map_download(call, &total.r, state + sizeof header));
    TRY(map_download(call, &total.exponents, state + exponents_offset(accumulator)));
    const uint64_t sum = checksum(state, size);
    memcpy(state, &sum, sizeof sum);
    return OCLA_OK;
}

ocla_status ocla_accumulator_export(const ocla_accumulator *accumulator, void *state, size_t room)
{
    call_scope call;
    TRY(begin(&call, "ocla_accumulator_export", accumulator));
    return call_end(&call, export_state(&call, accumulator, state, room));
}

static ocla_status check_match(const state_header *own, const state_header *other)
{
    if (own->columns != other->columns || own->sides != other->sides)
        return FAIL(OCLA_ERROR_SHAPE,
                    "one accumulator has %" PRId64 " columns and %" PRId64
                    " sides, and the other %" PRId64 " and %" PRId64,
                    own->columns, own->sides, other->columns, other->sides);
    if (own->dtype != other->dtype)
        return FAIL(OCLA_ERROR_DTYPE, "one accumulator is %s, and the other %s",
                    ocla_dtype_name((ocla_dtype)own->dtype),
                    ocla_dtype_name((ocla_dtype)other->dtype));
    if (own->working != other->working)
        return FAIL(OCLA_ERROR_DTYPE,
                    "only one of the accumulators is under the policy \"demote\"");
    return OCLA_OK;
}

static ocla_status import_state(call_scope *call, ocla_accumulator *accumulator, const char *state,
                                size_t size)
{
    const state_header own = header_of(accumulator);
    state_header other = {0};
    const bool has_header = state && size >= sizeof other;
    if (has_header)
        memcpy(&other, state, sizeof other);
    const bool whole = has_header && other.checksum == checksum(state, size) && other.rows >= 0;
    if (whole)
        TRY(check_match(&own, &other));
    if (!whole || size != ocla_accumulator_state_size(accumulator))
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "the %zu bytes given are no exported state, or are damaged or cut short", size);
    partial_factor factor;
    TRY(cascade_make_factor(call, &accumulator->tree, &factor));
    TRY(map_upload(call, state + sizeof other, &factor.r));
    TRY(map_upload(call, state + exponents_offset(accumulator), &factor.exponents));
    return absorb(call, accumulator, &factor, other.rows);
}

ocla_status ocla_accumulator_import(ocla_accumulator *accumulator, const void *state, size_t size)
{
    call_scope call;
    TRY(begin(&call, "ocla_accumulator_import", accumulator));
    return call_end(&call, import_state(&call, accumulator, state, size));
}

static ocla_status merge(call_scope *call, ocla_accumulator *accumulator,
                         const ocla_accumulator *other)
{
    const state_header own = header_of(accumulator), others = header_of(other);
    partial_factor total;
    TRY(check_match(&own, &others));
    TRY(call_input(call, &other->tree.triangles));
    TRY(call_input(call, &other->tree.exponents));
    TRY(cascade_total(call, &other->tree, &total));
    return absorb(call, accumulator, &total, others.rows);
}

/* Through the host, holding one context at a time. */
static ocla_status merge_across(const char *name, ocla_accumulator *accumulator,
                                const ocla_accumulator *other, char *state, size_t size)
{
    call_scope call;
    TRY(begin(&call, name, other));
    TRY(call_end(&call, export_state(&call, other, state, size)));
    TRY(begin(&call, name, accumulator));
    return call_end(&call, import_state(&call, accumulator, state, size));
}

ocla_status ocla_accumulator_merge(ocla_accumulator *accumulator, const ocla_accumulator *other)
{
    static const char name[] = "ocla_accumulator_merge";
    error_begin(name);
    if (!accumulator || !other)
        return FAIL(OCLA_ERROR_ARGUMENT, "an accumulator is NULL");
    if (accumulator->context == other->context) {
        call_scope call;
        TRY(begin(&call, name, accumulator));
        return call_end(&call, merge(&call, accumulator, other));
    }
    const size_t size = ocla_accumulator_state_size(other);
    char *state = malloc(size);
    if (!state)
        return FAIL_HOST_MEMORY();
    const ocla_status status = merge_across(name, accumulator, other, state, size);
    free(state);
    return status;
}
