/* Dense linear algebra on any OpenCL device. This header includes the whole API except
 * <oclinalg/opencl.h>. */
#ifndef OCLINALG_OCLINALG_H
#define OCLINALG_OCLINALG_H

#include <oclinalg/accumulator.h>
#include <oclinalg/array.h>
#include <oclinalg/blas.h>
#include <oclinalg/capabilities.h>
#include <oclinalg/context.h>
#include <oclinalg/core.h>
#include <oclinalg/device.h>
#include <oclinalg/einsum.h>
#include <oclinalg/elementwise.h>
#include <oclinalg/lstsq.h>
#include <oclinalg/memory.h>
#include <oclinalg/pool.h>
#include <oclinalg/products.h>
#include <oclinalg/qr.h>
#include <oclinalg/reductions.h>
#include <oclinalg/sparse.h>
#include <oclinalg/statistics.h>
#include <oclinalg/streaming.h>
#include <oclinalg/tune.h>
#include <oclinalg/views.h>

#endif
