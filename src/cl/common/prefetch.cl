/* Asks a CPU for memory that will soon be read. OpenCL's own prefetch does nothing on PoCL. */
#ifndef COMMON_PREFETCH_CL
#define COMMON_PREFETCH_CL

#include "common/kernel.cl"

#define LINE_BYTES 64

INLINE void prefetch_row(global const void *base, long at, int length, const int element_bytes)
{
#if CPU_KERNELS && (defined(__x86_64__) || defined(__aarch64__))
    for (int i = 0; i < length * element_bytes; i += LINE_BYTES)
        __builtin_prefetch((const void *)((size_t)base + at * element_bytes + i));
#endif
}

#endif
