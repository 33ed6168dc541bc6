#include "pool/stress.h"
#include "support/support.h"

#include <stdlib.h>

static void ask_for_devices(void)
{
    if (test_is_small())
        cr_skip_test("the simulator is not for threads");
    setenv("POCL_DEVICES", "pthread pthread", 0);
}

TestSuite(threads, .init = ask_for_devices);

Test(threads, eight_share_a_context)
{
    cr_assert(stress_contexts(true));
}

Test(threads, eight_have_a_context_each)
{
    cr_assert(stress_contexts(false));
}

Test(threads, two_devices_make_their_first_call_at_once_and_then_in_turn)
{
    cr_assert(stress_first_calls());
}

Test(threads, a_pool_stages_transfers_while_contexts_come_and_go)
{
    cr_assert(stress_pool());
}
