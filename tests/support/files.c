#include "support/files.h"

#include "support/support.h"

#include <string.h>

static void *keep(const void *items, int64_t count, size_t size)
{
    return memcpy(test_allocate(count, size), items, (size_t)count * size);
}

static io_array read_data(const char *name, bool sparse)
{
    io_array read;
    cr_assert_eq(io_read(test_data_path(name), NULL, &read), OCLA_OK, "%s", io_last_error());
    cr_assert(sparse ? read.sparse : io_make_row_major(&read) == OCLA_OK, "%s", name);
    io_array kept = {read.dtype, read.shape, .sparse = sparse, .entries = read.entries};
    kept.values =
        keep(read.values, sparse ? read.entries : io_size(&read), ocla_dtype_size(read.dtype));
    if (sparse) {
        kept.rows = keep(read.rows, read.entries, sizeof *read.rows);
        kept.columns = keep(read.columns, read.entries, sizeof *read.columns);
    }
    io_free(&read);
    return kept;
}

io_array test_read_dense(const char *name)
{
    return read_data(name, false);
}

io_array test_read_sparse(const char *name)
{
    return read_data(name, true);
}
