/* The C library is the reference. */
#include "io/decimal.h"
#include "support/support.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 50000 };

static double random_double(void)
{
    return ldexp(random_signed(), (int)random_between(-1074, 1024));
}

static void require_like_strtod(const char *text)
{
    const char *end = text + strlen(text);
    const double expected = strtod(text, NULL);
    double value = 0;
    const char *after = decimal_read_real(text, end, '.', &value);
    if (isinf(expected) ? after != NULL
                        : after != end || value != expected || signbit(value) != signbit(expected))
        cr_assert_fail("%s gave %a, not %a", text, value, expected);
}

Test(decimal, reads_as_strtod_does)
{
    static const char *const edges[] = {"0",
                                        "-0.0",
                                        "0e999999999999999999999999",
                                        "1e-999999999999999999999999",
                                        "1e400",
                                        "9007199254740993",
                                        "9007199254740993.00000000000000000000001",
                                        "1.7976931348623158e308",
                                        "1.7976931348623159e308",
                                        "9999999999999999999e299",
                                        "2.2250738585072011e-308",
                                        "2.4703282292062327e-324",
                                        "2.4703282292062328e-324",
                                        "0.000000000000000000000000012345678",
                                        "18446744073709551616",
                                        "00000000000000000000001.5",
                                        "1e23",
                                        ".5",
                                        "5."};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
        require_like_strtod(edges[i]);
    for (int trial = 0; trial < TRIALS; trial++) {
        /* Midpoints between doubles, to any length, are the hardest to round. */
        const double low = trial % 2 ? random_double() : 1000 * random_signed();
        char text[1024];
        snprintf(text, sizeof text, "%.*Le", (int)random_between(0, trial % 100 ? 21 : 900),
                 ((long double)low + nextafter(low, 0)) / 2);
        require_like_strtod(text);
    }
}

static const char *written(double value, bool single)
{
    static char text[DECIMAL_BYTES];
    *decimal_write_real(text, value, single) = '\0';
    return text;
}

Test(decimal, what_is_written_reads_back)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        const double value = trial < 2098 ? ldexp(1, trial - 1074)
                             : trial % 2  ? random_double()
                                          : 1000 * random_signed();
        if (strtod(written(value, false), NULL) != value)
            cr_assert_fail("%a became %s", value, written(value, false));
        const float single = (float)ldexp(random_signed(), (int)random_between(-149, 127));
        const char *text = written(single, true);
        if (strtof(text, NULL) != single || (float)strtod(text, NULL) != single)
            cr_assert_fail("%a became %s", single, text);
    }
}

Test(decimal, what_is_written_is_short)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {{0.1, "0.1"},
                 {-0.0, "-0"},
                 {100, "100"},
                 {-12.5, "-12.5"},
                 {1e-4, "0.0001"},
                 {1.5e-5, "1.5e-5"},
                 {1e15, "1000000000000000"},
                 {1e23, "1e23"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {DBL_MAX, "1.7976931348623157e308"},
                 {-INFINITY, "-inf"},
                 {NAN, "nan"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect_str_eq(written(cases[i].value, false), cases[i].text);
    cr_expect_str_eq(written(0.1f, true), "0.1");
    cr_expect_str_eq(written(5e25f, true), "5e25");
}

static bool reads_integer(const char *text, ocla_dtype dtype, uint64_t expected)
{
    uint64_t bits = 0;
    const char *end = text + strlen(text);
    return decimal_read_integer(text, end, '.', dtype, &bits) == end && bits == expected;
}

Test(decimal, integers_are_exact_or_refused)
{
    cr_expect(reads_integer("9223372036854775807", OCLA_I64, INT64_MAX));
    cr_expect(reads_integer("-9223372036854775808", OCLA_I64, (uint64_t)INT64_MIN));
    cr_expect(reads_integer("0018446744073709551615", OCLA_U64, UINT64_MAX));
    cr_expect(reads_integer("-1.2e1", OCLA_I64, (uint64_t)-12));
    cr_expect_not(reads_integer("9223372036854775808", OCLA_I64, (uint64_t)INT64_MIN));
    cr_expect_not(reads_integer("18446744073709551617", OCLA_U64, 1));
    cr_expect_not(reads_integer("-1", OCLA_U64, UINT64_MAX));
    cr_expect_not(reads_integer("1.5", OCLA_I64, 1));
}
