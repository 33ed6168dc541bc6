#include "runners/blas_form.h"

#include <limits.h>

static bool describe(const operand *o, bool batched, blas_operand *to)
{
    const int64_t *strides = o->strides + batched, *extents = o->shape.extents + batched;
    *to = (blas_operand){false, (int)strides[0], o->offset, batched ? o->strides[0] : 0};
    if (o->span > INT_MAX)
        return false;
    if (o->shape.rank - batched == 1)
        return strides[0] > 0;
    if (strides[1] == 1 && strides[0] >= extents[1])
        return true;
    to->transposed = true;
    to->lead = (int)strides[1];
    return strides[0] == 1 && strides[1] >= extents[0];
}

bool blas_form_of(const problem *p, blas_form *form)
{
    const work *w = &p->work;
    const int first = (int)w->sizes[0], second = w->size_count > 1 ? (int)w->sizes[1] : 1;
    const int third = w->size_count > 2 ? (int)w->sizes[2] : 1;
    *form = (blas_form){w->operation->routine,
                        w->dtype,
                        w->dtype,
                        .m = first,
                        .n = second,
                        .k = first,
                        .batch = w->batch ? (int)w->batch : 1};
    switch (form->routine) {
    case ROUTINE_NONE: return false;
    case ROUTINE_GEMM: form->k = third; break;
    case ROUTINE_GEMV:
    case ROUTINE_GELS:
        form->n = third;
        form->k = second;
        break;
    case ROUTINE_SYRK:
        form->n = first;
        form->k = second;
        break;
    case ROUTINE_NRM2:
        form->result_dtype = dtype_part(w->dtype);
        if (w->p != 2 || p->axis_count != 1 || p->kept)
            return false;
        break;
    default: break;
    }
    return !dtype_is_integer(w->dtype) && p->results <= INT_MAX &&
           describe(&p->operands[0], w->batch, &form->a) &&
           (p->operand_count < 2 || describe(&p->operands[1], w->batch, &form->b));
}
