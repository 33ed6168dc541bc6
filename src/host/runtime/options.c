#include "runtime/options.h"

#include "base/error.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* `words` names an enum's values in order, separated by '|'. */
static ocla_status resolve(const char *variable, const char *words, int given, int *value)
{
    const char *text = given == 0 ? getenv(variable) : NULL;
    const bool by_name = text && *text;
    const char *word = words;
    for (*value = 0;; ++*value) {
        const size_t length = strcspn(word, "|");
        if (by_name ? strlen(text) == length && strncmp(text, word, length) == 0 : *value == given)
            return OCLA_OK;
        if (word[length] == '\0')
            break;
        word += length + 1;
    }
    if (by_name)
        return FAIL(OCLA_ERROR_ARGUMENT, "%s is \"%.64s\", but must be %s", variable, text, words);
    return FAIL(OCLA_ERROR_ARGUMENT, "an option is %d, which is none of %s", given, words);
}

ocla_status options_read_bytes(const char *variable, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    const char *text = getenv(variable);
    if (!text || !*text)
        return OCLA_OK;
    const size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, toupper((unsigned char)text[digits])) : NULL;
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    const uint64_t number = strtoull(text, NULL, 10);
    if (digits == 0 || text[digits + (unit != NULL)] || number > (uint64_t)INT64_MAX >> shift)
        return FAIL(OCLA_ERROR_ARGUMENT,
                    "%s is \"%.64s\", but must be a whole number of bytes, perhaps followed by K, "
                    "M, G or T",
                    variable, text);
    *bytes = number << shift;
    return OCLA_OK;
}

ocla_status options_resolve(const ocla_options *given, ocla_options *resolved)
{
    ocla_options options = given ? *given : (ocla_options){0};
    int fp64 = 0, route = 0, kernels = 0, vendor = 0;
    TRY(resolve("OCLA_FP64", "auto|native|emulate|demote", (int)options.fp64, &fp64));
    TRY(resolve("OCLA_ROUTE", "auto|clblast|own", (int)options.route, &route));
    TRY(resolve("OCLA_KERNELS", "auto|gpu|cpu", (int)options.kernels, &kernels));
    TRY(resolve("OCLA_VENDOR_INSTRUCTIONS", "auto|off", (int)options.vendor_instructions, &vendor));
    options.fp64 = (ocla_fp64_policy)fp64;
    options.route = (ocla_route)route;
    options.kernels = (ocla_kernel_style)kernels;
    options.vendor_instructions = (ocla_vendor_policy)vendor;
    if (options.budget == 0)
        TRY(options_read_bytes("OCLA_BUDGET", &options.budget));
    if (!options.device)
        options.device = getenv("OCLA_DEVICE");
    *resolved = options;
    return OCLA_OK;
}
