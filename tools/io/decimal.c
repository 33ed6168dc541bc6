/* Nineteen digits and a power of ten, multiplied in long double, give a value so close to the true
 * one that it nearly always settles which double is nearest. The C library gets the rest. */
#include "io/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 19, MOST_POWER = 299 };

/* The compiler rounds these correctly: TEN(1e-2) is 1e-20L, ..., 1e-29L. */
#define TEN(p) p##0L, p##1L, p##2L, p##3L, p##4L, p##5L, p##6L, p##7L, p##8L, p##9L
#define HUNDRED(p)                                                                          \
    TEN(p##0), TEN(p##1), TEN(p##2), TEN(p##3), TEN(p##4), TEN(p##5), TEN(p##6), TEN(p##7), \
        TEN(p##8), TEN(p##9)
static const long double powers[2][MOST_POWER + 1] = {
    {HUNDRED(1e0), HUNDRED(1e1), HUNDRED(1e2)}, {HUNDRED(1e-0), HUNDRED(1e-1), HUNDRED(1e-2)}};

static inline long double power_of_ten(int64_t exponent)
{
    return powers[exponent < 0][llabs(exponent)];
}

/* digits x 10^exponent, where long double can decide its rounding. The margin covers three
 * roundings: the power's, the product's and its own. */
static inline bool scale_quickly(uint64_t digits, int64_t exponent, double *value)
{
    const long double margin = LDBL_MANT_DIG >= 64 ? 0x1p-62L : 2 * LDBL_EPSILON;
    if (exponent < -MOST_POWER || exponent > MOST_POWER)
        return false;
    const long double product = (long double)digits * power_of_ten(exponent);
    *value = (double)(product * (1 - margin));
    return *value == (double)(product * (1 + margin));
}

/* The digits in [at, end), without any mark among them, times 10^exponent. Text with no decimal
 * mark means the same to strtod in every locale. */
static double scale_exactly(const char *at, const char *end, int64_t exponent)
{
    enum { DECIDING_DIGITS = 768 }; /* the longest midpoint of two doubles */
    char text[DECIDING_DIGITS + DECIMAL_BYTES] = "0";
    int length = 1;
    bool more = false;
    for (; at < end; at++) {
        if (!is_digit(*at) || (*at == '0' && length == 1))
            continue;
        if (length <= DECIDING_DIGITS) {
            text[length++] = *at;
        } else {
            more |= *at != '0';
            exponent++;
        }
    }
    snprintf(text + length, sizeof text - (size_t)length, "%de%lld", more, (long long)exponent - 1);
    return strtod(text, NULL);
}

static inline uint64_t eight_bytes(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

/* Appends the digits at `at` to *digits, which wraps. */
static inline const char *gather_few(const char *at, const char *end, uint64_t *digits)
{
    for (; at < end && is_digit(*at); at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* The same for a longer run. Up to eight at a time are moved to the top of a word and joined in
 * pairs, fours and then one, with no branch on how many they are. */
static inline const char *gather(const char *at, const char *end, uint64_t *digits)
{
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint64_t each = UINT64_C(0x0101010101010101);
    for (; end - at >= 8; at += 8) {
        uint64_t word = eight_bytes(at) ^ '0' * each;
        const uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
        const int count = others ? __builtin_ctzll(others) / 8 : 8, half_shift = 4 * (8 - count);
        word = word << half_shift << half_shift;
        word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
        word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
        *digits = *digits * scales[count] + (uint32_t)(word * 10000 + (word >> 32));
        if (others)
            return at + count;
    }
    return gather_few(at, end, digits);
}

static inline const char *read_sign(const char *at, const char *end, bool *negative)
{
    const int first = at < end ? *at : 0;
    *negative = first == '-';
    return at + ((first == '-') | (first == '+'));
}

/* Adds the exponent at `at`, if there is one, to *exponent. */
static inline const char *read_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (at == end || ((*at | 0x20) != 'e' && (*at | 0x20) != 'd'))
        return at;
    bool negative = false;
    const char *digit = read_sign(at + 1, end, &negative);
    if (digit == end || !is_digit(*digit))
        return at;
    int64_t size = 0;
    for (; digit < end && is_digit(*digit); digit++)
        if (size < INT64_C(1) << 56)
            size = size * 10 + (*digit - '0');
    *exponent += negative ? -size : size;
    return digit;
}

static const char *read_word(const char *at, const char *end, bool negative, double *value)
{
    static const char *const words[] = {"nan", "infinity", "inf"};
    for (int i = 0; i < 3; i++) {
        const size_t length = strlen(words[i]);
        if ((size_t)(end - at) >= length && strncasecmp(at, words[i], length) == 0) {
            *value = i == 0 ? NAN : negative ? -INFINITY : INFINITY;
            return at + length;
        }
    }
    return NULL;
}

const char *decimal_read_real(const char *at, const char *end, char mark, double *value)
{
    bool negative = false;
    const char *first = read_sign(at, end, &negative);
    uint64_t digits = 0;
    const char *last = gather_few(first, end, &digits);
    int64_t count = last - first, exponent = 0;
    if (last < end && *last == mark) {
        const char *fraction = last + 1;
        last = gather(fraction, end, &digits);
        exponent = fraction - last;
        count -= exponent;
    }
    if (count == 0)
        return read_word(first, end, negative, value);
    at = read_exponent(last, end, &exponent);
    for (; count > MOST_DIGITS && (*first == '0' || *first == mark); first++)
        count -= *first == '0';
    double size = 0;
    if (count > MOST_DIGITS || !scale_quickly(digits, exponent, &size))
        size = scale_exactly(first, last, exponent);
    static const double signs[] = {1, -1};
    *value = size * signs[negative];
    return size <= DBL_MAX ? at : NULL;
}

static const char *read_whole_real(const char *at, const char *end, char mark, uint64_t *size)
{
    double value = 0;
    at = decimal_read_real(at, end, mark, &value);
    if (!at || !(fabs(value) < 0x1p53) || value != floor(value))
        return NULL;
    *size = (uint64_t)fabs(value);
    return at;
}

const char *decimal_read_integer(const char *at, const char *end, char mark, ocla_dtype dtype,
                                 uint64_t *bits)
{
    bool negative = false;
    const char *first = read_sign(at, end, &negative);
    uint64_t size = 0;
    const char *last = gather(first, end, &size);
    while (last - first > MOST_DIGITS && *first == '0')
        first++;
    if (last == first || (last < end && (*last == mark || (*last | 0x20) == 'e')))
        last = read_whole_real(at, end, mark, &size);
    else if (last - first > 20 ||
             (last - first == 20 && memcmp(first, "18446744073709551615", 20) > 0))
        return NULL;
    const uint64_t most = dtype == OCLA_I64 ? (uint64_t)INT64_MAX + negative
                          : negative        ? 0
                                            : UINT64_MAX;
    *bits = negative ? 0 - size : size;
    return size <= most ? last : NULL;
}

static char *append(char *at, const char *text, int length)
{
    memcpy(at, text, (size_t)length);
    return at + length;
}

char *decimal_write_integer(char *at, uint64_t magnitude, bool negative)
{
    char text[DECIMAL_BYTES];
    char *const end = text + sizeof text, *first = end;
    for (; magnitude >= 100; magnitude /= 100) {
        const unsigned pair = (unsigned)(magnitude % 100);
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    *--first = (char)('0' + magnitude % 10);
    if (magnitude >= 10)
        *--first = (char)('0' + magnitude / 10);
    if (negative)
        *--first = '-';
    return append(at, first, (int)(end - first));
}

/* digits x 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
} decimal;

/* A float must come back whether its reader rounds once or, by way of a double, twice. */
static bool reads_back(decimal number, double size, bool single)
{
    double value = 0;
    if (!scale_quickly(number.digits, number.exponent, &value)) {
        char text[DECIMAL_BYTES];
        value =
            scale_exactly(text, decimal_write_integer(text, number.digits, false), number.exponent);
    }
    if (single)
        return (float)(value * (1 - DBL_EPSILON)) == size &&
               (float)(value * (1 + DBL_EPSILON)) == size;
    return value == size;
}

/* Seventeen digits of a finite, positive double, which always identify it: rounding to them moves
 * it by less than 0.46 of the gap between doubles, and 64-bit arithmetic by 0.002 more. */
static decimal seventeen_digits(double size)
{
    int64_t exponent = (int64_t)floor(ilogb(size) * 0.3010299956639812) - 16; /* or one too low */
    if (LDBL_MANT_DIG >= 64 && exponent >= -MOST_POWER) {
        exponent += size * power_of_ten(-exponent) >= 1e17L;
        return (decimal){(uint64_t)llrintl(size * power_of_ten(-exponent)), exponent};
    }
    char text[2 * DECIMAL_BYTES];
    snprintf(text, sizeof text, "%.16e", size);
    const char *letter = strchr(text, 'e');
    decimal number = {(uint64_t)(text[0] - '0'), -16};
    gather(letter - 16, letter, &number.digits);
    read_exponent(letter, letter + strlen(letter), &number.exponent);
    return number;
}

static decimal drop_digit(decimal number, uint64_t rounding)
{
    return (decimal){(number.digits + rounding) / 10, number.exponent + 1};
}

static decimal fewest_digits(double size, bool single)
{
    decimal best = seventeen_digits(size);
    decimal cut = single ? (decimal){best.digits / 10000000, best.exponent + 7} : best;
    if (single)
        best = drop_digit(cut, 5); /* nine digits identify a float */
    /* Any shorter text that reads back is the 15 digits (for a float, 6) without their zeros. */
    for (int tries = single ? 4 : 2; tries > 0 && reads_back(drop_digit(cut, 5), size, single);
         tries--) {
        best = drop_digit(cut, 5);
        cut = drop_digit(cut, 0);
    }
    while (best.digits % 10 == 0)
        best = drop_digit(best, 0);
    return best;
}

char *decimal_write_real(char *at, double value, bool single)
{
    if (isnan(value))
        return append(at, "nan", 3);
    *at = '-';
    at += signbit(value) != 0;
    if (isinf(value) || value == 0)
        return value == 0 ? append(at, "0", 1) : append(at, "inf", 3);

    const decimal number = fewest_digits(fabs(value), single);
    char digits[DECIMAL_BYTES];
    const int count = (int)(decimal_write_integer(digits, number.digits, false) - digits);
    const int whole = count + (int)number.exponent; /* digits before the point */
    if (whole > -4 && whole <= 0)
        return append(append(at, "0.000", 2 - whole), digits, count);
    if (whole >= count && whole <= 16)
        return append(append(at, digits, count), "000000000000000", whole - count);
    const int before = whole > 0 && whole <= 16 ? whole : 1;
    at = append(at, digits, before);
    if (count > before)
        at = append(append(at, ".", 1), digits + before, count - before);
    if (before == whole)
        return at;
    return decimal_write_integer(append(at, "e", 1), (uint64_t)abs(whole - 1), whole < 1);
}
