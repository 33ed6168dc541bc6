#include "blas/vectors.h"

#include "base/dtype.h"
#include "blas/library.h"
#include "layout/strides.h"
#include "layout/walk.h"

/* A sum is spread over as few as 2^11 running sums, each of which drifts as it grows in f32. */
enum { MAX_SINGLE_TERMS = 1 << 24 };

typedef struct vector_problem {
    const vector_job *job;
    size_t n;
    clblast_operand x, y;
    clblast_scalar alpha;
} vector_problem;

static bool is_sum(const vector_job *job)
{
    return job->result != NULL;
}

/* Finds one increment for each operand. The order of the elements is free, so two that both run
 * backwards are read from their other ends. */
static bool arrange(const vector_job *job, vector_problem *p)
{
    const ocla_array *x = job->x, *y = job->y ? job->y : x;
    int64_t offsets[WALK_OPERANDS] = {x->offset, y->offset};
    walk loops;
    loops.count = 0;
    for (int axis = 0; axis < x->rank; axis++)
        walk_append(&loops, x->shape[axis], x->strides[axis], y->strides[axis], 0);
    walk_orient(&loops, 0, offsets);
    walk_sort(&loops, 0);
    walk_merge(&loops);
    const walk_axis loop =
        loops.count > 0 ? loops.axes[0] : (walk_axis){.extent = 1, .stride = {1, 1}};
    const ocla_array *written = job->routine == VECTOR_AXPY ? y : x;
    *p = (vector_problem){.job = job,
                          .n = (size_t)loop.extent,
                          .x = {x, (size_t)offsets[0], .step = (size_t)loop.stride[0]},
                          .y = {y, (size_t)offsets[1], .step = (size_t)loop.stride[1]},
                          .alpha = clblast_factor(job->alpha, written)};
    if (job->routine == VECTOR_DOT && y->conjugate && !x->conjugate) {
        const clblast_operand plain = p->x;
        p->x = p->y;
        p->y = plain;
    }
    return loops.count <= 1 && loop.stride[0] > 0 && loop.stride[1] > 0;
}

static bool gets_right(const vector_job *job)
{
    const ocla_array *x = job->x, *y = job->y;
    switch (job->routine) {
    case VECTOR_DOT: return !(x->conjugate && y->conjugate) && !job->result->conjugate;
    /* The complex forms want room for a complex result. */
    case VECTOR_ASUM: return !dtype_is_complex(x->dtype);
    /* With alpha = 0 it would still read x. */
    case VECTOR_SCAL: return !scalar_equals(job->alpha, 0);
    default: return x->conjugate == y->conjugate && !arrays_may_overlap(x, y);
    }
}

static bool takes_beside(call_scope *call, const ocla_array *a, const ocla_array *x)
{
    return !a || (a->dtype == x->dtype && clblast_takes(call, a));
}

bool clblast_serves_vectors(call_scope *call, const vector_job *job)
{
    vector_problem p;
    return gets_right(job) && takes_beside(call, job->x, job->x) &&
           takes_beside(call, job->y, job->x) && takes_beside(call, job->result, job->x) &&
           arrange(job, &p) &&
           (!is_sum(job) || dtype_is_double(job->x->dtype) || p.n <= MAX_SINGLE_TERMS);
}

/* The real routines go by other names. */
#define CLBlastSdotu CLBlastSdot
#define CLBlastDdotu CLBlastDdot
#define CLBlastSdotc CLBlastSdot
#define CLBlastDdotc CLBlastDdot

#define X OPERAND(memory[0], p->x)
#define Y OPERAND(memory[1], p->y)
#define RESULT memory[2], (size_t)p->job->result->offset
#define DOTU(P) CLBlast##P##dotu(p->n, RESULT, X, Y, &queue, NULL)
#define DOTC(P) CLBlast##P##dotc(p->n, RESULT, X, Y, &queue, NULL)
#define ASUM(P) CLBlast##P##asum(p->n, RESULT, X, &queue, NULL)
#define AXPY(P) CLBlast##P##axpy(p->n, p->alpha.P, X, Y, &queue, NULL)
#define SCAL(P) CLBlast##P##scal(p->n, p->alpha.P, X, &queue, NULL)
#define SWAP(P) CLBlast##P##swap(p->n, X, Y, &queue, NULL)

static ocla_status work(cl_command_queue queue, const cl_mem *memory, void *user)
{
    const vector_problem *p = user;
    const ocla_dtype dtype = p->job->x->dtype;
    switch (p->job->routine) {
    case VECTOR_DOT:
        return clblast_status(
            p->x.array->conjugate ? BY_PREFIX(dtype, DOTC) : BY_PREFIX(dtype, DOTU), "dot");
    case VECTOR_ASUM: return clblast_status(dtype == OCLA_F32 ? ASUM(S) : ASUM(D), "asum");
    case VECTOR_AXPY: return clblast_status(BY_PREFIX(dtype, AXPY), "axpy");
    case VECTOR_SCAL: return clblast_status(BY_PREFIX(dtype, SCAL), "scal");
    default: return clblast_status(BY_PREFIX(dtype, SWAP), "swap");
    }
}

ocla_status clblast_vectors(call_scope *call, const vector_job *job)
{
    static const char *const routes[] = {[VECTOR_DOT] = "CLBlast dot",
                                         [VECTOR_ASUM] = "CLBlast asum",
                                         [VECTOR_AXPY] = "CLBlast axpy",
                                         [VECTOR_SCAL] = "CLBlast scal",
                                         [VECTOR_SWAP] = "CLBlast swap"};
    vector_problem p;
    arrange(job, &p);
    call_note_route(call, routes[job->routine], "evenly spaced elements");
    const kernel_argument x =
        is_sum(job) || job->routine == VECTOR_AXPY ? READS(p.x.array) : WRITES(p.x.array);
    const kernel_argument y = is_sum(job) ? READS(p.y.array) : WRITES(p.y.array);
    return clblast_launch(call, ARGUMENTS(x, y, WRITES(job->result)), work, &p);
}
