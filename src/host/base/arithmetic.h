/* Small integer helpers, and arithmetic that reports overflow. */
#ifndef BASE_ARITHMETIC_H
#define BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp64(int64_t value, int64_t least, int64_t most)
{
    return min64(max64(value, least), most);
}

/* For values above INT64_MIN. */
static inline int64_t abs64(int64_t value)
{
    return value < 0 ? -value : value;
}

/* For a >= 0 and b > 0, like round_up. */
static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t a, int64_t b)
{
    return divide_up(a, b) * b;
}

/* The least power of two that is at least `value`, which is at most 2^62. */
static inline int64_t power_of_two_above(int64_t value)
{
    int64_t power = 1;
    while (power < value)
        power *= 2;
    return power;
}

/* The greatest power of two that is at most `value`, which is at least 1. */
static inline int64_t power_of_two_below(int64_t value)
{
    int64_t power = 1;
    while (power <= value / 2)
        power *= 2;
    return power;
}

/* Each returns false, and leaves *result alone, unless the result's magnitude fits. */
static inline bool checked_multiply(int64_t a, int64_t b, int64_t *result)
{
    const bool small = a >= -INT32_MAX && a <= INT32_MAX && b >= -INT32_MAX && b <= INT32_MAX;
    if (!small && (a == INT64_MIN || b == INT64_MIN || (b != 0 && abs64(a) > INT64_MAX / abs64(b))))
        return false;
    *result = a * b;
    return true;
}

static inline bool checked_add(int64_t a, int64_t b, int64_t *result)
{
    if (b > 0 ? a > INT64_MAX - b : a < -INT64_MAX - b)
        return false;
    *result = a + b;
    return true;
}

#endif
