/* Combining one value from each work-item of a group, in a fixed order. */
#ifndef COMMON_GROUP_CL
#define COMMON_GROUP_CL

#include "common/kernel.cl"

/* Replaces `value` by the combination of the values in its team: `width` neighbouring work-items,
 * a power of two that divides GROUP_SIZE. `scratch` is a local array of GROUP_SIZE values, free
 * again afterwards. The whole group must arrive, with the same width. */
#define TEAM_REDUCE(value, combine, scratch, width)                              \
    do {                                                                         \
        const int me_ = local_index(), place_ = me_ & ((width)-1);               \
        (scratch)[me_] = (value);                                                \
        barrier(CLK_LOCAL_MEM_FENCE);                                            \
        for (int gap_ = (width) / 2; gap_ > 0; gap_ /= 2) {                      \
            if (place_ < gap_)                                                   \
                (scratch)[me_] = combine((scratch)[me_], (scratch)[me_ + gap_]); \
            barrier(CLK_LOCAL_MEM_FENCE);                                        \
        }                                                                        \
        (value) = (scratch)[me_ - place_];                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                            \
    } while (0)

#define GROUP_REDUCE(value, combine, scratch) TEAM_REDUCE(value, combine, scratch, GROUP_SIZE)

#endif
