#include "kernels/reduce.h"

#include "base/arithmetic.h"
#include "base/dtype.h"
#include "layout/strides.h"
#include "runtime/launch.h"
#include "shared/reduce_operators.h"

#include <float.h>
#include <math.h>

enum {
    /* No operator's state takes more for each lane. */
    STATE_BYTES = 32,
    /* Whole powers up to this are taken by multiplying. A higher one could underflow. */
    MOST_WHOLE_POWER = 4
};

/* The kernel's `constants`. The reals are p and 1 / p, each as the sum of two parts. */
typedef struct constants {
    int64_t count, scale_mask;
    union {
        float f32[4];
        double f64[4];
    } reals;
} constants;

/* Stores value + rest as a leading part, short enough to multiply any exponent exactly, and what
 * that leaves. */
static void set_parts(double value, double rest, bool in_double, int place, constants *given)
{
    const double grain = ldexp(1, ilogb(value) - 12), leading = trunc(value / grain) * grain;
    const double parts[] = {leading, value - leading + rest};
    for (int i = 0; i < 2; i++) {
        if (in_double)
            given->reals.f64[place + i] = parts[i];
        else
            given->reals.f32[place + i] = (float)parts[i];
    }
}

static void set_exponents(double p, bool in_double, constants *given)
{
    const int digits = in_double ? DBL_MANT_DIG : FLT_MANT_DIG;
    /* Beyond these limits the root is already 0, 1 or infinity. */
    p = copysign(fmin(fmax(fabs(p), ldexp(1, -2 * digits)), ldexp(1, 2 * digits)), p);
    set_parts(1 / p, fma(-1 / p, p, 1) / p, in_double, 2, given);
    /* With a larger p the terms could overflow from rounding alone. The root hides the change. */
    set_parts(copysign(fmin(fabs(p), ldexp(1, digits + 2)), p), 0, in_double, 0, given);
    /* With k bits of fraction in the scale, no term exceeds (1 + 2^-k)^p, or about e^8. */
    if (fabs(p) >= 1)
        given->scale_mask = -(INT64_C(1) << (digits - 1 - clamp64(ilogb(p) - 2, 0, digits - 1)));
}

/* One kernel merges the partial results of every form and input dtype. */
static ocla_status prepare(call_scope *call, const reduce_job *job, reduce_form form, bool partials,
                           device_kernel *kernel)
{
    const bool whole = fabs(job->p) <= MOST_WHOLE_POWER && job->p == trunc(job->p);
    const ocla_array *b = job->b ? job->b : job->a;
    const int partials_at_once =
        call->traits->cpu_kernels || traits_emulate(call->traits, job->working) ? 1 : 8;
    const kernel_spec spec = {"reduce.cl", "reduce",
                              partials ? traits_group_size(call->traits)
                                       : reduce_group_size(call->traits, form),
                              .defines = {{"OPERATION", job->operation},
                                          {"POWER", whole ? (int64_t)job->p : 0},
                                          {"NEGATIVE", job->p < 0},
                                          {"PARTIALS", partials},
                                          {"DTYPE", job->working},
                                          {"A_DTYPE", partials ? job->working : job->a->dtype},
                                          {"B_DTYPE", partials ? job->working : b->dtype},
                                          {"OUT_DTYPE", job->out->dtype},
                                          {"WIDTH", form.width},
                                          {"BLOCK", partials ? partials_at_once : form.block},
                                          {"CHUNK", partials ? 1 : form.chunk},
                                          {"RAGGED", form.ragged && !partials},
                                          {"ROWS", form.rows},
                                          {"STAGED", form.staged && !partials}}};
    return kernel_prepare(call, &spec, kernel);
}

ocla_status launch_reduce(call_scope *call, const reduce_job *job, reduce_loops *loops)
{
    ocla_array a = *job->a, b = job->b ? *job->b : a, out = *job->out;
    a.offset = loops->offsets[REDUCE_A];
    b.offset = loops->offsets[REDUCE_B];
    out.offset = loops->offsets[REDUCE_OUT];
    constants given = {.count = walk_size(&loops->reduced)};
    if (job->operation == REDUCE_NORM_P)
        set_exponents(job->p, dtype_is_double(job->working), &given);
    const size_t given_bytes =
        offsetof(constants, reals) + 4 * ocla_dtype_size(dtype_real(job->working));

    const reduce_form form =
        reduce_choose_form(call->traits, loops, a.dtype, b.dtype, job->working);
    device_kernel kernel;
    TRY(prepare(call, job, form, false, &kernel));
    reduce_pass pass;
    reduce_plan_elements(call->traits, kernel.group_size, form, loops, &pass);
    pass.conjugates =
        a.conjugate << REDUCE_A | b.conjugate << REDUCE_B | out.conjugate << REDUCE_OUT;
    pass.span_end[REDUCE_A] = strides_end(job->a);
    pass.span_end[REDUCE_B] = strides_end(job->b ? job->b : job->a);
    call_note_route(call, pass.splits > 1 ? "reduction in passes" : "reduction in one pass",
                    pass.splits > 1 ? "each output has work for many groups"
                                    : "one group can finish each output");

    for (;;) {
        ocla_array target = out;
        if (pass.splits > 1)
            TRY(call_temporary(call, OCLA_U8,
                               OCLA_SHAPE(pass.slot_count, pass.splits, form.width, STATE_BYTES),
                               &target));
        TRY(launch_prepared(call, &kernel, reduce_pass_groups(&pass),
                            ARGUMENTS(WRITES(&target), READS(&a), READS(&b),
                                      BYTES(&given, given_bytes), VALUE(pass))));
        if (pass.splits == 1)
            return OCLA_OK;
        a = b = target;
        TRY(prepare(call, job, form, true, &kernel));
        reduce_plan_partials(call->traits, kernel.group_size, &pass);
    }
}
