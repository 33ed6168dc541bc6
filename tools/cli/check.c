/* oclinalg check: runs each operation on the device, and verifies it on the host. */
#include "cli/check.h"
#include "cli/progress.h"

#include <math.h>
#include <string.h>

/* In units of the result's epsilon, and relative to its largest element. */
#define ALLOWED_ERROR 32.0

static const check_family *const families[] = {
    &elementwise_checks, &reduction_checks,     &product_checks, &blas_checks,
    &triangular_checks,  &least_squares_checks, &qr_checks,      NULL};

static char *given_dtypes;

typedef enum outcome { PASSED, FAILED, UNSUPPORTED } outcome;
static const char *const outcome_names[] = {"passed", "failed", "unsupported"};

typedef struct checker {
    invocation *call;
    bool demoted;
    int dtype_count;
    ocla_dtype dtypes[OCLA_U64];
    int counts[UNSUPPORTED + 1];
    json_t *results;
} checker;

static ocla_status choose_dtypes(checker *it)
{
    const char *list = given_dtypes ? given_dtypes : "f32,f64";
    const bool all = strcmp(list, "all") == 0;
    int wanted = 1;
    for (const char *comma = strchr(list, ','); comma; comma = strchr(comma + 1, ','))
        wanted++;
    char padded[128], word[16];
    snprintf(padded, sizeof padded, ",%s,", list);
    for (ocla_dtype dtype = OCLA_F16; ocla_dtype_size(dtype); dtype++) {
        snprintf(word, sizeof word, ",%s,", ocla_dtype_name(dtype));
        if (all || strstr(padded, word))
            it->dtypes[it->dtype_count++] = dtype;
    }
    if (!all && it->dtype_count != wanted)
        return USAGE_ERROR(
            it->call, "--dtypes is \"%s\", but must be all, or a list such as f32,c128,i8", list);
    return OCLA_OK;
}

/* Integers must be exact, modulo their range. */
static double measure(const check_family *family, int operation, const check_values *host,
                      ocla_dtype dtype, bool demoted)
{
    const int size = (int)family->operations[operation].size, digits = check_digits(dtype);
    const int columns = size == GIVES_MATRIX ? CHECK_EXTENT : 1;
    long double error = 0, scale = 0;
    for (int i = 0; i < size; i++) {
        const check_value expected = family->expect(operation, host, i / columns, i % columns);
        const long double gap = cabsl(host->result[i] - expected);
        if (!isfinite(gap) ||
            (!digits && fmodl(gap, ldexpl(1, 8 * (int)ocla_dtype_size(dtype))) != 0))
            return INFINITY;
        error = fmaxl(error, gap);
        scale = fmaxl(scale, cabsl(expected));
    }
    return digits ? (double)ldexpl(error / scale, (demoted && digits > 24 ? 24 : digits) - 1) : 0;
}

static ocla_status attempt(const checker *it, const check_family *family, int operation,
                           ocla_dtype dtype, double *error)
{
    static check_values host;
    check_inputs in = {0};
    ocla_array out = {0};
    TRY(check_make_inputs(it->call->context, dtype, &host, &in));
    TRY(family->run(operation, &in, &out));
    if (ocla_size(out) != family->operations[operation].size)
        return FAIL(OCLA_ERROR_SHAPE, "the result has the wrong number of elements");
    TRY(check_download(out, &host));
    *error = measure(family, operation, &host, out.dtype, it->demoted);
    if (!(*error <= ALLOWED_ERROR))
        return FAIL(OCLA_ERROR_DEVICE, "the result is wrong: its error is %.3g epsilons", *error);
    return OCLA_OK;
}

/* Adds to the results, and gives the text for the table. */
static ocla_status check_one(checker *it, const check_family *family, int operation,
                             ocla_dtype dtype, char cell[16])
{
    const char *name = family->operations[operation].name;
    if (family->floating_only && !check_digits(dtype)) {
        snprintf(cell, 16, "-");
        return OCLA_OK;
    }
    progress_begin("Checking %s in %s", name, ocla_dtype_name(dtype));
    ocla_scope scope;
    TRY(ocla_scope_begin(it->call->context, &scope));
    double error = NAN;
    const ocla_status status = attempt(it, family, operation, dtype, &error);
    const outcome result = status == OCLA_OK                  ? PASSED
                           : status == OCLA_ERROR_UNSUPPORTED ? UNSUPPORTED
                                                              : FAILED;
    const char *message = *io_last_error() ? io_last_error() : ocla_last_error();
    it->counts[result]++;
    snprintf(cell, 16,
             result == PASSED   ? "ok %.1f"
             : result == FAILED ? "FAILED"
                                : "unsupported",
             error);
    json_t *entry = json_pack("{ss ss ss so* so*}", "operation", name, "dtype",
                              ocla_dtype_name(dtype), "outcome", outcome_names[result], "error",
                              isnan(error) ? NULL : json_from_double(error), "message",
                              result == PASSED ? NULL : json_string(message));
    io_set_error("%s", "");
    if (json_array_append_new(it->results, entry) != 0)
        return OUT_OF_MEMORY();
    return ocla_scope_end(scope, 0, NULL);
}

