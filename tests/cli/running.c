#include "running.h"

#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

const char *program_folder(void)
{
    char *path = test_allocate(PATH_MAX, 1);
    cr_assert_gt(readlink("/proc/self/exe", path, PATH_MAX - 1), 0);
    return dirname(path);
}

bool device_is_quick(void)
{
    ocla_device_info device;
    REQUIRE_OK(ocla_context_device(test_context(), &device));
    return device.fp64 && !test_is_small();
}

outcome run(const char *format, ...)
{
    char line[3 * PATH_MAX], script[5 * PATH_MAX], shell[] = "sh", flag[] = "-c";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    snprintf(script, sizeof script, "PATH='%s':$PATH; { %s; } </dev/null >.out 2>.err",
             program_folder(), line);
    pid_t child = 0;
    int status = 0;
    cr_assert(posix_spawnp(&child, shell, NULL, NULL, (char *[]){shell, flag, script, NULL},
                           environ) == 0 &&
              waitpid(child, &status, 0) == child);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, test_file_text(".out"),
                     test_file_text(".err")};
}

void require_output(const char *line, const char *expected)
{
    const outcome result = run("%s", line);
    cr_expect(result.status == 0 && strcmp(result.out, expected) == 0,
              "%s gave status %d and:\n%s%s", line, result.status, result.out, result.err);
}

void require_failure(const char *line, int status, const char *cause)
{
    const outcome result = run("%s", line);
    cr_expect(result.status == status && !*result.out && strstr(result.err, cause),
              "%s gave status %d and:\n%s%s", line, result.status, result.out, result.err);
}

const json_t *json_of(outcome result)
{
    static json_t *latest;
    json_decref(latest);
    latest = json_loads(result.out, 0, NULL);
    cr_assert(result.status == 0 && latest, "status %d:\n%.500s%s", result.status, result.out,
              result.err);
    return latest;
}

double number_in(const json_t *object, const char *key, int index)
{
    const json_t *member = json_object_get(object, key);
    const json_t *number = index < 0 ? member : json_array_get(member, (size_t)index);
    cr_assert(json_is_number(number), "%s[%d] is no number", key, index);
    return json_number_value(number);
}

void require_close(double value, double expected, double relative_tolerance, int line)
{
    cr_expect(fabs(value - expected) <= relative_tolerance * fabs(expected),
              "line %d: %.17g is not %.17g", line, value, expected);
}
