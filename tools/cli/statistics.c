#include "cli/statistics.h"

#include "cli/command.h"

#include <inttypes.h>

static double mebibytes(uint64_t bytes)
{
    return (double)bytes / (1 << 20);
}

static void print_times(const ocla_statistics *all)
{
    fprintf(stderr, "%-24s %8s %12s\n", "operation", "calls", "device ms");
    for (const ocla_operation_statistics *each = all->operations;
         each < all->operations + all->operation_count; each++)
        fprintf(stderr, "  %-22s %8" PRIu64 " %12.3f\n", each->name, each->calls,
                1000 * each->seconds);
    fputs("phase\n", stderr);
    for (int phase = 0; phase < OCLA_PHASE_COUNT; phase++)
        if (all->phase_seconds[phase] > 0)
            fprintf(stderr, "  %-31s %12.3f\n", ocla_phase_name((ocla_phase)phase),
                    1000 * all->phase_seconds[phase]);
    fputs("route\n", stderr);
    for (const ocla_route_taken *each = all->routes.taken;
         each < all->routes.taken + all->routes.count; each++)
        fprintf(stderr, "  %s, %" PRIu64 " x: %s (%s)\n", each->operation, each->count, each->route,
                each->reason);
}

ocla_status print_statistics(ocla_context *context)
{
    ocla_statistics all;
    ocla_device_info device;
    TRY(ocla_get_statistics(context, &all));
    TRY(ocla_context_device(context, &device));
    const ocla_counters *count = &all.counters;
    fprintf(stderr, "device     %s\n", device.name);
    print_times(&all);
    fprintf(stderr,
            "launches   %" PRIu64 " of our kernels, %" PRIu64 " CLBlast calls, %" PRIu64
            " copies\n",
            count->launches, count->clblast_calls, count->copies);
    fprintf(stderr, "kernels    %" PRIu64 " compiled, %" PRIu64 " from the disk cache\n",
            count->compilations, count->disk_cache_hits);
    fprintf(stderr,
            "buffers    %" PRIu64 " created, %" PRIu64 " reused, %" PRIu64 " evicted, %" PRIu64
            " restored\n",
            count->buffers_created, count->buffer_cache_hits, count->evictions,
            count->restorations);
    fprintf(stderr, "transfers  %.3f MiB up, %.3f MiB down\n", mebibytes(count->bytes_uploaded),
            mebibytes(count->bytes_downloaded));
    fprintf(stderr, "memory     %.3f MiB at the peak, of a budget of %.3f MiB\n",
            mebibytes(all.memory.peak), mebibytes(all.memory.budget));
    return OCLA_OK;
}
