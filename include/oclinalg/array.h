/* Arrays, and moving them to and from the host.
 *
 * Every `ocla_array *out` in the API follows one rule. If it is {0}, a row-major array is
 * allocated, which the caller frees. Otherwise it must have the result's shape and dtype, and is
 * written in place through its strides. It may overlap an input, but not itself. A refused call
 * leaves it as it was. Calls enqueue their work and return, unless they say that they block. */
#ifndef OCLINALG_ARRAY_H
#define OCLINALG_ARRAY_H

#include <oclinalg/context.h>

/* Names a buffer. No generation is used twice, so a stale handle is always caught. */
typedef struct ocla_handle {
    uint64_t generation;
    uint64_t storage; /* the same for all handles to one piece of memory */
    uint32_t slot;
} ocla_handle;

/* A value: copy it freely. Element (i, j, ...) is at offset + i strides[0] + j strides[1] + ...,
 * counted in elements from the start of the buffer. */
typedef struct ocla_array {
    ocla_context *context;
    ocla_handle buffer;
    ocla_dtype dtype;
    int rank;
    ocla_status status; /* not OCLA_OK for a view that could not be made; `fault` says why */
    bool is_view;       /* it owns nothing, and must not be freed */
    bool conjugate;     /* its values are the conjugates of those stored */
    int64_t offset;
    int64_t shape[OCLA_MAX_RANK];
    union {
        int64_t strides[OCLA_MAX_RANK];
        char fault[OCLA_MAX_RANK * sizeof(int64_t)];
    };
} ocla_array;

OCLA_API ocla_shape ocla_shape_of(ocla_array a);
/* The number of elements; 0 for a bad view. */
OCLA_API int64_t ocla_size(ocla_array a);

/* An array whose values are unspecified. */
OCLA_API ocla_status ocla_empty(ocla_context *context, ocla_dtype dtype, ocla_shape shape,
                                ocla_array *out);
OCLA_API ocla_status ocla_full(ocla_context *context, ocla_dtype dtype, ocla_shape shape,
                               ocla_scalar value, ocla_array *out);

/* Copies row-major host data to the device. `host` is reusable on return. */
OCLA_API ocla_status ocla_upload(ocla_context *context, ocla_dtype dtype, ocla_shape shape,
                                 const void *host, ocla_array *out);

/* Copies any view to the host in row-major order, if it fits in `room` bytes. Blocks. */
OCLA_API ocla_status ocla_download(ocla_array a, void *host, size_t room);

/* Returns the array's buffer to the cache and zeroes *a. NULL and {0} are accepted; a view or an
 * array already freed is an error. Queued work that uses the array is unaffected. */
OCLA_API ocla_status ocla_free(ocla_array *a);

#endif
