#include "support/support.h"

Test(transfer, every_dtype_round_trips_through_any_layout)
{
    for (ocla_dtype dtype = OCLA_F16; dtype <= OCLA_U64; dtype++) {
        const ocla_shape shape = OCLA_SHAPE(3, 5, 7);
        const ocla_array a = test_random(dtype, shape);
        const size_t bytes = (size_t)ocla_size(a) * ocla_dtype_size(dtype);
        void *host = test_allocate(1, bytes);
        ocla_array target = test_scatter(test_iota(dtype, shape));
        REQUIRE_OK(ocla_download(test_scatter(a), host, bytes));
        REQUIRE_OK(ocla_upload(test_context(), dtype, shape, host, &target));
        require_values(target, shape, test_values(a), __LINE__);
        require_guards(target);
    }
}

Test(transfer, a_download_checks_its_room)
{
    double host[3] = {7, 7, 7};
    REQUIRE_ERROR(ocla_download(test_iota(OCLA_F64, OCLA_SHAPE(4)), host, sizeof host),
                  OCLA_ERROR_ARGUMENT, "takes 32 bytes, but there is room for 24");
    cr_assert_eq(host[0], 7);
}
