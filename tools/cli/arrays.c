#include "cli/arrays.h"

#include "cli/progress.h"
#include "cli/share.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No command needs more than einsum: its operands and a result. */
static io_array arrays[OCLA_MAX_OPERANDS + 1];
static int array_count;

io_array *new_array(void)
{
    return &arrays[array_count++];
}

void release_arrays(void)
{
    while (array_count > 0)
        io_free(&arrays[--array_count]);
}

ocla_status read_operand(const invocation *call, const char *path, io_array *array)
{
    progress_begin("Reading %s", path);
    TRY(io_read(path, &call->reading, array));
    if (array->sparse && array->shape.rank == 1)
        TRY(io_make_row_major(array));
    const ocla_status status =
        call->reading.dtype ? io_convert(array, call->reading.dtype) : OCLA_OK;
    return status == OCLA_OK ? OCLA_OK : FAIL(status, "%s: %s", path, io_last_error());
}

ocla_status check_ignored(invocation *call, bool any_table)
{
    if (call->reading.ignored && !any_table)
        return USAGE_ERROR(call, "--ignore applies to tables, not to .npy or Matrix Market files");
    return OCLA_OK;
}

ocla_status upload_matrix(const invocation *call, const io_array *array, ocla_matrix *matrix)
{
    ocla_array values = {0}, rows = {0}, columns = {0};
    ocla_shape stored = array->sparse ? OCLA_SHAPE(array->entries) : array->shape;
    for (int axis = 0; array->column_major && axis < stored.rank; axis++)
        stored.extents[axis] = array->shape.extents[stored.rank - 1 - axis];
    TRY(can_share(call, array)
            ? share(call, array, stored, &values)
            : ocla_upload(call->context, array->dtype, stored, array->values, &values));
    if (!array->sparse) {
        *matrix = ocla_dense(array->column_major ? ocla_transpose(values) : values);
        return OCLA_OK;
    }
    TRY(ocla_upload(call->context, OCLA_I64, stored, array->rows, &rows));
    TRY(ocla_upload(call->context, OCLA_I64, stored, array->columns, &columns));
    *matrix = ocla_coo(array->shape.extents[0], array->shape.extents[1], rows, columns, values);
    return OCLA_OK;
}

ocla_status upload_dense(const invocation *call, const io_array *array, ocla_array *dense)
{
    ocla_matrix matrix;
    TRY(upload_matrix(call, array, &matrix));
    *dense = array->sparse ? (ocla_array){0} : matrix.values;
    return array->sparse ? ocla_to_dense(matrix, dense) : OCLA_OK;
}

/* The first of the operands from `first` on that names the same file as this one. */
static int first_mention(const invocation *call, int first, int operand)
{
    while (strcmp(call->operands[first], call->operands[operand]) != 0)
        first++;
    return first;
}

typedef struct operand_files {
    int first;
    io_array *arrays[OCLA_MAX_OPERANDS]; /* NULL for a file that was named before */
} operand_files;

static ocla_status read_operands(invocation *call, void *argument)
{
    operand_files *files = argument;
    bool any_table = false;
    for (int i = files->first; i < call->operand_count; i++)
        if (first_mention(call, files->first, i) == i) {
            io_array *array = files->arrays[i - files->first] = new_array();
            TRY(read_operand(call, call->operands[i], array));
            any_table |= array->places != NULL;
        }
    return check_ignored(call, any_table);
}

ocla_status upload_operands(invocation *call, int first, ocla_array *uploaded)
{
    TRY(check_output(call, call->output));
    operand_files files = {.first = first};
    TRY(open_device_and_read(call, read_operands, &files));
    progress_begin("Computing");
    for (int i = 0; i < call->operand_count - first; i++)
        if (files.arrays[i]) {
            TRY(upload_dense(call, files.arrays[i], &uploaded[i]));
            if (!can_share(call, files.arrays[i]))
                io_free(files.arrays[i]);
        } else {
            uploaded[i] = uploaded[first_mention(call, first, first + i) - first];
        }
    return OCLA_OK;
}

