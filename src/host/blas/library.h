/* What every call into CLBlast needs: whether it can run here, its scalars, buffers and errors. */
#ifndef BLAS_LIBRARY_H
#define BLAS_LIBRARY_H

#include "runtime/context.h"
#include "runtime/launch.h"

#include <clblast_c.h>

/* Whether CLBlast can take this array: a dtype that the device and the fp64 policy let it compute
 * in, at least one element, full alignment, and positions that fit its 32-bit arithmetic. It prints
 * when it refuses, so it is never simply tried. */
bool clblast_takes(call_scope *call, const ocla_array *a);

/* The members are named after the routines' prefixes. */
typedef union clblast_scalar {
    float S;
    double D;
    cl_float2 C;
    cl_double2 Z;
} clblast_scalar;

/* A factor for what is stored in `written`, and so conjugated if that view is. */
clblast_scalar clblast_factor(ocla_scalar value, const ocla_array *written);

/* ROUTINE(prefix), for the prefix of a dtype that CLBlast takes. */
#define BY_PREFIX(dtype, ROUTINE)       \
    ((dtype) == OCLA_F32   ? ROUTINE(S) \
     : (dtype) == OCLA_F64 ? ROUTINE(D) \
     : (dtype) == OCLA_C64 ? ROUTINE(C) \
                           : ROUTINE(Z))

/* A matrix or vector as CLBlast takes it. Matrices are column-major. */
typedef struct clblast_operand {
    const ocla_array *array;
    size_t offset;
    size_t step; /* the leading dimension, or the increment */
    size_t batch_stride;
    CLBlastTranspose transpose;
} clblast_operand;

#define OPERAND(memory, x) (memory), (x).offset, (x).step

/* launch_foreign. A tuning may still ask more of the device than its limits suggested: CLBlast then
 * refuses before it writes the output. That is OCLA_ERROR_UNSUPPORTED, and it is not asked again.
 */
ocla_status clblast_launch(call_scope *call, const kernel_argument *arrays, foreign_work *work,
                           void *user);
ocla_status clblast_status(CLBlastStatusCode code, const char *routine);

#endif
