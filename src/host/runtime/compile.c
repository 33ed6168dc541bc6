#include "runtime/compile.h"

#include "runtime/context.h"
#include "runtime/devices.h"
#include "runtime/source.h"

#include <stdlib.h>
#include <string.h>

/* Builds a new program, and releases it if that fails. */
static ocla_status finish(ocla_context *context, const char *file, const char *options,
                          cl_program *program)
{
    const cl_int code = clBuildProgram(*program, 1, &context->device, options, NULL, NULL);
    if (code == CL_SUCCESS)
        return OCLA_OK;
    const ocla_status status = driver_status(code, "building a kernel");
    size_t bytes = 0;
    clGetProgramBuildInfo(*program, context->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = code == CL_BUILD_PROGRAM_FAILURE ? calloc(bytes + 1, 1) : NULL;
    if (log) {
        clGetProgramBuildInfo(*program, context->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
        error_set("the driver could not build %s with %s:\n%s", file, options, log);
    }
    free(log);
    clReleaseProgram(*program);
    *program = NULL;
    return status;
}

static ocla_status from_source(ocla_context *context, const char *file, const char *source,
                               const char *options, cl_program *program)
{
    cl_int code = CL_SUCCESS;
    *program = clCreateProgramWithSource(context->driver_context, 1, &source, NULL, &code);
    TRY(driver_status(code, "creating a program"));
    return finish(context, file, options, program);
}

static ocla_status from_binary(ocla_context *context, const char *file, const char *binary,
                               size_t bytes, cl_program *program)
{
    const unsigned char *data = (const unsigned char *)binary;
    cl_int code = CL_SUCCESS;
    *program = clCreateProgramWithBinary(context->driver_context, 1, &context->device, &bytes,
                                         &data, NULL, &code);
    TRY(driver_status(code, "loading a program"));
    return finish(context, file, "", program);
}

/* The caller frees *binary, even on failure. At least two NULs follow its `bytes`. */
static ocla_status read_binary(cl_program program, char **binary, size_t *bytes)
{
    TRY(driver_status(
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof *bytes, bytes, NULL),
        "reading a program"));
    *binary = calloc(*bytes + 2, 1);
    if (!*binary)
        return FAIL_HOST_MEMORY();
    return driver_status(
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof *binary, binary, NULL),
        "reading a program");
}

static ocla_status retarget(char *ptx)
{
    static const char target[] = ".target sm_90", marker[] = "//90a";
    char *end = strstr(ptx, target);
    if (!end)
        return FAIL(OCLA_ERROR_UNSUPPORTED, "the driver does not compile for sm_90");
    end += strlen(target);
    if (*end != 'a') {
        memmove(end + 1, end, strlen(end) + 1);
        *end = 'a';
    }
    for (char *at = strstr(end, marker); at; at = strstr(at, marker))
        memset(at, ' ', strlen(marker));
    return OCLA_OK;
}

static ocla_status rebuild_for_hopper(ocla_context *context, const char *file, cl_program *program)
{
    char *ptx = NULL;
    size_t bytes = 0;
    ocla_status status = read_binary(*program, &ptx, &bytes);
    clReleaseProgram(*program);
    *program = NULL;
    if (status == OCLA_OK)
        status = retarget(ptx);
    if (status == OCLA_OK)
        status = from_binary(context, file, ptx, strlen(ptx) + 1, program);
    free(ptx);
    return status;
}

static void store_binary(const ocla_context *context, cache_key key, cl_program program)
{
    char *binary = NULL;
    size_t bytes = 0;
    if (context->disk.limit > 0 && read_binary(program, &binary, &bytes) == OCLA_OK && bytes > 1)
        disk_cache_store(context, key, binary, bytes);
    free(binary);
}

/* Asked for a binary, PoCL compiles every kernel a second time, which costs what about twenty
 * builds through its own cache do. So there a program's entry starts as one byte that counts its
 * builds, and the binary is stored once they have cost as much as it will. */
static bool is_worth_storing(const ocla_context *context, int builds)
{
    return builds >= 20 || !device_is_pocl(&context->info);
}

static ocla_status load_or_build(ocla_context *context, const char *file, const char *source,
                                 const char *options, bool hopper, cl_program *program)
{
    cache_key key = disk_cache_key(context, source, options);
    key.low64 += hopper;
    size_t bytes = 0;
    char *stored = disk_cache_load(context, key, &bytes);
    const unsigned char builds = stored && bytes == 1 ? (unsigned char)(*stored + 1) : 1;
    const bool loaded =
        stored && bytes > 1 && from_binary(context, file, stored, bytes, program) == OCLA_OK;
    free(stored);
    if (loaded) {
        context->counters.disk_cache_hits++;
        return OCLA_OK;
    }
    context->counters.compilations++;
    TRY(from_source(context, file, source, options, program));
    if (hopper)
        TRY(rebuild_for_hopper(context, file, program));
    if (is_worth_storing(context, builds))
        store_binary(context, key, *program);
    else
        disk_cache_store(context, key, &builds, 1);
    return OCLA_OK;
}

ocla_status compile_program(ocla_context *context, const char *file, const char *options,
                            bool hopper, cl_program *program)
{
    char *source = NULL;
    TRY(source_expand(file, &source));
    const ocla_status status = load_or_build(context, file, source, options, hopper, program);
    free(source);
    return status;
}
