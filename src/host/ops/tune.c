/* The tuner tries each candidate by putting it in the context's own profile. */
#include <oclinalg/tune.h>

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "engines/contract.h"
#include "engines/product_trial.h"
#include "runtime/context.h"
#include "runtime/profile_store.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { MIN_SIZE = 64, MAX_SIZE = 4096, TILES = 8, STEPS = TILES + 3 };

/* A product that takes this long shows a device's sustained rate. */
#define ENOUGH_SECONDS 0.01
/* A tile must win by this much to replace the one in use. */
#define MARGIN 1.03

static const tile_shape gpu_tiles[TILES] = {
    {128, 128, 8, 16, 8}, {128, 128, 8, 8, 8}, {128, 128, 16, 8, 8}, {128, 64, 8, 8, 4},
    {64, 64, 16, 8, 8},   {64, 64, 8, 4, 4},   {64, 32, 8, 8, 4},    {32, 32, 8, 4, 4}};
static const tile_shape cpu_tiles[TILES] = {
    {768, 256, 256, 6, 4}, {768, 128, 256, 6, 4},  {768, 512, 128, 6, 4}, {768, 64, 512, 6, 4},
    {768, 128, 128, 4, 4}, {768, 256, 256, 12, 2}, {384, 128, 128, 6, 2}, {384, 64, 128, 4, 2}};

typedef struct tuner {
    call_scope *call;
    ocla_tune_options options;
    device_traits *traits;
    int step, step_count;
} tuner;

static ocla_status announce(tuner *it, ocla_dtype dtype, const char *what)
{
    char step[96];
    snprintf(step, sizeof step, "%s %s", ocla_dtype_name(dtype), what);
    const double done = (double)it->step++ / it->step_count;
    const bool goes_on =
        !it->options.progress || it->options.progress(step, done, it->options.user);
    error_begin(it->call->name); /* the callback may have made calls of its own */
    return goes_on ? OCLA_OK
                   : FAIL(OCLA_ERROR_CANCELLED, "the progress callback cancelled the tuning");
}

static double gigaflop(const product_trial *trial)
{
    const ocla_array *out = &trial->request.out;
    return (dtype_is_complex(out->dtype) ? 8e-9 : 2e-9) * (double)(ocla_size(*out) * out->shape[0]);
}

static ocla_status run_and_wait(call_scope *call, const product_trial *trial)
{
    TRY(contract(call, &trial->request));
    return context_finish(call->context);
}

/* The best of a few runs, in GFLOP/s; 0 if the device refuses the product or gets it wrong. */
static ocla_status measure(tuner *it, const product_trial *trial, ocla_route route, double *rate)
{
    it->traits->route = route;
    *rate = 0;
    const ocla_status status = run_and_wait(it->call, trial);
    if (status != OCLA_OK)
        return status == OCLA_ERROR_MEMORY ? status : OCLA_OK;
    bool right = false;
    TRY(trial_check(it->call, trial, &right));
    const double began = system_seconds();
    for (int run = 0; right && run < 50 && (run < 3 || system_seconds() - began < 0.1); run++) {
        const double start = system_seconds();
        TRY(run_and_wait(it->call, trial));
        *rate = fmax(*rate, gigaflop(trial) / (system_seconds() - start));
    }
    return OCLA_OK;
}

/* Doubles the size until the product takes long enough, or is as large as it may be. */
static ocla_status size_trial(tuner *it, ocla_dtype dtype, product_trial *trial, double *rate)
{
    const int64_t room =
        min64(it->traits->max_allocation, (int64_t)it->call->context->info.global_memory / 16);
    const uint32_t mark = call_mark(it->call);
    for (int64_t size = min64(256, it->options.max_size);; size *= 2) {
        call_release(it->call, mark);
        TRY(trial_prepare(it->call, dtype, size, size, 7, trial));
        TRY(measure(it, trial, OCLA_ROUTE_OWN, rate));
        if (2 * size > it->options.max_size || 4 * size * size * 16 > room ||
            gigaflop(trial) >= ENOUGH_SECONDS * *rate)
            return OCLA_OK;
    }
}

/* `rate` is that of the tile in use. */
static ocla_status choose_tile(tuner *it, const product_trial *trial, double rate,
                               dtype_profile *profile, ocla_tuned_dtype *found)
{
    const bool cpu = it->traits->cpu_kernels;
    tile_shape *tile = cpu ? &profile->cpu_tile : &profile->gpu_tile, best = *tile;
    for (int i = 0; i < TILES; i++) {
        *tile = cpu ? cpu_tiles[i] : gpu_tiles[i];
        char name[64];
        snprintf(name, sizeof name, "tile %d x %d", tile->m, tile->n);
        TRY(announce(it, found->dtype, name));
        /* A CPU's complex products are real ones, and no device has registers for the largest. */
        const int64_t item_bytes = tile->item_m * tile->item_n * dtype_bytes(found->dtype);
        if (cpu ? dtype_is_complex(found->dtype) : item_bytes > 512)
            continue;
        double candidate = 0;
        TRY(measure(it, trial, OCLA_ROUTE_OWN, &candidate));
        found->rejected += candidate == 0;
        if (candidate > MARGIN * rate) {
            best = *tile;
            rate = candidate;
        }
    }
    *tile = best;
    found->tile_m = best.m;
    found->tile_n = best.n;
    found->tile_k = best.k;
    return OCLA_OK;
}

