/* CLBlast, called directly on the library's queue and inputs. */
#include "runners/blas_form.h"
#include "runners/runner.h"
#include "runners/session.h"

#include <clblast_c.h>

#define TEXT(major, minor, patch) #major "." #minor "." #patch
#define VERSION_TEXT(major, minor, patch) TEXT(major, minor, patch)

static struct {
    blas_form form;
    cl_mem in[2], out;
    cl_command_queue queue;
} held;

const char *clblast_version(void)
{
    return VERSION_TEXT(CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH);
}

static bool accepts(const problem *p)
{
    blas_form form;
    return blas_form_of(p, &form) && form.routine <= ROUTINE_NRM2 && form.dtype != OCLA_F16 &&
           (session_device()->fp64 || dtype_part(form.dtype) == OCLA_F32);
}

static fault read_result(int64_t first, int64_t count, void *to)
{
    const size_t size = ocla_dtype_size(held.form.result_dtype);
    return opencl_fault(clEnqueueReadBuffer(held.queue, held.out, CL_TRUE, (size_t)first * size,
                                            (size_t)count * size, to, 0, NULL, NULL));
}

static fault prepare(const problem *p, result *got)
{
    problem plain = *p;
    plain.work.options = (ocla_options){0};
    blas_form_of(p, &held.form);
    held.queue = session_handles()->queue;
    held.out = NULL;
    *got = (result){held.form.result_dtype, read_result};
    for (int i = 0; i < p->operand_count; i++) {
        ocla_array view;
        TRY(session_operand(&plain, i, &view));
        TRY(library_fault(ocla_native_buffer(view, &held.in[i])));
    }
    cl_int status;
    const size_t bytes = (size_t)p->results * ocla_dtype_size(p->work.dtype);
    held.out = clCreateBuffer(session_handles()->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    TRY(opencl_fault(status));
    /* Gemv reads its output even with beta = 0. */
    TRY(opencl_fault(
        clEnqueueFillBuffer(held.queue, held.out, &(cl_int){0}, 4, 0, bytes, 0, NULL, NULL)));
    return opencl_fault(clFinish(held.queue));
}

/* Calls a routine whose factors are written SCALAR(x). */
#define WITH_FACTORS(name, arguments)                                   \
    (f->dtype == OCLA_F32   ? CLBlastS##name(arguments((float)))        \
     : f->dtype == OCLA_F64 ? CLBlastD##name(arguments((double)))       \
     : f->dtype == OCLA_C64 ? CLBlastC##name(arguments(single_complex)) \
                            : CLBlastZ##name(arguments(double_complex)))

static cl_float2 single_complex(float x)
{
    return (cl_float2){{x, 0}};
}

static cl_double2 double_complex(double x)
{
    return (cl_double2){{x, 0}};
}

#define TRANSPOSE(x) (f->x.transposed ? CLBlastTransposeYes : CLBlastTransposeNo)
#define A held.in[0], (size_t)f->a.offset, (size_t)f->a.lead
#define B held.in[1], (size_t)f->b.offset, (size_t)f->b.lead
#define QUEUE &held.queue, NULL
#define GEMM_START CLBlastLayoutRowMajor, TRANSPOSE(a), TRANSPOSE(b), m, n, k
#define GEMM(scalar) GEMM_START, scalar(1), A, B, scalar(0), held.out, 0, n, QUEUE
#define BATCHED(scalar)                                                                           \
    GEMM_START, scalar(1), A, (size_t)f->a.batch_stride, B, (size_t)f->b.batch_stride, scalar(0), \
        held.out, 0, n, (m * n), (size_t)f->batch, QUEUE
#define GEMV(scalar)                                                                       \
    CLBlastLayoutRowMajor, TRANSPOSE(a), f->a.transposed ? k : m, f->a.transposed ? m : k, \
        scalar(1), A, B, scalar(0), held.out, 0, 1, QUEUE

static CLBlastStatusCode enqueue(const blas_form *f)
{
    const size_t m = (size_t)f->m, n = (size_t)f->n, k = (size_t)f->k;
    switch (f->routine) {
    case ROUTINE_GEMM:
        return f->batch > 1 ? WITH_FACTORS(gemmStridedBatched, BATCHED) : WITH_FACTORS(gemm, GEMM);
    case ROUTINE_GEMV: return WITH_FACTORS(gemv, GEMV);
    case ROUTINE_DOT:
        return BY_DTYPE(f->dtype, CLBlastSdot, CLBlastDdot, CLBlastCdotu, CLBlastZdotu, k, held.out,
                        0, A, B, QUEUE);
    default:
        return BY_DTYPE(f->dtype, CLBlastSnrm2, CLBlastDnrm2, CLBlastScnrm2, CLBlastDznrm2, k,
                        held.out, 0, A, QUEUE);
    }
}

static fault call(void)
{
    TRY(opencl_fault(enqueue(&held.form)));
    return opencl_fault(clFinish(held.queue));
}

static void release(void)
{
    if (held.out)
        clReleaseMemObject(held.out);
}

const runner clblast_runner = {accepts, prepare, call, NULL, release, NULL};
