/* The program that ci/threads runs under TSan. */
#include "pool/stress.h"

#include <stdio.h>

int main(void)
{
    const bool right =
        stress_first_calls() && stress_contexts(true) && stress_contexts(false) && stress_pool();
    puts(right ? "every result is right" : "a result is wrong");
    return !right;
}
