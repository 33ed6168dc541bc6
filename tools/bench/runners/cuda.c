/* cuBLAS and cuSOLVER, on the first CUDA device. Both are column-major, so a row-major product is
 * computed as its transpose. Least squares is geqrf, ormqr and trsm, with the plain copies that
 * preserve A and b; the change to column-major order is not timed. */
#include "runners/blas_form.h"
#include "runners/runner.h"
#include "runners/session.h"

#ifdef WITH_CUDA

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <stdio.h>
#include <string.h>

#define TRY_CUDA(call) TRY(cuda_fault((int)(call), #call))

static cublasHandle_t blas;
static cusolverDnHandle_t solver;

enum { OUT, DENSE_A, FACTOR, TAU, WORKSPACE, INFO, BUFFER_COUNT };

static struct held_problem {
    blas_form form;
    size_t size; /* of an element */
    const void *in[2], *one, *zero;
    void *buffers[BUFFER_COUNT];
    int workspace;
} held;

const char *cuda_version(void)
{
    static char text[32];
    snprintf(text, sizeof text, "%d.%d.%d", CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH);
    return text;
}

static fault cuda_fault(int status, const char *call)
{
    static char message[80];
    if (!status)
        return NULL;
    snprintf(message, sizeof message, "status %d from %.40s", status, call);
    return message;
}

static bool accepts(const problem *p)
{
    blas_form f;
    if (!strstr(session_device()->vendor, "NVIDIA") || !blas_form_of(p, &f))
        return false;
    if (f.dtype == OCLA_F16)
        return f.routine == ROUTINE_GEMM;
    return f.routine < ROUTINE_GELS ||
           (f.routine == ROUTINE_GELS && f.m >= f.k && f.n == 1 && f.batch == 1 && f.b.lead == 1);
}

static cudaDataType data_type(ocla_dtype dtype)
{
    static const cudaDataType types[] = {[OCLA_F16] = CUDA_R_16F,
                                         [OCLA_F32] = CUDA_R_32F,
                                         [OCLA_F64] = CUDA_R_64F,
                                         [OCLA_C64] = CUDA_C_32F,
                                         [OCLA_C128] = CUDA_C_64F};
    return types[dtype];
}

