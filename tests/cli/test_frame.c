#include "running.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(frame, .init = test_enter_folder);

Test(frame, help_and_version)
{
    require_output("oclinalg --version", "oclinalg " OCLA_VERSION "\n");
    cr_expect(strstr(run("oclinalg --help").out, "einsum SPEC A [B...]"));
    const outcome help = run("oclinalg solve --help");
    cr_expect(help.status == 0 && strstr(help.out, "--target") && strstr(help.out, "--budget"));
}

Test(frame, misuse_is_status_2)
{
    static const char *const cases[][2] = {
        {"oclinalg", "Usage"},
        {"oclinalg invert a", "\"invert\" is not a command"},
        {"oclinalg dot a", "dot takes A B, but was given 1 operand"},
        {"oclinalg dot a b --fast", "--fast: unknown option"},
        {"oclinalg solve a", "--target COLUMN"},
        {"oclinalg solve a b --target y", "--target COLUMN"},
        {"oclinalg norm a -p nan", "-p is \"nan\""},
        {"oclinalg norm a --axis 0,", "--axis is \"0,\""},
        {"oclinalg norm a --matrix 3", "fro|1|2|inf"},
        {"oclinalg norm a --matrix 2 -p 2", "takes no -p"},
        {"oclinalg norm a --dtype float", "f16|f32|f64"},
        {"oclinalg norm a --fp64 yes", "auto|native"},
        {"oclinalg norm a --budget -1", "--budget"},
        {"oclinalg norm a --budget 2X", "--budget"},
        {"oclinalg norm a --header 0", "--header"},
        {"oclinalg norm a -o a.xlsx", "must end in .npy"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        require_failure(cases[i][0], 2, cases[i][1]);
}

Test(frame, failure_is_status_1_and_loses_nothing)
{
    test_write_file("a.csv", "1,2,3\n4,5,6\n");
    test_write_file("old.csv", "old");
    require_failure("oclinalg norm absent.npy", 1, "absent.npy: No such file");
    require_failure("oclinalg norm .", 1, "Is a directory");
    require_failure("printf '1,2\\n3,\\n' | oclinalg norm -", 1,
                    "standard input:2: column 2 has no value");
    require_failure("oclinalg norm a.csv -o absent/b.csv", 1, "cannot write in its folder");
    require_failure("oclinalg norm a.csv --device no-such-device", 1, "no-such-device");
    require_failure("oclinalg dot a.csv a.csv -o old.csv", 1, "(2, 3) and (2, 3) do not align");
    require_failure("oclinalg norm a.csv -o ./a.csv", 2, "is an input");
    require_failure("oclinalg solve a.csv a.csv -o x.csv --residuals ./x.csv", 2, "the same file");
    require_failure(
        "ln -s old.csv link.csv && oclinalg solve a.csv a.csv -o old.csv --residuals link.csv", 2,
        "the same file");
    require_failure("oclinalg norm a.csv >/dev/full", 1, "standard output");
    require_failure("echo 300 | oclinalg norm - --dtype i8", 1, "i8 cannot hold the value 300");
    cr_expect_str_eq(test_file_text("old.csv"), "old");
    cr_expect_str_eq(test_file_text("a.csv"), "1,2,3\n4,5,6\n");
}

Test(frame, a_device_that_lacks_what_is_required_is_status_77)
{
    ocla_device_info device;
    REQUIRE_OK(ocla_context_device(test_context(), &device));
    if (device.fp64)
        require_output("echo 3 4 | OCLA_FP64=emulate oclinalg norm - --fp64 native", "5\n");
    else
        require_failure("echo 3 4 | oclinalg norm - --fp64 native", 77, "no fp64");
}

Test(frame, statistics_go_to_standard_error)
{
    const outcome result = run("echo 3 4 | oclinalg norm - --stats --budget 64MiB");
    cr_expect_str_eq(result.out, "5\n");
    cr_expect(strstr(result.err, "ocla_norm") && strstr(result.err, "of a budget of 64.000 MiB"),
              "%s", result.err);
}

/* The input waits until the terminal has shown the line. */
Test(frame, long_work_shows_progress_only_on_a_terminal, .timeout = 120)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0 &&
              dup2(terminal, 9) == 9);
    run("{ head -c 10 <&9 >shown; echo 3 4; } | oclinalg norm - 2>%s", ptsname(terminal));
    cr_expect_str_eq(test_file_text("shown"), "\rReading -");
    cr_expect_not(strchr(run("{ sleep 1; echo 3 4; } | oclinalg norm -").err, '\r'));
}