static ocla_status compare_routes(tuner *it, const product_trial *trial, const char *name,
                                  double *own, double *clblast)
{
    const ocla_dtype dtype = trial->request.out.dtype;
    TRY(announce(it, dtype, name));
    TRY(measure(it, trial, OCLA_ROUTE_OWN, own));
    const uint64_t calls = it->call->context->counters.clblast_calls;
    TRY(measure(it, trial, OCLA_ROUTE_CLBLAST, clblast));
    if (it->call->context->counters.clblast_calls == calls)
        *clblast = 0;
    if (*own == 0 && *clblast == 0)
        return FAIL(OCLA_ERROR_DEVICE, "no route gives a right %s in %s; run `oclinalg check`",
                    name, ocla_dtype_name(dtype));
    return OCLA_OK;
}

static ocla_status tune_dtype(tuner *it, ocla_tuned_dtype *found)
{
    dtype_profile *profile = &it->traits->profile.dtypes[found->dtype - OCLA_F32];
    const bool tensor_cores = it->traits->tensor_cores;
    product_trial trial;
    double rate = 0;
    it->traits->tensor_cores = false;
    TRY(announce(it, found->dtype, "size"));
    TRY(size_trial(it, found->dtype, &trial, &rate));
    found->size = trial.request.a.shape[0];
    TRY(choose_tile(it, &trial, rate, profile, found));
    it->traits->tensor_cores = tensor_cores;
    TRY(compare_routes(it, &trial, "gemm", &found->own_gemm, &found->clblast_gemm));
    call_release(it->call, 0);
    TRY(trial_prepare(it->call, found->dtype, found->size, 1, 7, &trial));
    TRY(compare_routes(it, &trial, "gemv", &found->own_gemv, &found->clblast_gemv));
    call_release(it->call, 0);
    profile->own_gemm = found->own_gemm > found->clblast_gemm;
    profile->own_gemv = found->own_gemv > found->clblast_gemv;
    return OCLA_OK;
}

static ocla_status list_dtypes(const tuner *it, ocla_tune_report *report)
{
    const ocla_dtype only = it->options.dtype;
    if (only && (only < OCLA_F32 || only > OCLA_C128))
        return FAIL(OCLA_ERROR_DTYPE, "%s has no tuning of its own: f32, f64, c64 and c128 do",
                    ocla_dtype_name(only));
    for (ocla_dtype dtype = OCLA_F32; dtype <= OCLA_C128; dtype++) {
        if (call_computes_natively(it->call, dtype) && (!only || dtype == only))
            report->dtypes[report->count++].dtype = dtype;
    }
    if (report->count == 0)
        return FAIL(OCLA_ERROR_UNSUPPORTED,
                    "%s is not computed in hardware here, so it has no tuning",
                    ocla_dtype_name(only));
    return OCLA_OK;
}

static ocla_status tune(tuner *it, ocla_tune_report *report)
{
    const ocla_device_info *device = &it->call->context->info;
    if (call_is_rehearsal(it->call))
        return FAIL(OCLA_ERROR_ARGUMENT, "nothing can be timed in a rehearsal");
    if (it->options.max_size == 0)
        it->options.max_size = MAX_SIZE;
    if (it->options.max_size < MIN_SIZE || it->options.max_size > MAX_SIZE)
        return FAIL(OCLA_ERROR_ARGUMENT, "the size is %" PRId64 ", but must be from %d to %d",
                    it->options.max_size, MIN_SIZE, MAX_SIZE);
    TRY(list_dtypes(it, report));
    TRY(profile_path(device, report->path));
    it->step_count = report->count * STEPS;
    for (int i = 0; i < report->count; i++)
        TRY(tune_dtype(it, &report->dtypes[i]));
    snprintf(it->traits->profile.name, sizeof it->traits->profile.name, TUNED_PROFILE_NAME);
    return profile_save(device, &it->traits->profile, report->path);
}

ocla_status ocla_tune(ocla_context *context, const ocla_tune_options *options,
                      ocla_tune_report *report)
{
    call_scope call;
    TRY(call_begin_in(&call, "ocla_tune", context));
    device_traits kept = context->traits;
    tuner it = {&call, options ? *options : (ocla_tune_options){0}, &context->traits, 0, 0};
    ocla_tune_report found = {0};
    const ocla_status status = tune(&it, &found);
    if (status == OCLA_OK)
        kept.profile = context->traits.profile;
    if (status == OCLA_OK && report)
        *report = found;
    context->traits = kept;
    return call_end(&call, status);
}