static cublasOperation_t transpose_if(bool transposed)
{
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

static fault upload_operand(const problem *p, int index)
{
    static struct uploaded {
        void *data;
        int64_t count;
    } streams[STREAM_COUNT][DTYPE_LIMIT];
    const operand *o = &p->operands[index];
    struct uploaded *values = &streams[o->source][p->work.dtype];
    if (values->count < o->span) {
        const size_t bytes = (size_t)o->span * held.size;
        TRY_CUDA(cudaFree(values->data));
        *values = (struct uploaded){0};
        TRY_CUDA(cudaMalloc(&values->data, bytes));
        TRY_CUDA(cudaMemcpy(values->data, operand_values(p, index), bytes, cudaMemcpyHostToDevice));
        values->count = o->span;
    }
    held.in[index] = (char *)values->data + (size_t)o->offset * held.size;
    return NULL;
}

static fault allocate(int buffer, int64_t count)
{
    TRY_CUDA(cudaMalloc(&held.buffers[buffer], (size_t)count * held.size));
    TRY_CUDA(cudaMemset(held.buffers[buffer], 0, (size_t)count * held.size));
    return NULL;
}

static cublasOperation_t adjoint(ocla_dtype dtype)
{
    return dtype_is_complex(dtype) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

#define FACTORED held.buffers[FACTOR], f->m
#define APPLY_Q                                                                              \
    solver, CUBLAS_SIDE_LEFT, adjoint(f->dtype), f->m, 1, f->k, FACTORED, held.buffers[TAU], \
        held.buffers[OUT], f->m
#define SCRATCH held.buffers[WORKSPACE], held.workspace, held.buffers[INFO]

static fault prepare_least_squares(const blas_form *f)
{
    if (!solver)
        TRY_CUDA(cusolverDnCreate(&solver));
    TRY(allocate(DENSE_A, (int64_t)f->m * f->k));
    TRY(allocate(FACTOR, (int64_t)f->m * f->k));
    TRY(allocate(TAU, f->k));
    TRY(allocate(INFO, 1));
    TRY_CUDA(BY_DTYPE(f->dtype, cublasSgeam, cublasDgeam, cublasCgeam, cublasZgeam, blas,
                      transpose_if(!f->a.transposed), CUBLAS_OP_N, f->m, f->k, held.one, held.in[0],
                      f->a.lead, held.zero, FACTORED, held.buffers[DENSE_A], f->m));
    int factoring = 0, applying = 0;
    TRY_CUDA(BY_DTYPE(f->dtype, cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize,
                      cusolverDnCgeqrf_bufferSize, cusolverDnZgeqrf_bufferSize, solver, f->m, f->k,
                      FACTORED, &factoring));
    TRY_CUDA(BY_DTYPE(f->dtype, cusolverDnSormqr_bufferSize, cusolverDnDormqr_bufferSize,
                      cusolverDnCunmqr_bufferSize, cusolverDnZunmqr_bufferSize, APPLY_Q,
                      &applying));
    held.workspace = factoring > applying ? factoring : applying;
    return allocate(WORKSPACE, held.workspace);
}

static fault read_result(int64_t first, int64_t count, void *to)
{
    const size_t size = ocla_dtype_size(held.form.result_dtype);
    TRY_CUDA(cudaMemcpy(to, (char *)held.buffers[OUT] + (size_t)first * size, (size_t)count * size,
                        cudaMemcpyDeviceToHost));
    return NULL;
}

static fault prepare(const problem *p, result *got)
{
    static const cuComplex single_one = {1, 0};
    static const cuDoubleComplex double_one = {1, 0}, zero = {0, 0};
    const blas_form *f = &held.form;
    held = (struct held_problem){.size = ocla_dtype_size(p->work.dtype), .zero = &zero};
    blas_form_of(p, &held.form);
    held.one = dtype_part(f->dtype) == OCLA_F64 ? (const void *)&double_one : &single_one;
    *got = (result){f->result_dtype, read_result};
    if (!blas)
        TRY_CUDA(cublasCreate(&blas));
    const bool reduces = f->routine == ROUTINE_DOT || f->routine == ROUTINE_NRM2;
    TRY_CUDA(cublasSetPointerMode(blas,
                                  reduces ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST));
    for (int i = 0; i < p->operand_count; i++)
        TRY(upload_operand(p, i));
    TRY(allocate(OUT, f->routine == ROUTINE_GELS ? f->m : (int64_t)p->results));
    if (f->routine == ROUTINE_GELS)
        TRY(prepare_least_squares(f));
    TRY_CUDA(cudaDeviceSynchronize());
    return NULL;
}

static fault least_squares(const blas_form *f)
{
    const size_t column = (size_t)f->m * held.size;
    TRY_CUDA(cudaMemcpyAsync(held.buffers[FACTOR], held.buffers[DENSE_A], column * (size_t)f->k,
                             cudaMemcpyDeviceToDevice, NULL));
    TRY_CUDA(
        cudaMemcpyAsync(held.buffers[OUT], held.in[1], column, cudaMemcpyDeviceToDevice, NULL));
    TRY_CUDA(BY_DTYPE(f->dtype, cusolverDnSgeqrf, cusolverDnDgeqrf, cusolverDnCgeqrf,
                      cusolverDnZgeqrf, solver, f->m, f->k, FACTORED, held.buffers[TAU], SCRATCH));
    TRY_CUDA(BY_DTYPE(f->dtype, cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr,
                      cusolverDnZunmqr, APPLY_Q, SCRATCH));
    TRY_CUDA(BY_DTYPE(f->dtype, cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm, blas,
                      CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                      f->k, 1, held.one, FACTORED, held.buffers[OUT], f->m));
    return NULL;
}

static cublasStatus_t multiply(const blas_form *f)
{
    const cudaDataType type = data_type(f->dtype);
    const cublasComputeType_t precision =
        dtype_part(f->dtype) == OCLA_F64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const cublasOperation_t a_is = transpose_if(f->a.transposed),
                            b_is = transpose_if(f->b.transposed);
    const void *a = held.in[0], *b = held.in[1];
    void *out = held.buffers[OUT];
    switch (f->routine) {
    case ROUTINE_GEMM:
        if (f->batch == 1)
            return cublasGemmEx(blas, b_is, a_is, f->n, f->m, f->k, held.one, b, type, f->b.lead, a,
                                type, f->a.lead, held.zero, out, type, f->n, precision,
                                CUBLAS_GEMM_DEFAULT);
        return cublasGemmStridedBatchedEx(
            blas, b_is, a_is, f->n, f->m, f->k, held.one, b, type, f->b.lead, f->b.batch_stride, a,
            type, f->a.lead, f->a.batch_stride, held.zero, out, type, f->n, (int64_t)f->m * f->n,
            f->batch, precision, CUBLAS_GEMM_DEFAULT);
    case ROUTINE_GEMV:
        return BY_DTYPE(f->dtype, cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv, blas,
                        transpose_if(!f->a.transposed), f->a.transposed ? f->m : f->k,
                        f->a.transposed ? f->k : f->m, held.one, a, f->a.lead, b, f->b.lead,
                        held.zero, out, 1);
    case ROUTINE_DOT:
        return cublasDotEx(blas, f->k, a, type, f->a.lead, b, type, f->b.lead, out, type, type);
    default:
        return cublasNrm2Ex(blas, f->k, a, type, f->a.lead, out, data_type(f->result_dtype),
                            data_type(f->result_dtype));
    }
}

static fault call(void)
{
    if (held.form.routine == ROUTINE_GELS)
        TRY(least_squares(&held.form));
    else
        TRY_CUDA(multiply(&held.form));
    TRY_CUDA(cudaStreamSynchronize(NULL));
    return NULL;
}

static void release(void)
{
    for (int i = 0; i < BUFFER_COUNT; i++)
        cudaFree(held.buffers[i]);
}

const runner cuda_runner = {accepts, prepare, call, NULL, release, NULL};

#endif
