#include "reading.h"
#include "support/files.h"

#include <dirent.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(write, .init = test_enter_folder);

static io_array random_array(ocla_dtype dtype, ocla_shape shape)
{
    io_array array = {.dtype = dtype, .shape = shape};
    const int64_t bytes = io_size(&array) * (int64_t)ocla_dtype_size(dtype);
    uint8_t *values = array.values = test_allocate(bytes, 1);
    for (int64_t i = 0; i < bytes; i++)
        values[i] = (uint8_t)random_between(0, 255);
    return array;
}

static bool same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

Test(write, every_dtype_reads_back_exactly)
{
    static const char *const names[] = {"a.npy", "a.mtx", "a.csv", "a.TSV"};
    for (ocla_dtype dtype = OCLA_F16; dtype <= OCLA_U64; dtype++)
        for (int format = 0; format < 4; format++) {
            const io_array array = random_array(dtype, OCLA_SHAPE(700, 7));
            io_array back;
            cr_assert_eq(io_write(names[format], &array, NULL, NULL), OCLA_OK, "%s",
                         io_last_error());
            cr_assert_eq(io_read(names[format], &(io_options){.dtype = dtype}, &back), OCLA_OK,
                         "%s", io_last_error());
            cr_assert_eq(io_make_row_major(&back), OCLA_OK);
            cr_assert(back.shape.rank == 2 && back.shape.extents[0] == 700 &&
                      back.shape.extents[1] == 7);
            for (int64_t i = 0; i < io_size(&array); i++) {
                double narrowed[2];
                element_store(dtype, narrowed, 0, element_load(back.dtype, back.values, i));
                const wide got = element_load(dtype, narrowed, 0),
                           wanted = element_load(dtype, array.values, i);
                if (!same(creall(got), creall(wanted)) || !same(cimagl(got), cimagl(wanted)))
                    cr_assert_fail("%s, %s, element %d", names[format], ocla_dtype_name(dtype),
                                   (int)i);
            }
            io_free(&back);
        }
}

Test(write, long_text_keeps_its_order)
{
    const io_array array = random_array(OCLA_I64, OCLA_SHAPE(1001, 151));
    for (int market = 0; market < 2; market++) {
        const char *name = market ? "a.mtx" : "a.csv";
        io_array back;
        cr_assert_eq(io_write(name, &array, NULL, NULL), OCLA_OK);
        cr_assert_eq(io_read(name, &(io_options){.dtype = OCLA_I64}, &back), OCLA_OK, "%s",
                     io_last_error());
        cr_assert(io_make_row_major(&back) == OCLA_OK && io_size(&back) == io_size(&array));
        cr_assert_arr_eq(back.values, array.values, (size_t)io_size(&array) * sizeof(int64_t));
        io_free(&back);
    }
}

Test(write, npy_headers_are_as_numpy_writes_them)
{
    const io_array array = {OCLA_U8, OCLA_SHAPE(2), .values = (char[]){'a', 'b'}};
    cr_assert_eq(io_write("a.npy", &array, NULL, NULL), OCLA_OK);
    char expected[256];
    snprintf(expected, sizeof expected, "%-117s\nab",
             "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }");
    const char *file = test_file_text("a.npy");
    cr_assert_arr_eq(file, "\223NUMPY\1\0\166\0", 10);
    cr_assert_str_eq(file + 10, expected);
}

Test(write, names_stay_text)
{
    const io_array array = {OCLA_F64, OCLA_SHAPE(3), .values = (double[]){1, -2, 3}};
    const io_labels labels = {(const char *[]){"=A1+1", "2019", "a,\"b\"\nc"},
                              (const char *[]){"name", "@x"}};
    cr_assert_eq(io_write("a.csv", &array, &labels, NULL), OCLA_OK);
    cr_assert_str_eq(test_file_text("a.csv"),
                     "\"name\",\"'@x\"\n\"'=A1+1\",1\n\"2019\",-2\n\"a,\"\"b\"\"\nc\",3\n");
}

static int files_here(void)
{
    DIR *folder = opendir(".");
    int count = -2;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

/* A limit on the size of files stands for a full disk or, where its signal is fatal, for Ctrl-C
 * after a driver has set a handler of its own. */
Test(write, an_interrupted_write_leaves_the_old_file_and_no_other)
{
    const io_array array = random_array(OCLA_F64, OCLA_SHAPE(10000));
    test_write_file("a.csv", "old");
    for (int fatal = 0; fatal < 2; fatal++) {
        const pid_t child = fork();
        if (child == 0) {
            signal(SIGXFSZ, fatal ? _exit : SIG_IGN);
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000});
            _exit(io_write("a.csv", &array, NULL, NULL) == OCLA_ERROR_FILE ? 0 : 1);
        }
        int status = 0;
        cr_assert_eq(waitpid(child, &status, 0), child);
        cr_assert(fatal ? WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ : status == 0);
        cr_assert_str_eq(test_file_text("a.csv"), "old");
        cr_assert_eq(files_here(), 1);
    }
}

Test(write, links_and_permissions_survive)
{
    const io_array array = {OCLA_I8, OCLA_SHAPE_0D, .values = (int8_t[]){-128}};
    test_write_file("private.csv", "old");
    cr_assert(chmod("private.csv", 0640) == 0 && symlink("private.csv", "link.csv") == 0);
    cr_assert_eq(io_write("link.csv", &array, NULL, NULL), OCLA_OK);
    struct stat facts;
    cr_assert(stat("private.csv", &facts) == 0 && (facts.st_mode & 0777) == 0640);
    cr_assert_str_eq(test_file_text("private.csv"), "-128\n");
}

Test(write, refusals_leave_nothing)
{
    const io_array cube = random_array(OCLA_F32, OCLA_SHAPE(2, 2, 2));
    cr_expect_eq(io_write("a.csv", &cube, NULL, NULL), OCLA_ERROR_SHAPE);
    cr_expect_eq(io_write("a.xlsx", &cube, NULL, NULL), OCLA_ERROR_ARGUMENT);
    cr_expect_eq(io_write("absent/a.npy", &cube, NULL, NULL), OCLA_ERROR_FILE);
    cr_expect_eq(files_here(), 0);
}
