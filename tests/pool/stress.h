/* Work for many threads. Each returns whether every result was right. Criterion cannot start under
 * TSan, so these use nothing of it, and tsan/main.c runs them too. */
#ifndef TESTS_STRESS_H
#define TESTS_STRESS_H

#include <stdbool.h>

/* Eight threads run every workload, in one context or in one each. */
bool stress_contexts(bool shared);
/* Two devices make their first call to CLBlast at once, and then in turn. */
bool stress_first_calls(void);
/* The members of a pool make staged transfers, and open and close contexts that use CLBlast. */
bool stress_pool(void);

#endif
