#include "kernels/symmetric.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "runtime/launch.h"

enum { TILE = 32 };

ocla_status launch_symmetric(call_scope *call, const symmetric_job *job)
{
    const ocla_array *from = &job->from, *to = &job->to;
    const ocla_dtype working = call_working_dtype(call, to->dtype);
    const kernel_spec spec = {"symmetric.cl", "symmetric", traits_group_size(call->traits),
                              .defines = {{"DTYPE", working},
                                          {"FROM_DTYPE", from->dtype},
                                          {"TO_DTYPE", to->dtype},
                                          {"TILE", TILE}}};
    /* Transposing both matrices, if need be, makes neighbouring work-items write neighbours. */
    const int row = abs64(to->strides[0]) < abs64(to->strides[1]), column = 1 - row;
    const int64_t n = to->shape[0], tiles = divide_up(n, TILE);
    return launch(call, &spec, tiles * tiles,
                  ARGUMENTS(READS(from), INT64(from->strides[row]), INT64(from->strides[column]),
                            INT32(from->conjugate), WRITES(to), INT64(to->strides[row]),
                            INT64(to->strides[column]), INT32(to->conjugate), INT64(n),
                            SCALAR(job->beta, working), INT32(job->lower != row),
                            INT32(job->hermitian), INT32(job->mirror)));
}
