/* The library prints nothing, though a driver's compiler would. */
#include "runtime/context.h"
#include "support/support.h"

#include <criterion/redirect.h>
#include <stdlib.h>

Test(silence, a_compiler_warning_is_not_printed)
{
    setenv("OCLA_CACHE_SIZE", "0", 1);
    setenv("POCL_KERNEL_CACHE", "0", 1);
    unsetenv("OCLA_KERNEL_LOG");
    ocla_context *context = test_context();
    const kernel_spec spec = {"scaling.cl", "find_exponents", 1,
                              .defines = {{"DTYPE", OCLA_F32}, {"TWICE", 1}, {"TWICE", 2}}};
    call_scope call;
    device_kernel kernel;
    cr_redirect_stderr();
    REQUIRE_OK(call_begin_in(&call, "test", context));
    REQUIRE_OK(call_end(&call, kernel_prepare(&call, &spec, &kernel)));
    cr_assert_stderr_eq_str("");
}
