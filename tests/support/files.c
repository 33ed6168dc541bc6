#include "support/files.h"

#include "support/support.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static char folder[] = "/tmp/oclinalg-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void test_enter_folder(void)
{
    cr_assert(mkdtemp(folder) && atexit(remove_folder) == 0 && chdir(folder) == 0);
}

void test_write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "%s", path);
}

const char *test_file_text(const char *path)
{
    struct stat facts = {0};
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    char *text = test_allocate(facts.st_size + 1, 1);
    cr_assert(file && fread(text, 1, (size_t)facts.st_size, file) == (size_t)facts.st_size &&
                  fclose(file) == 0,
              "%s", path);
    return text;
}
