/* Tries the fp64 that a device claims. It is never built for a device that claims none. */
#include "common/f64.cl"

KERNEL probe(global f64 *values)
{
    const f64 x = values[0], y = values[1], z = values[2];
    values[0] = f64_fma(x, y, z);
    values[1] = f64_div(x, y);
    values[2] = f64_sqrt(y);
}
