/* Attention weights, softmax(Q K' / sqrt(depth)), for every head of every sequence at once. The
 * queries and keys are permuted views of one packed array, and are never rearranged. */
#include "check.h"

#include <math.h>

enum { BATCH = 2, TOKENS = 12, HEADS = 3, DEPTH = 16 };
enum { QUERY, KEY, PARTS };

static float packed[BATCH][TOKENS][PARTS][HEADS][DEPTH]; /* as a projection leaves them */
static float weights[BATCH][HEADS][TOKENS][TOKENS];

static void compute_weights(ocla_context *context)
{
    ocla_array all = {0}, scores = {0}, per_row = {0};
    check(ocla_upload(context, OCLA_F32, OCLA_SHAPE(BATCH, TOKENS, PARTS, HEADS, DEPTH), packed,
                      &all));
    /* (batch, head, token, depth) and (batch, head, depth, token) */
    const ocla_array queries = ocla_permute(ocla_select(all, 2, QUERY), OCLA_AXES(0, 2, 1, 3));
    const ocla_array keys = ocla_permute(ocla_select(all, 2, KEY), OCLA_AXES(0, 2, 3, 1));
    check(ocla_matmul(queries, keys, &scores));
    check(ocla_scal(OCLA_REAL(1 / sqrt(DEPTH)), scores));

    /* The softmax works in place, and the kept axis broadcasts along each row. */
    check(ocla_max(scores, OCLA_KEEP_AXES(-1), &per_row));
    check(ocla_subtract(scores, per_row, &scores));
    check(ocla_exp(scores, &scores));
    check(ocla_sum(scores, OCLA_KEEP_AXES(-1), &per_row));
    check(ocla_divide(scores, per_row, &scores));
    check(ocla_download(scores, weights, sizeof weights));
}

static bool row_is_right(int sequence, int head, int token)
{
    double row[TOKENS], total = 0;
    for (int other = 0; other < TOKENS; other++) {
        double score = 0;
        for (int k = 0; k < DEPTH; k++)
            score += (double)packed[sequence][token][QUERY][head][k] *
                     packed[sequence][other][KEY][head][k];
        row[other] = exp(score / sqrt(DEPTH));
        total += row[other];
    }
    bool right = true;
    for (int other = 0; other < TOKENS; other++)
        right = right && fabs(weights[sequence][head][token][other] - row[other] / total) < 1e-6;
    return right;
}

int main(void)
{
    float *value = (float *)packed;
    for (int i = 0; i < BATCH * TOKENS * PARTS * HEADS * DEPTH; i++)
        value[i] = (float)sin((double)i * i);

    ocla_context *context = NULL;
    check(ocla_open(NULL, &context));
    compute_weights(context);
    ocla_close(context);

    int right = 0;
    for (int row = 0; row < BATCH * HEADS * TOKENS; row++)
        right += row_is_right(row / TOKENS / HEADS, row / TOKENS % HEADS, row % TOKENS);
    printf("%d of %d rows of weights match the host's\n", right, BATCH * HEADS * TOKENS);
    return right == BATCH * HEADS * TOKENS ? EXIT_SUCCESS : EXIT_FAILURE;
}