ocla_status download(ocla_array array, io_array *host)
{
    TRY(io_allocate(array.dtype, ocla_shape_of(array), host));
    return ocla_download(array, host->values, (size_t)io_size(host) * ocla_dtype_size(array.dtype));
}

ocla_status check_output(invocation *call, const char *path)
{
    io_format format = IO_NPY;
    if (!path)
        return OCLA_OK;
    if (io_format_of(path, &format) != OCLA_OK)
        return USAGE_ERROR(call, "%s", io_last_error());
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (access(dirname(copy), W_OK | X_OK) != 0)
        return FAIL(OCLA_ERROR_FILE, "%s: cannot write in its folder: %s", path, strerror(errno));
    struct stat output, input;
    for (int i = 0; i < call->operand_count && stat(path, &output) == 0; i++) {
        const char *operand = call->operands[i];
        if ((strcmp(operand, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(operand, &input)) ==
                0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return USAGE_ERROR(call, "%s is an input, which the output would replace", path);
    }
    return OCLA_OK;
}

/* Whether two paths lead to one file or folder that exists. */
static bool same_node(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool same_output(const char *first, const char *second)
{
    char folders[2][PATH_MAX];
    snprintf(folders[0], PATH_MAX, "%.*s.", (int)(last_part(first) - first), first);
    snprintf(folders[1], PATH_MAX, "%.*s.", (int)(last_part(second) - second), second);
    return same_node(first, second) ||
           (strcmp(last_part(first), last_part(second)) == 0 && same_node(folders[0], folders[1]));
}

ocla_status write_output(const char *path, const io_array *array, const io_labels *labels)
{
    progress_begin("Writing %s", path);
    const ocla_status status = io_write(path, array, labels, progress_set);
    progress_end();
    return status;
}

static json_t *json_from_element(const io_array *array, int64_t i)
{
    const char kind = io_kind(array->dtype);
    if (kind == 'f')
        return json_from_double(io_real(array->dtype, array->values, i));
    if (kind == 'c')
        return json_pack("[oo]", json_from_double(io_real(array->dtype, array->values, 2 * i)),
                         json_from_double(io_real(array->dtype, array->values, 2 * i + 1)));
    const io_integer value = io_integer_at(array->dtype, array->values, i);
    if (value.negative)
        return json_integer(-1 - (json_int_t)(value.magnitude - 1));
    /* Jansson's integers are signed. */
    return value.magnitude <= INT64_MAX ? json_integer((json_int_t)value.magnitude)
                                        : json_string(io_numeral_of(array, i).text);
}

json_t *json_from_array(const io_array *array)
{
    const int rank = array->shape.rank;
    if (rank == 0)
        return json_from_element(array, 0);
    json_t *lists[OCLA_MAX_RANK] = {json_array()}; /* the one being filled at each depth */
    int depth = 0;
    bool failed = false;
    for (int64_t i = 0, size = io_size(array); i < size && !failed; i++) {
        for (; depth < rank - 1 && !failed; depth++) {
            lists[depth + 1] = json_array();
            failed = json_array_append_new(lists[depth], lists[depth + 1]) != 0;
        }
        failed = failed || json_array_append_new(lists[depth], json_from_element(array, i)) != 0;
        while (!failed && depth > 0 &&
               (int64_t)json_array_size(lists[depth]) == array->shape.extents[depth])
            depth--;
    }
    if (failed)
        json_decref(lists[0]);
    return failed ? NULL : lists[0];
}

ocla_status deliver(const invocation *call, ocla_array result)
{
    io_array *host = new_array();
    TRY(download(result, host));
    if (call->output)
        TRY(write_output(call->output, host, NULL));
    if (call->json) {
        const io_array shape = {OCLA_I64, OCLA_SHAPE(result.rank), .values = result.shape};
        json_t *object = json_pack("{ssso}", "dtype", ocla_dtype_name(result.dtype), "shape",
                                   json_from_array(&shape));
        return print_json(call->output ? object
                                       : json_with(object, "values", json_from_array(host)));
    }
    if (call->output)
        return OCLA_OK;
    if (isatty(STDOUT_FILENO))
        progress_end();
    return io_print(stdout, host, NULL, ' ', progress_set);
}
