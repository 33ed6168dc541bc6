#include "kernels/sparse.h"

#include "base/arithmetic.h"
#include "runtime/launch.h"

/* Starts a kernel on `count` positions. Those that handle only indices take any two dtypes. */
static ocla_status run(call_scope *call, const char *name, ocla_dtype dtype, ocla_dtype stored,
                       int64_t count, const kernel_argument *arguments)
{
    const int64_t each = call->traits->cpu_kernels ? 8192 : 8;
    const kernel_spec spec = {
        "sparse.cl", name, traits_group_size(call->traits),
        .defines = {{"DTYPE", dtype}, {"VALUE_DTYPE", stored}, {"RUN", each}}};
    device_kernel kernel;
    TRY(kernel_prepare(call, &spec, &kernel));
    return launch_prepared(call, &kernel, divide_up(count, kernel.group_size * each), arguments);
}

static ocla_status run_on_indices(call_scope *call, const char *name, int64_t count,
                                  const kernel_argument *arguments)
{
    return run(call, name, OCLA_F32, OCLA_F32, count, arguments);
}

ocla_status launch_mark_pointers(call_scope *call, const ocla_matrix *a, const ocla_array *marks)
{
    return run_on_indices(call, "mark_pointers", a->rows + 1,
                          ARGUMENTS(READS(&a->row_indices), WRITES(marks), INT64(a->rows),
                                    INT64(a->values.shape[0])));
}

ocla_status launch_make_keys(call_scope *call, const ocla_matrix *a, const key_list *list,
                             const ocla_array *marks)
{
    const int64_t count = a->values.shape[0];
    TRY(run_on_indices(call, "make_keys", count,
                       ARGUMENTS(READS(&a->row_indices), READS(&a->column_indices),
                                 WRITES(&list->keys), WRITES(&list->order),
                                 INT32(a->format == OCLA_MATRIX_CSR), INT64(a->rows),
                                 INT64(a->columns), INT64(count))));
    return run_on_indices(call, "mark_keys", count,
                          ARGUMENTS(READS(&list->keys), WRITES(marks), INT64(count)));
}

ocla_status launch_merge_lists(call_scope *call, const key_list *from, int64_t length,
                               const key_list *to)
{
    const int64_t count = from->keys.shape[0];
    return run_on_indices(call, "merge_lists", count,
                          ARGUMENTS(READS(&from->keys), READS(&from->order), WRITES(&to->keys),
                                    WRITES(&to->order), INT64(length), INT64(count)));
}

ocla_status launch_sum_values(call_scope *call, const ocla_array *values, const ocla_array *order,
                              const sparse_entries *entries)
{
    const ocla_dtype dtype = entries->values.dtype;
    const int64_t count = values->shape[0];
    TRY(run(call, "sort_values", dtype, values->dtype, count,
            ARGUMENTS(READS(values), INT64(values->strides[0]), INT32(values->conjugate),
                      READS(order), WRITES(&entries->values), INT64(count))));
    for (int64_t gap = 1; gap < count; gap *= SUM_FAN)
        TRY(run(
            call, "add_duplicates", dtype, dtype, count - gap,
            ARGUMENTS(READS(&entries->keys), WRITES(&entries->values), INT64(gap), INT64(count))));
    return OCLA_OK;
}

ocla_status launch_expand(call_scope *call, const sparse_entries *entries, int64_t first_row,
                          const ocla_array *block)
{
    const int64_t count = ocla_size(*block);
    return run(call, "expand", block->dtype, block->dtype, count,
               ARGUMENTS(READS(&entries->keys), READS(&entries->values), WRITES(block),
                         INT64(first_row * entries->columns), INT64(count),
                         INT64(entries->keys.shape[0])));
}
