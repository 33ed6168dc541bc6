/* oclinalg tune: measures the device and saves its profile. */
#include "cli/command.h"
#include "cli/progress.h"

static long max_size;
static char *given_dtype;

static bool show_step(const char *step, double done, void *user)
{
    (void)user;
    progress_begin("Timing %s", step);
    progress_set(done);
    return true;
}

static json_t *routes_json(double own, double clblast)
{
    return json_pack("{ss sf sf}", "route", own > clblast ? "own" : "clblast", "own_gflops", own,
                     "clblast_gflops", clblast);
}

static json_t *report_json(const ocla_tune_report *report)
{
    json_t *dtypes = json_object();
    for (const ocla_tuned_dtype *one = report->dtypes; one < report->dtypes + report->count; one++)
        dtypes = json_with(dtypes, ocla_dtype_name(one->dtype),
                           json_pack("{sI s[iii] si so so}", "size", (json_int_t)one->size, "tile",
                                     one->tile_m, one->tile_n, one->tile_k, "rejected_tiles",
                                     one->rejected, "gemm",
                                     routes_json(one->own_gemm, one->clblast_gemm), "gemv",
                                     routes_json(one->own_gemv, one->clblast_gemv)));
    return json_pack("{ss so}", "profile", report->path, "dtypes", dtypes);
}

static void print_routes(const char *name, double own, double clblast)
{
    printf("  %s: %s (GFLOP/s: ours %.1f, CLBlast %.1f)\n", name,
           own > clblast ? "our kernel" : "CLBlast", own, clblast);
}

static void print_report(const ocla_tune_report *report)
{
    for (const ocla_tuned_dtype *one = report->dtypes; one < report->dtypes + report->count;
         one++) {
        printf("%s, at size %lld\n  tile: %d x %d, %d terms at a time\n",
               ocla_dtype_name(one->dtype), (long long)one->size, one->tile_m, one->tile_n,
               one->tile_k);
        if (one->rejected)
            printf("  %d other tiles failed or gave a wrong result\n", one->rejected);
        print_routes("gemm", one->own_gemm, one->clblast_gemm);
        print_routes("gemv", one->own_gemv, one->clblast_gemv);
    }
    printf("Saved %s\n", report->path);
}

static ocla_status run_tune(invocation *call)
{
    ocla_tune_options options = {.max_size = max_size, .progress = show_step};
    if (given_dtype) {
        int index = 0;
        TRY(choose_word(call, "--dtype", given_dtype, "f32|f64|c64|c128", &index));
        options.dtype = (ocla_dtype)(OCLA_F32 + index);
    }
    TRY(open_device(call));
    ocla_tune_report report;
    TRY(ocla_tune(call->context, &options, &report));
    progress_end();
    if (call->json)
        return print_json(report_json(&report));
    print_report(&report);
    return OCLA_OK;
}

static struct poptOption tune_options[] = {
    {"dtype", '\0', POPT_ARG_STRING, &given_dtype, 0, "tune only this dtype", "f32|f64|c64|c128"},
    {"max-size", '\0', POPT_ARG_LONG, &max_size, 0, "the largest matrices to time", "64..4096"},
    POPT_TABLEEND};

const command tune_command = {.name = "tune",
                              .operands = "",
                              .summary = "measure this device and save its profile",
                              .takes = TAKES_JSON | TAKES_DEVICE,
                              .options = tune_options,
                              .run = run_tune};
