/* Random einsums on random views, against a naive loop. */
#include "support/products.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum { MOST_OPERANDS = 6, LETTER_COUNT = 7, TEXT_BYTES = 128 };

typedef struct drawing {
    ocla_dtype dtype;
    int least_operands, most_operands;
    int64_t most_extent, most_work;
} drawing;

typedef struct random_einsum {
    int count;
    char subscripts[TEXT_BYTES];
    ocla_array operands[MOST_OPERANDS];
} random_einsum;

static void draw_extents(const drawing *d, int64_t *extents)
{
    int64_t room = d->most_work;
    for (int i = 0; i < LETTER_COUNT; i++) {
        extents[i] =
            random_between(0, 60) == 0 ? 0 : random_between(1, min64(d->most_extent, room));
        room /= max64(extents[i], 1);
    }
}

/* Each letter has its full extent, or extent 1, or its full extent by a stride of 0. */
static ocla_array draw_operand(ocla_dtype dtype, const char *term, const int64_t *extents)
{
    int64_t ways[LETTER_COUNT];
    for (int i = 0; i < LETTER_COUNT; i++)
        ways[i] = random_between(0, 11);
    ocla_shape stored = {.rank = (int)strlen(term)}, shown = stored;
    for (int axis = 0; axis < stored.rank; axis++) {
        const int letter = term[axis] - 'a';
        stored.extents[axis] = ways[letter] < 2 ? 1 : extents[letter];
        shown.extents[axis] = ways[letter] == 0 ? 1 : extents[letter];
    }
    const ocla_array a = test_random(dtype, stored);
    return ocla_broadcast(random_between(0, 3) ? test_scatter(a) : a, shown);
}

static random_einsum draw_einsum(const drawing *d)
{
    int64_t extents[LETTER_COUNT];
    draw_extents(d, extents);
    random_einsum r = {.count = (int)random_between(d->least_operands, d->most_operands)};
    const int64_t letters = random_between(3, LETTER_COUNT);
    char *end = r.subscripts;
    for (int i = 0; i < r.count; i++) {
        const char *term = end;
        int64_t size = 1;
        for (int64_t rank = random_between(0, 5); rank > 0; rank--) {
            const char letter = (char)('a' + random_between(0, letters - 1));
            if ((!strchr(term, letter) || random_between(0, 5) == 0) &&
                (size *= extents[letter - 'a']) <= d->most_work)
                *end++ = letter;
        }
        r.operands[i] = draw_operand(d->dtype, term, extents);
        *end++ = i + 1 < r.count ? ',' : '-';
    }
    *end++ = '>';
    char *output = end;
    for (int i = 0; i < LETTER_COUNT; i++) {
        if (!strchr(r.subscripts, 'a' + i) || random_between(0, 2) == 0)
            continue;
        char *place = output + random_between(0, end - output);
        *end++ = *place;
        *place = (char)('a' + i);
    }
    return r;
}

static void check_einsum(const drawing *d, int round)
{
    const random_einsum r = draw_einsum(d);
    char what[2 * TEXT_BYTES];
    snprintf(what, sizeof what, "round %d, %s", round, r.subscripts);
    const expectation e = expect_sum(d->dtype, r.subscripts, r.count, r.operands);
    const bool supplied = random_between(0, 2) != 0;
    ocla_array out = supplied ? test_scatter(test_random(d->dtype, e.shape)) : (ocla_array){0};
    if (r.count == 2 && supplied) {
        char a[TEXT_BYTES] = "", b[TEXT_BYTES] = "";
        memcpy(a, r.subscripts, (size_t)r.operands[0].rank);
        memcpy(b, r.subscripts + r.operands[0].rank + 1, (size_t)r.operands[1].rank);
        const ocla_scalar alpha = OCLA_REAL((double)random_between(-2, 5)),
                          beta = OCLA_REAL((double)random_between(-1, 2));
        const expectation updated = expect_update(alpha, e, beta, out);
        REQUIRE_OK(ocla_contract(alpha, r.operands[0], a, r.operands[1], b, beta, &out,
                                 strchr(r.subscripts, '>') + 1));
        require_expected(out, updated, what);
    }
    REQUIRE_OK(ocla_einsum(r.subscripts, r.count, r.operands, &out));
    require_expected(out, e, what);
    if (supplied)
        require_guards(out);
}

static void check_einsums(drawing d, int rounds)
{
    if (test_is_small()) {
        d.most_work = min64(d.most_work, 2000);
        rounds /= 10;
    }
    for (int round = 0; round < rounds; round++)
        check_einsum(&d, round);
}

Test(random, small_einsums_of_up_to_six_operands)
{
    check_einsums((drawing){OCLA_F32, 1, MOST_OPERANDS, 4, 1 << 14}, 400);
}

Test(random, pairs_that_span_several_tiles)
{
    test_use_route(ON_OWN);
    check_einsums((drawing){OCLA_F32, 2, 2, 70, 1 << 18}, 200);
}

Test(random, pairs_on_clblasts_route)
{
    test_use_route(ON_CLBLAST);
    check_einsums((drawing){OCLA_F32, 2, 2, 9, 1 << 14}, 400);
}

Test(random, complex_einsums)
{
    test_use_route(ON_OWN);
    check_einsums((drawing){OCLA_C64, 1, 3, 12, 1 << 14}, 60);
}

Test(random, integers_wrap_exactly)
{
    check_einsums((drawing){OCLA_I16, 1, 3, 12, 1 << 14}, 60);
}

Test(random, a_chain_of_the_most_operands)
{
    ocla_array operands[OCLA_MAX_OPERANDS], out = {0};
    char subscripts[4 * OCLA_MAX_OPERANDS], *end = subscripts;
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const ocla_array shear = TEST_ARRAY(OCLA_F32, OCLA_SHAPE(2, 2), 1, 1, 0, 1),
                     two = TEST_ARRAY(OCLA_F32, OCLA_SHAPE_0D, 2);
    for (int i = 0; i < OCLA_MAX_OPERANDS; i++) {
        operands[i] = i < 51 ? shear : two;
        end += snprintf(end, 4, "%.*s,", operands[i].rank, letters + min64(i, 50));
    }
    end[-1] = '\0';
    REQUIRE_OK(ocla_einsum(subscripts, OCLA_MAX_OPERANDS, operands, &out));
    REQUIRE_VALUES(out, OCLA_SHAPE(2, 2), 8192, 51 * 8192, 0, 8192);
}
