#include "runtime/programs.h"

#include "base/dtype.h"
#include "runtime/compile.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* One kernel of one program. Entries that differ only in the kernel's name share a key. */
typedef struct program_entry {
    struct program_entry *next;
    XXH128_hash_t key;
    cl_program program;
    device_kernel kernel;
} program_entry;

/* Literals are hashed by address, so that a warm call formats and compares no text. */
static XXH128_hash_t program_key(const kernel_spec *spec)
{
    uint64_t words[2 * MAX_DEFINES + 2] = {(uintptr_t)spec->file, (uint64_t)spec->group_size};
    size_t count = 2;
    for (int i = 0; i < MAX_DEFINES && spec->defines[i].name; i++) {
        words[count++] = (uintptr_t)spec->defines[i].name;
        words[count++] = (uint64_t)spec->defines[i].value;
    }
    return XXH3_128bits(words, count * sizeof words[0]);
}

static bool uses_f64(const kernel_spec *spec)
{
    for (int i = 0; i < MAX_DEFINES && spec->defines[i].name; i++) {
        const char *suffix = strstr(spec->defines[i].name, "DTYPE");
        if (suffix && strcmp(suffix, "DTYPE") == 0 &&
            dtype_is_double((ocla_dtype)spec->defines[i].value))
            return true;
    }
    return false;
}

/* Appends to the file that OCLA_KERNEL_LOG names, so that a build can be repeated offline. */
static void log_build(const char *file, const char *options)
{
    const char *path = getenv("OCLA_KERNEL_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%s %s\n", file, options);
        fclose(log);
    }
}

static ocla_status build(call_scope *call, const kernel_spec *spec, int group_size,
                         cl_program *program)
{
    const device_traits *traits = call->traits;
    const bool f64 = uses_f64(spec);
    if (f64 && traits->soft_f64 && call->context->options.fp64 == OCLA_FP64_NATIVE)
        return FAIL(OCLA_ERROR_UNSUPPORTED,
                    "%s has no fp64 hardware, which the policy \"native\" requires",
                    call->context->info.name);
    char options[224 + MAX_DEFINES * 64];
    size_t used = (size_t)snprintf(
        options, sizeof options,
        "-cl-std=CL1.2 -DGROUP_SIZE=%d -DCPU_KERNELS=%d -DVECTOR_BYTES=%d -DUSES_F64=%d "
        "-DSOFT_F64=%d%s%s",
        group_size, traits->cpu_kernels, traits->vector_bytes, f64, f64 && traits->soft_f64,
        traits->llvmpipe ? " -DLLVMPIPE" : "",
        call->context->info.f32_exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    for (int i = 0; i < MAX_DEFINES && spec->defines[i].name; i++)
        used += (size_t)snprintf(options + used, sizeof options - used, " -D%.32s=%" PRId64,
                                 spec->defines[i].name, spec->defines[i].value);
    if (call->context->copy_number > 0)
        used += (size_t)snprintf(options + used, sizeof options - used, " -DCOPY=%d",
                                 call->context->copy_number);
    if (call_is_rehearsal(call))
        return OCLA_OK;
    log_build(spec->file, options);
    /* Some drivers print warnings on the terminal. The logged options are checked offline. */
    snprintf(options + used, sizeof options - used, " -w");
    return compile_program(call->context, spec->file, options, spec->hopper, program);
}

static void entry_clear(program_entry *entry)
{
    if (entry->kernel.handle)
        clReleaseKernel(entry->kernel.handle);
    if (entry->program)
        clReleaseProgram(entry->program);
    entry->kernel.handle = NULL;
    entry->program = NULL;
}

static ocla_status refuse(const kernel_spec *spec)
{
    return FAIL(OCLA_ERROR_UNSUPPORTED, "the device cannot run kernel %s in groups of %d",
                spec->name, spec->group_size);
}

/* Makes the entry's kernel, from its program if it has one and otherwise from source. */
static ocla_status fit_kernel(call_scope *call, const kernel_spec *spec, program_entry *entry)
{
    device_kernel *kernel = &entry->kernel;
    for (; kernel->group_size >= (spec->exact ? spec->group_size : 1); kernel->group_size /= 2) {
        if (kernel->group_size > call->context->info.max_group_size)
            continue;
        if (!entry->program)
            TRY(build(call, spec, kernel->group_size, &entry->program));
        if (call_is_rehearsal(call))
            return OCLA_OK;
        cl_int code = CL_SUCCESS;
        kernel->handle = clCreateKernel(entry->program, spec->name, &code);
        TRY(driver_status(code, "creating a kernel"));
        size_t limit = 0;
        TRY(driver_status(clGetKernelWorkGroupInfo(kernel->handle, call->context->device,
                                                   CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit,
                                                   NULL),
                          "describing a kernel"));
        /* NVIDIA's driver answers 256 even for kernels that run with more. */
        if (limit >= (size_t)kernel->group_size || (spec->exact && call->traits->tensor_cores))
            return OCLA_OK;
        entry_clear(entry);
        while (limit > 0 && (size_t)kernel->group_size / 2 > limit)
            kernel->group_size /= 2; /* rather than build the sizes in between */
    }
    return refuse(spec);
}

ocla_status kernel_prepare(call_scope *call, const kernel_spec *spec, device_kernel *kernel)
{
    const XXH128_hash_t key = program_key(spec);
    program_entry **bucket = &call->context->programs.buckets[key.low64 % PROGRAM_BUCKETS];
    const program_entry *sibling = NULL;
    for (const program_entry *entry = *bucket; entry; entry = entry->next) {
        if (!XXH128_isEqual(entry->key, key))
            continue;
        if (entry->kernel.name == spec->name) {
            *kernel = entry->kernel;
            return kernel->handle ? OCLA_OK : refuse(spec);
        }
        sibling = entry->program ? entry : sibling;
    }
    program_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return FAIL_HOST_MEMORY();
    *entry = (program_entry){*bucket, key, NULL, {NULL, spec->name, spec->group_size}};
    if (sibling && clRetainProgram(sibling->program) == CL_SUCCESS) {
        entry->program = sibling->program;
        entry->kernel.group_size = sibling->kernel.group_size;
    }
    const ocla_status status = fit_kernel(call, spec, entry);
    *kernel = entry->kernel;
    /* A refusal is kept too, so that later calls do not build the kernel again to find it. */
    const bool refused =
        status == OCLA_ERROR_UNSUPPORTED && spec->exact && kernel->group_size < spec->group_size;
    if ((status != OCLA_OK && !refused) || call_is_rehearsal(call)) {
        entry_clear(entry);
        free(entry);
        return status;
    }
    *bucket = entry;
    return status;
}

void programs_close(program_table *table)
{
    for (int i = 0; i < PROGRAM_BUCKETS; i++) {
        while (table->buckets[i]) {
            program_entry *entry = table->buckets[i];
            table->buckets[i] = entry->next;
            entry_clear(entry);
            free(entry);
        }
    }
}