static ocla_status check_row(checker *it, const check_family *family, int operation)
{
    char cells[OCLA_U64][16];
    for (int i = 0; i < it->dtype_count; i++)
        TRY(check_one(it, family, operation, it->dtypes[i], cells[i]));
    progress_end();
    if (!it->call->json) {
        printf("%-16s", family->operations[operation].name);
        for (int i = 0; i < it->dtype_count; i++)
            printf("%12s", cells[i]);
        putchar('\n');
        fflush(stdout); /* so that a driver's crash leaves the rows before it */
    }
    return OCLA_OK;
}

static void print_heading(const checker *it, const ocla_device_info *info,
                          const ocla_settings *settings)
{
    printf("oclinalg " OCLA_VERSION " on %s\n%s; %s; driver %s\nf64 %s; %s kernels; profile: %s\n\n"
           "Errors are in epsilons of the result, and up to %g pass.\n\n%16s",
           info->name, info->platform, info->version, info->driver,
           ocla_support_name(settings->f64), settings->kernels == OCLA_KERNELS_CPU ? "cpu" : "gpu",
           settings->profile, ALLOWED_ERROR, "");
    for (int i = 0; i < it->dtype_count; i++)
        printf("%12s", ocla_dtype_name(it->dtypes[i]));
    putchar('\n');
}

static void print_ending(const checker *it)
{
    for (size_t i = 0; i < json_array_size(it->results); i++) {
        const char *name = NULL, *dtype = NULL, *result = NULL, *message = "";
        json_unpack(json_array_get(it->results, i), "{ss ss ss s?s}", "operation", &name, "dtype",
                    &dtype, "outcome", &result, "message", &message);
        if (strcmp(result, outcome_names[FAILED]) == 0)
            printf("\n%s in %s: %s\n", name, dtype, message);
    }
    printf("\n%d passed, %d failed, %d unsupported\n", it->counts[PASSED], it->counts[FAILED],
           it->counts[UNSUPPORTED]);
}

static bool is_wanted(const invocation *call, const char *name)
{
    return call->operand_count == 0 ||
           strncmp(name, call->operands[0], strlen(call->operands[0])) == 0;
}

static ocla_status check_all(checker *it)
{
    invocation *call = it->call;
    ocla_device_info info;
    ocla_settings settings;
    TRY(ocla_context_device(call->context, &info));
    TRY(ocla_context_settings(call->context, &settings));
    it->demoted = settings.f64 == OCLA_SUPPORT_DEMOTED;
    if (!call->json)
        print_heading(it, &info, &settings);
    for (const check_family *const *family = families; *family; family++)
        for (int i = 0; (*family)->operations[i].name; i++)
            if (is_wanted(call, (*family)->operations[i].name))
                TRY(check_row(it, *family, i));
    if (call->json)
        TRY(print_json(json_pack("{ss ss ss ss sO}", "version", OCLA_VERSION, "device", info.name,
                                 "driver", info.driver, "f64", ocla_support_name(settings.f64),
                                 "results", it->results)));
    else
        print_ending(it);
    if (it->counts[FAILED])
        return FAIL(OCLA_ERROR_DEVICE, "%d of the checks failed", it->counts[FAILED]);
    if (it->counts[UNSUPPORTED])
        return FAIL(OCLA_ERROR_UNSUPPORTED, "the device lacks what %d of the checks need",
                    it->counts[UNSUPPORTED]);
    return OCLA_OK;
}

static ocla_status run_check(invocation *call)
{
    checker it = {.call = call};
    TRY(choose_dtypes(&it));
    bool any = false;
    for (const check_family *const *family = families; *family; family++)
        for (const check_operation *operation = (*family)->operations; operation->name; operation++)
            any = any || is_wanted(call, operation->name);
    if (!any)
        return USAGE_ERROR(call, "no operation's name starts with \"%s\"", call->operands[0]);
    TRY(open_device(call));
    it.results = json_array();
    const ocla_status status = check_all(&it);
    json_decref(it.results);
    return status;
}

static struct poptOption options[] = {
    {"dtypes", 0, POPT_ARG_STRING, &given_dtypes, 0, "all, or a list; by default f32,f64", "LIST"},
    POPT_TABLEEND};

const command check_command = {.name = "check",
                               .operands = "[OPERATION]",
                               .summary = "run each operation on the device, and verify it",
                               .most_operands = 1,
                               .takes = TAKES_JSON | TAKES_DEVICE,
                               .options = options,
                               .run = run_check};
