/* oclinalg info: every device, and what the library does on it. The report is built as JSON, and
 * the readable form is printed from that. */
#include "cli/command.h"

#include <string.h>

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *yes_or_no(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key)) ? "yes" : "no";
}

static json_t *describe_device(const ocla_device_info *info)
{
    /* clang-format off */
    return json_pack("{si ss ss ss ss ss ss sI sI sI si si si si sb sb sb sb sb}",
        "index", info->index,
        "type", ocla_device_type_name(info->type),
        "name", info->name,
        "vendor", info->vendor,
        "platform", info->platform,
        "version", info->version,
        "driver", info->driver,
        "global_memory", (json_int_t)info->global_memory,
        "max_allocation", (json_int_t)info->max_allocation,
        "local_memory", (json_int_t)info->local_memory,
        "compute_units", info->compute_units,
        "clock_mhz", info->clock_mhz,
        "max_group_size", info->max_group_size,
        "vector_bytes", info->vector_bytes,
        "shared_memory", info->shared_memory,
        "fp64", info->fp64,
        "fp16", info->fp16,
        "f32_subnormals", info->f32_subnormals,
        "f32_exact_division", info->f32_exact_division);
    /* clang-format on */
}

/* Takes over `value`. */
static ocla_status add(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0 ? OCLA_OK : OUT_OF_MEMORY();
}

static ocla_status describe_use(ocla_context *context, json_t *device)
{
    ocla_settings settings;
    TRY(ocla_context_settings(context, &settings));
    json_t *operations = json_object();
    TRY(add(device, "library",
            json_pack("{ss ss sb ss so}", "f64", ocla_support_name(settings.f64), "kernels",
                      settings.kernels == OCLA_KERNELS_CPU ? "cpu" : "gpu", "tensor_cores",
                      settings.tensor_cores, "profile", settings.profile, "operations",
                      operations)));
    for (ocla_family family = 0; family < OCLA_FAMILY_COUNT; family++) {
        json_t *dtypes = json_object();
        TRY(add(operations, ocla_family_name(family), dtypes));
        for (ocla_dtype dtype = OCLA_F16; ocla_dtype_size(dtype); dtype++) {
            ocla_capability it;
            TRY(ocla_context_capability(context, family, dtype, &it));
            TRY(add(dtypes, ocla_dtype_name(dtype),
                    json_pack("{ss ss ss}", "support", ocla_support_name(it.support), "route",
                              it.route, "reason", it.reason)));
        }
    }
    return OCLA_OK;
}

/* A device that fails gets an "error", and does not hide the others. NULL if memory ran out. */
static json_t *report_on(int index, ocla_options options)
{
    ocla_device_info info;
    if (ocla_device_describe(index, &info) != OCLA_OK)
        return json_pack("{si ss}", "index", index, "error", ocla_last_error());
    json_t *device = describe_device(&info);
    char selector[16];
    snprintf(selector, sizeof selector, "%d", index);
    options.device = selector;
    ocla_context *context = NULL;
    if (ocla_open(&options, &context) != OCLA_OK || describe_use(context, device) != OCLA_OK) {
        json_object_del(device, "library");
        json_object_set_new(device, "error", json_string(ocla_last_error()));
    }
    ocla_close(context);
    return device;
}

/* One line for each run of dtypes that are served alike. */
static void print_family(const char *family, const json_t *dtypes)
{
    char names[96] = "";
    for (ocla_dtype dtype = OCLA_F16; ocla_dtype_size(dtype); dtype++) {
        const json_t *it = json_object_get(dtypes, ocla_dtype_name(dtype));
        bool is_first = true;
        size_t used = 0;
        for (ocla_dtype other = OCLA_F16; ocla_dtype_size(other) && is_first; other++) {
            const json_t *peer = json_object_get(dtypes, ocla_dtype_name(other));
            if (strcmp(text_at(it, "support"), text_at(peer, "support")) != 0 ||
                strcmp(text_at(it, "route"), text_at(peer, "route")) != 0)
                continue;
            is_first = other >= dtype;
            used +=
                (size_t)snprintf(names + used, sizeof names - used, " %s", ocla_dtype_name(other));
        }
        if (is_first)
            printf("  %-14s %-12s %-24s%s\n", dtype == OCLA_F16 ? family : "",
                   text_at(it, "support"), text_at(it, "route"), names);
    }
}

