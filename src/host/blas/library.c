#include "blas/library.h"

#include "base/dtype.h"
#include "layout/strides.h"
#include "runtime/devices.h"

/* What CLBlast's tunings for unknown devices ask for. It never retries with smaller tiles. */
enum { NEEDED_GROUP_SIZE = 256, NEEDED_LOCAL_MEMORY = 32 << 10 };

/* CLBlast rounds extents up to its tiles, and steps past the end of a vector, in an int. */
enum { MAX_POSITION = INT32_MAX - (1 << 24) };

/* CLBlast's program cache would keep the context alive. It can only be cleared as a whole. */
static void forget_programs(ocla_context *context)
{
    (void)context;
    CLBlastClearCache();
}

/* CLBlast builds its table of tunings on first use, with no lock. Any query builds it. */
static void introduce(ocla_context *context)
{
    size_t bytes = 0;
    global_lock_acquire(LOCK_CLBLAST);
    CLBlastSGemmTempBufferSize(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, 1, 1,
                               1, 0, 1, 0, 1, 0, 1, &context->queue, &bytes);
    global_lock_release(LOCK_CLBLAST);
    context->on_close = forget_programs;
}

static bool suits_device(const call_scope *call, ocla_dtype dtype)
{
    const device_traits *traits = call->traits;
    /* It sums f16 in f16, and llvmpipe would cut its long loops short. */
    if (dtype == OCLA_F16 || dtype_is_integer(dtype) || traits->llvmpipe)
        return false;
    if (!call_computes_natively(call, dtype))
        return false;
    return !call->context->clblast_refused && traits->max_group_size >= NEEDED_GROUP_SIZE &&
           traits->local_memory >= NEEDED_LOCAL_MEMORY;
}

bool clblast_takes(call_scope *call, const ocla_array *a)
{
    const buffer_slot *buffer = buffer_find(call->context, a->buffer);
    element_span span;
    if (!suits_device(call, a->dtype) || !strides_span(a, &span) || span.end == 0 ||
        span.end > MAX_POSITION || (buffer && buffer->loosely_aligned))
        return false;
    if (!call->context->on_close)
        introduce(call->context);
    return true;
}

clblast_scalar clblast_factor(ocla_scalar value, const ocla_array *written)
{
    if (written->conjugate)
        value.imag = -value.imag;
    if (dtype_is_double(written->dtype))
        return (clblast_scalar){.Z = {{value.real, value.imag}}};
    return (clblast_scalar){.C = {{(float)value.real, (float)value.imag}}};
}

/* PoCL can abort when two queues run one program at once, and CLBlast's programs cannot be copied
 * for each context as ours are. So there its work runs for one context at a time. */
static ocla_status launch_alone(call_scope *call, const kernel_argument *arrays, foreign_work *work,
                                void *user)
{
    global_lock_acquire(LOCK_CLBLAST);
    ocla_status status = launch_foreign(call, arrays, work, user);
    if (status == OCLA_OK)
        status = context_finish(call->context);
    global_lock_release(LOCK_CLBLAST);
    return status;
}

ocla_status clblast_launch(call_scope *call, const kernel_argument *arrays, foreign_work *work,
                           void *user)
{
    const bool alone =
        device_is_pocl(&call->context->info) && !call->context->adopted && !call_is_rehearsal(call);
    const ocla_status status = (alone ? launch_alone : launch_foreign)(call, arrays, work, user);
    call->context->clblast_refused |= status == OCLA_ERROR_UNSUPPORTED;
    return status;
}

ocla_status clblast_status(CLBlastStatusCode code, const char *routine)
{
    if (code == CLBlastSuccess)
        return OCLA_OK;
    if (code == CLBlastInvalidLocalMemUsage || code == CLBlastInvalidLocalThreadsTotal ||
        code == CLBlastInvalidLocalThreadsDim)
        return FAIL(OCLA_ERROR_UNSUPPORTED, "CLBlast's tuning of %s does not fit the device",
                    routine);
    return FAIL(driver_is_out_of_memory(code) ? OCLA_ERROR_MEMORY : OCLA_ERROR_DEVICE,
                "CLBlast's %s failed: %s (%d); OCLA_ROUTE=own avoids CLBlast", routine,
                driver_error_name(code), (int)code);
}
