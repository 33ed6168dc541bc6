/* Statuses, messages, dtypes, shapes and scalars. */
#ifndef OCLINALG_CORE_H
#define OCLINALG_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OCLA_VERSION "0.1.0"
#define OCLA_MAX_RANK 32

#ifdef __cplusplus
#define OCLA_LINKAGE extern "C"
#else
#define OCLA_LINKAGE extern
#endif
#ifdef __GNUC__
#define OCLA_API OCLA_LINKAGE __attribute__((visibility("default")))
#else
#define OCLA_API OCLA_LINKAGE
#endif

typedef enum ocla_status {
    OCLA_OK = 0,
    OCLA_ERROR_ARGUMENT,    /* a value that the call does not accept */
    OCLA_ERROR_SHAPE,       /* shapes or axes that do not fit together */
    OCLA_ERROR_DTYPE,       /* a dtype that the call does not accept */
    OCLA_ERROR_HANDLE,      /* a freed, foreign or never made array or context */
    OCLA_ERROR_NO_DEVICE,   /* no OpenCL device, or none that matches */
    OCLA_ERROR_UNSUPPORTED, /* the device lacks what was required: callers may skip */
    OCLA_ERROR_MEMORY,      /* host memory, device memory or the budget ran out */
    OCLA_ERROR_DEVICE,      /* the driver or CLBlast failed */
    OCLA_ERROR_NOT_FINITE,  /* NaN or Inf in the input of a solve */
    OCLA_ERROR_RANK,        /* a singular or rank-deficient matrix where that is refused */
    OCLA_ERROR_CANCELLED,   /* a callback asked to stop */
    OCLA_ERROR_FILE         /* a file could not be read or written */
} ocla_status;

/* Why this thread's latest status-returning call failed, or "" if it succeeded. The text lasts
 * until the thread's next such call. */
OCLA_API const char *ocla_last_error(void);

/* f16 is IEEE binary16. A complex element is its real part followed by its imaginary part. */
typedef enum ocla_dtype {
    OCLA_F16 = 1,
    OCLA_F32,
    OCLA_F64,
    OCLA_C64,
    OCLA_C128,
    OCLA_I8,
    OCLA_I16,
    OCLA_I32,
    OCLA_I64,
    OCLA_U8,
    OCLA_U16,
    OCLA_U32,
    OCLA_U64
} ocla_dtype;

/* Bytes in one element; 0 for a value that is no dtype. */
OCLA_API size_t ocla_dtype_size(ocla_dtype dtype);
/* "f32", "c128", "u8" and so on; "invalid" for a value that is no dtype. */
OCLA_API const char *ocla_dtype_name(ocla_dtype dtype);
/* The dtype in which NumPy combines arrays of dtypes a and b; 0 if either is no dtype. */
OCLA_API ocla_dtype ocla_promote(ocla_dtype a, ocla_dtype b);

/* Made by OCLA_SHAPE(2, 3), or OCLA_SHAPE_0D for a single value. */
typedef struct ocla_shape {
    int rank;
    int64_t extents[OCLA_MAX_RANK];
} ocla_shape;

/* A list of axes; negative ones count from the end. OCLA_AXES(0, -1) gives a pointer to one,
 * for use as an argument. */
typedef struct ocla_axes {
    int count;
    int axes[OCLA_MAX_RANK];
    bool keep; /* reductions only: leave each reduced axis in the result, with extent 1 */
} ocla_axes;

/* A factor or fill value, made by OCLA_REAL(x) or OCLA_COMPLEX(x, y). A call on real data refuses
 * an imaginary part, and one on integers refuses a fraction, or a fill value out of range. */
typedef struct ocla_scalar {
    double real, imag;
} ocla_scalar;

#ifdef __cplusplus
namespace ocla_detail
{
template <typename... T> ocla_shape shape(T... extents)
{
    return {static_cast<int>(sizeof...(T)), {static_cast<int64_t>(extents)...}};
}
template <typename... T> ocla_axes axes(bool keep, T... list)
{
    return {static_cast<int>(sizeof...(T)), {static_cast<int>(list)...}, keep};
}
inline const ocla_axes *address(const ocla_axes &list)
{
    return &list;
}
} // namespace ocla_detail
#define OCLA_SHAPE(...) ocla_detail::shape(__VA_ARGS__)
#define OCLA_SHAPE_0D ocla_detail::shape()
#define OCLA_AXES_WITH(keep, ...) ocla_detail::address(ocla_detail::axes(keep, __VA_ARGS__))
#define OCLA_COMPLEX(x, y) (ocla_scalar{static_cast<double>(x), static_cast<double>(y)})
#else
#define OCLA_COUNT(...) ((int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))
#define OCLA_SHAPE(...) ((ocla_shape){OCLA_COUNT(__VA_ARGS__), {__VA_ARGS__}})
#define OCLA_SHAPE_0D ((ocla_shape){0, {0}})
#define OCLA_AXES_WITH(keep, ...) (&(const ocla_axes){OCLA_COUNT(__VA_ARGS__), {__VA_ARGS__}, keep})
#define OCLA_COMPLEX(x, y) ((ocla_scalar){(x), (y)})
#endif
#define OCLA_AXES(...) OCLA_AXES_WITH(false, __VA_ARGS__)
#define OCLA_KEEP_AXES(...) OCLA_AXES_WITH(true, __VA_ARGS__)
#define OCLA_REAL(x) OCLA_COMPLEX(x, 0)

#endif