static void print_hardware(const json_t *device)
{
    printf("  %-14s %s; %s\n", "Maker", text_at(device, "vendor"), text_at(device, "type"));
    printf("  %-14s %s; %s; driver %s\n", "Platform", text_at(device, "platform"),
           text_at(device, "version"), text_at(device, "driver"));
    printf("  %-14s %.0f MiB, of which %.0f MiB in one buffer; %.0f KiB local; the host's: %s\n",
           "Memory", number_at(device, "global_memory") / 0x1p20,
           number_at(device, "max_allocation") / 0x1p20, number_at(device, "local_memory") / 0x1p10,
           yes_or_no(device, "shared_memory"));
    printf("  %-14s %.0f units at %.0f MHz; work-groups of up to %.0f\n", "Compute",
           number_at(device, "compute_units"), number_at(device, "clock_mhz"),
           number_at(device, "max_group_size"));
    printf("  %-14s fp64: %s; fp16: %s; f32 subnormals: %s; exact f32 division: %s\n", "Arithmetic",
           yes_or_no(device, "fp64"), yes_or_no(device, "fp16"),
           yes_or_no(device, "f32_subnormals"), yes_or_no(device, "f32_exact_division"));
}

static void print_device(const json_t *device, bool chosen)
{
    const char *name = text_at(device, "name");
    printf("\nDevice %.0f: %s%s\n", number_at(device, "index"), name ? name : "unknown",
           chosen ? " (the default)" : "");
    if (name)
        print_hardware(device);
    const json_t *library = json_object_get(device, "library");
    if (!library) {
        printf("  %-14s %s\n", "Unusable", text_at(device, "error"));
        return;
    }
    printf("  %-14s f64 %s; %s kernels; tensor cores: %s; profile: %s\n\n", "Library",
           text_at(library, "f64"), text_at(library, "kernels"), yes_or_no(library, "tensor_cores"),
           text_at(library, "profile"));
    printf("  %-14s %-12s %-24s %s\n", "Operations", "Support", "Route", "Dtypes");
    const json_t *operations = json_object_get(library, "operations");
    for (ocla_family family = 0; family < OCLA_FAMILY_COUNT; family++)
        print_family(ocla_family_name(family),
                     json_object_get(operations, ocla_family_name(family)));
}

static ocla_status run_info(invocation *call)
{
    int count = 0, chosen = -1;
    TRY(ocla_device_count(&count));
    /* This report is where users turn when OCLA_DEVICE matches nothing. */
    const ocla_status found = ocla_device_find(call->device.device, &chosen);
    if (call->device.device)
        TRY(found);
    json_t *devices = json_array();
    for (int index = 0; index < count; index++) {
        if (call->device.device && index != chosen)
            continue;
        if (json_array_append_new(devices, report_on(index, call->device)) != 0) {
            json_decref(devices);
            return OUT_OF_MEMORY();
        }
    }
    if (call->json)
        return print_json(json_pack("{ss so so}", "version", OCLA_VERSION, "default",
                                    found == OCLA_OK ? json_integer(chosen) : json_null(),
                                    "devices", devices));
    puts("oclinalg " OCLA_VERSION);
    for (size_t i = 0; i < json_array_size(devices); i++)
        print_device(json_array_get(devices, i), !call->device.device && (int)i == chosen);
    json_decref(devices);
    return OCLA_OK;
}

const command info_command = {.name = "info",
                              .summary = "every device, and what the library does on it",
                              .takes = TAKES_JSON | TAKES_DEVICE,
                              .run = run_info};
