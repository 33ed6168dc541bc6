/* Einsum's grammar and order of contraction, which need no device. */
#include "support/support.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "layout/shape.h"
#include "plan/einsum.h"

#include <math.h>
#include <string.h>

/* `shapes` has a digit for each extent, and commas between the operands. */
static ocla_status parse(const char *subscripts, const char *shapes, einsum_spec *spec)
{
    ocla_array *operands = test_allocate(OCLA_MAX_OPERANDS, sizeof *operands), *a = operands;
    for (; *shapes; shapes++) {
        if (*shapes == ',')
            a++;
        else
            a->shape[a->rank++] = *shapes - '0';
    }
    error_begin("ocla_einsum");
    return einsum_parse(subscripts, (int)(a - operands) + 1, operands, spec);
}

/* The expected shapes are NumPy's. */
Test(subscripts, give_numpys_shapes)
{
    static const char *const cases[][3] = {{"ij,jk->ik", "23,34", "(2, 4)"},
                                           {"ij,jk", "23,34", "(2, 4)"},
                                           {"ji", "23", "(3, 2)"},
                                           {"aB", "23", "(3, 2)"},
                                           {"ii", "33", "()"},
                                           {"ii->i", "33", "(3,)"},
                                           {"iij,j", "223,3", "()"},
                                           {"", "", "()"},
                                           {",->", ",", "()"},
                                           {",i", ",5", "(5,)"},
                                           {" i j , j k -> k i ", "23,34", "(4, 2)"},
                                           {"...", "23", "(2, 3)"},
                                           {"i...", "234", "(3, 4, 2)"},
                                           {"i...j->j...i", "2345", "(5, 3, 4, 2)"},
                                           {"i...i", "343", "(4,)"},
                                           {"...ij,...jk", "5123,634", "(5, 6, 2, 4)"},
                                           {"ij...->ji", "23", "(3, 2)"},
                                           {"ij->...ji", "23", "(3, 2)"},
                                           {"ij,ij->ij", "13,21", "(2, 3)"},
                                           {"i,i->i", "1,0", "(0,)"},
                                           {"i,i", "1,7", "()"},
                                           {"k...,jk", "345,23", "(4, 5, 2)"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        einsum_spec spec;
        REQUIRE_OK(parse(cases[i][0], cases[i][1], &spec));
        const ocla_shape shape = einsum_shape(&spec, &spec.output);
        const shape_text text = shape_format(shape.rank, shape.extents);
        cr_expect_str_eq(text.text, cases[i][2], "%s gave %s", cases[i][0], text.text);
    }
}

Test(subscripts, faults_are_pointed_at)
{
    static const char *const cases[][3] = {
        {"ij,j$->i", "23,34",
         "at character 5 (\"$->i\") of \"ij,j$->i\": expected an ASCII letter"},
        {"i..j", "23", "character 2 "},
        {"i....j", "23", "character 5 "},
        {"ij- >i", "23", "character 3 "},
        {"i\tj", "23", "character 2 "},
        {"i\xc3\xa9", "23", "character 2 "},
        {"...i...", "23", "character 5 (\"...\") of \"...i...\": a term has a second"},
        {"ij->i->j", "23", "character 6 "},
        {"ij->i,j", "23", "only one term may follow"},
        {"ij->ik", "23", "character 6 (\"k\") of \"ij->ik\": no operand has the letter k"},
        {"ij->iji", "23", "character 7 (\"i\") of \"ij->iji\": the output has i twice"},
        {"ij,jk", "23", "more terms than the 1 operand"},
        {"ij", "23,34", "at the end of \"ij\": there are fewer terms than the 2"},
        {"ij,j", "23,34",
         "character 4 (\"j\") of \"ij,j\": the term has 1 letter, but operand 1 has shape (3, 4)"},
        {"ijk...", "23", "the term has 3 letters"},
        {"...j->j", "23", "the output needs a \"...\""},
        {"ii", "13", "has no diagonal: 1 (axis 0) != 3 (axis 1)"},
        {"ij,kj", "23,54",
         "character 5 (\"j\") of \"ij,kj\": axis 1 of operand 1, of shape (5, 4), does not match "
         "operand 0, of shape (2, 3): 4 != 3"},
        {"...,...", "2,0", "0 != 2"},
        {"abcdefghijklmnopqrstuvwxyzABCDEFG", "", "more than 32 letters"},
        {"...,abcdefghijklmnopq", "11111111111111111,11111111111111111", "would have 34 axes"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        einsum_spec spec;
        cr_expect(parse(cases[i][0], cases[i][1], &spec) != OCLA_OK &&
                      strstr(ocla_last_error(), cases[i][2]),
                  "%s gave \"%s\"", cases[i][0], ocla_last_error());
    }
}

typedef struct network {
    einsum_spec spec;
    label_set held[OCLA_MAX_OPERANDS];
} network;

/* Matrices of shapes (sizes[0], sizes[1]), (sizes[1], sizes[2]) and so on. */
static network matrix_chain(int count, const int64_t *sizes)
{
    network n = {.spec = {.count = count, .output = {2, {0, (uint8_t)count}}}};
    for (int i = 0; i < count; i++) {
        set_add(&n.held[i], i);
        set_add(&n.held[i], i + 1);
    }
    memcpy(n.spec.extents, sizes, (size_t)(count + 1) * sizeof *sizes);
    return n;
}

/* Replays the steps, checking that each keeps just the labels that are still needed, and returns
 * the multiplications that they take. */
static double replay(const network *n, const einsum_order *order)
{
    uint64_t places[OCLA_MAX_OPERANDS] = {0}, taken = 0;
    for (int i = 0; i < n->spec.count; i++)
        places[i] = order->kept[i].words[0];
    double work = 0;
    for (const einsum_step *step = order->steps; step < order->steps + n->spec.count - 1; step++) {
        cr_assert(step->left != step->right && !(taken >> step->left & 1) &&
                  !(taken >> step->right & 1));
        const uint64_t joined = places[step->left] | places[step->right];
        uint64_t needed = 1 | UINT64_C(1) << n->spec.count;
        places[step->left] = places[step->right] = 0;
        for (int i = 0; i < n->spec.count; i++)
            needed |= places[i];
        cr_assert_eq(step->kept.words[0], joined & needed);
        places[step->left] = joined & needed;
        taken |= UINT64_C(1) << step->right;
        double product = 1;
        for (int label = 0; label < 64; label++)
            product *= joined >> label & 1 ? (double)n->spec.extents[label] : 1;
        work += product;
    }
    return work;
}

/* The textbook dynamic program over the intervals of a chain. */
static double least_chain_work(int count, const int64_t *sizes)
{
    double least[OCLA_MAX_OPERANDS][OCLA_MAX_OPERANDS] = {{0}};
    for (int length = 2; length <= count; length++) {
        for (int first = 0, end = length; end <= count; first++, end++) {
            least[first][end] = INFINITY;
            for (int split = first + 1; split < end; split++)
                least[first][end] =
                    fmin(least[first][end], least[first][split] + least[split][end] +
                                                (double)(sizes[first] * sizes[split] * sizes[end]));
        }
    }
    return least[0][count];
}

/* Extents this large make the cost of memory traffic a small part. */
Test(subscripts, a_chain_of_up_to_ten_matrices_takes_the_least_work)
{
    for (int round = 0; round < 200; round++) {
        const int count = (int)random_between(2, 10);
        int64_t sizes[11];
        for (int i = 0; i <= count; i++)
            sizes[i] = random_between(1, 30) << random_between(12, 16);
        const network n = matrix_chain(count, sizes);
        einsum_order order;
        einsum_choose_order(&n.spec, n.held, &order);
        cr_assert_leq(replay(&n, &order), 1.01 * least_chain_work(count, sizes));
    }
}

Test(subscripts, a_long_chain_that_ends_in_a_vector_multiplies_no_two_matrices)
{
    int64_t sizes[41];
    for (int i = 0; i <= 40; i++)
        sizes[i] = i < 40 ? 1000 : 2;
    const network n = matrix_chain(40, sizes);
    einsum_order order;
    einsum_choose_order(&n.spec, n.held, &order);
    cr_assert_leq(replay(&n, &order), 1.01 * least_chain_work(40, sizes));
}
