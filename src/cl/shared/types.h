/* Headers in this folder are read by both the host and the kernels. A struct that is passed to a
 * kernel must have no padding at its end, which Mesa leaves out of its size. */
#ifndef SHARED_TYPES_H
#define SHARED_TYPES_H

#ifdef __OPENCL_VERSION__
#define uint8_t uchar
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
#else
#include <stdint.h>
#endif

#endif
