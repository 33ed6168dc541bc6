/* What every kernel starts from. runtime/programs.c defines GROUP_SIZE, CPU_KERNELS, VECTOR_BYTES,
 * USES_F64 (some dtype of the kernel is f64 or c128), SOFT_F64, and LLVMPIPE on that device. */
#ifndef COMMON_KERNEL_CL
#define COMMON_KERNEL_CL

/* Conditions on defines are how kernels specialise. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#endif

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)

/* A loop to `count`, which is at most the constant `most`. A GPU unrolls it, to keep what it
 * indexes in registers. */
/* clang-format off */
#if CPU_KERNELS
#define FOR_BELOW(i, count, most) for (int i = 0; i < (count); i++)
#else
#define FOR_BELOW(i, count, most) UNROLL for (int i = 0; i < (most); i++) if (i < (count))
#endif
/* clang-format on */

/* The values of ocla_dtype. */
#define F16 1
#define F32 2
#define F64 3
#define C64 4
#define C128 5
#define I8 6
#define I16 7
#define I32 8
#define I64 9
#define U8 10
#define U16 11
#define U32 12
#define U64 13

/* A large launch is enqueued in several runs, told apart by their global offsets. So kernels use
 * these, and never get_group_id, get_num_groups or get_global_size. */
INLINE long item_index(void)
{
    return (long)get_global_id(0);
}

INLINE long group_index(void)
{
    return (long)(get_group_id(0) + get_global_offset(0) / GROUP_SIZE);
}

INLINE int local_index(void)
{
    return GROUP_SIZE == 1 ? 0 : (int)get_local_id(0);
}

#endif
