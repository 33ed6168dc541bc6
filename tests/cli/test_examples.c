#include "running.h"

#include <glob.h>
#include <limits.h>

Test(examples, each_finds_its_result_right, .init = test_enter_folder)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/example-*", program_folder());
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc >= 3);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const outcome result = run("'%s'", found.gl_pathv[i]);
        cr_expect(result.status == 0 && *result.out, "%s gave status %d:\n%s%s", found.gl_pathv[i],
                  result.status, result.out, result.err);
    }
    globfree(&found);
}
