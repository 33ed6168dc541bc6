/* The products that name their axes with letters. */
#include <oclinalg/einsum.h>
#include <oclinalg/products.h>

#include "base/dtype.h"
#include "engines/einsum.h"
#include "ops/operands.h"

#include <stdio.h>

/* Promotion is not associative: i8 and u8 make i16, which f16 cannot hold, though it holds each.
 * NumPy's answer comes of starting from a floating operand, if there is one. */
static ocla_dtype common_dtype(int count, const ocla_array *operands)
{
    ocla_dtype dtype = operands[0].dtype;
    for (int i = 1; i < count && dtype_is_integer(dtype); i++)
        dtype = operands[i].dtype;
    for (int i = 0; i < count; i++)
        dtype = ocla_promote(dtype, operands[i].dtype);
    return dtype;
}

static ocla_status sum_operands(call_scope *call, const char *subscripts, int count,
                                const ocla_array *operands, ocla_array *out)
{
    for (int i = 1; i < count; i++)
        TRY(call_input(call, &operands[i]));
    einsum_spec spec;
    TRY(einsum_parse(subscripts, count, operands, &spec));
    TRY(call_output(call, out, common_dtype(count, operands), einsum_shape(&spec, &spec.output)));
    return einsum(call, &spec, OCLA_REAL(1), operands, OCLA_REAL(0), out);
}

ocla_status ocla_einsum(const char *subscripts, int count, const ocla_array *operands,
                        ocla_array *out)
{
    error_begin("ocla_einsum");
    if (!subscripts || !operands)
        return FAIL(OCLA_ERROR_ARGUMENT, "the %s are NULL", subscripts ? "operands" : "subscripts");
    if (count < 1 || count > OCLA_MAX_OPERANDS)
        return FAIL(OCLA_ERROR_ARGUMENT, "there are %d operands, but there must be 1 to %d", count,
                    OCLA_MAX_OPERANDS);
    call_scope call;
    TRY(call_begin(&call, "ocla_einsum", INPUTS(&operands[0])));
    return call_end(&call, sum_operands(&call, subscripts, count, operands, out));
}

static ocla_status contract_pair(call_scope *call, ocla_scalar alpha, const ocla_array operands[2],
                                 const char *const terms[3], ocla_scalar beta, ocla_array *c)
{
    if (!terms[0] || !terms[1] || !terms[2])
        return FAIL(OCLA_ERROR_ARGUMENT, "a string of labels is NULL; a 0-d array takes \"\"");
    char subscripts[16 * OCLA_MAX_RANK];
    const int length =
        snprintf(subscripts, sizeof subscripts, "%s,%s->%s", terms[0], terms[1], terms[2]);
    if (length < 0 || (size_t)length >= sizeof subscripts)
        return FAIL(OCLA_ERROR_ARGUMENT, "the labels take more than %zu characters",
                    sizeof subscripts - 4);
    einsum_spec spec;
    TRY(einsum_parse(subscripts, 2, operands, &spec));
    const ocla_shape shape = einsum_shape(&spec, &spec.output);
    TRY(updated_output(call, c, ocla_promote(operands[0].dtype, operands[1].dtype), &shape, alpha,
                       &beta));
    return einsum(call, &spec, alpha, operands, beta, c);
}

ocla_status ocla_contract(ocla_scalar alpha, ocla_array a, const char *a_labels, ocla_array b,
                          const char *b_labels, ocla_scalar beta, ocla_array *c,
                          const char *c_labels)
{
    call_scope call;
    TRY(call_begin(&call, "ocla_contract", INPUTS(&a, &b)));
    return call_end(&call,
                    contract_pair(&call, alpha, (const ocla_array[]){a, b},
                                  (const char *const[]){a_labels, b_labels, c_labels}, beta, c));
}
