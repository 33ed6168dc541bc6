/* The benchmark's own parts, with no device: a figure means nothing unless its check can fail. */
#include "variants.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static case_list sweep(int count, const char *match, double cap)
{
    regex_t pattern;
    case_list list = {0};
    cr_assert_eq(regcomp(&pattern, match, REG_EXTENDED | REG_NOSUB), 0);
    variants_seed(1);
    variants_add_sweep(&list, count, &pattern, cap);
    regfree(&pattern);
    return list;
}

static result honest;

/* Every value is too large by one part in 64. */
static fault read_spoilt(int64_t first, int64_t count, void *to)
{
    TRY(honest.read(first, count, to));
    for (int64_t i = 0; i < count << dtype_is_complex(honest.dtype); i++)
        if (dtype_part(honest.dtype) == OCLA_F32)
            ((float *)to)[i] *= 1 + 0x1p-6F;
        else
            ((double *)to)[i] *= 1 + 0x1p-6;
    return NULL;
}

Test(bench, the_check_accepts_openblas_and_refuses_a_small_error)
{
    const case_list list = sweep(600, "^(gemm|gemv|dotu|nrm2|symm|syrk|tr|lstsq)", 3000);
    int checked = 0;
    for (const bench_case *c = list.cases; c < list.cases + list.count; c++) {
        problem p;
        verdict found;
        cr_assert_null(problem_from(&c->work, &p));
        if (!openblas_runner.accepts(&p))
            continue;
        cr_assert_null(openblas_runner.prepare(&p, &honest));
        cr_assert_null(openblas_runner.call());
        cr_assert_null(check_result(&p, &honest, &found));
        cr_assert(found.right, "%s: error %g", work_format(&c->work).text, found.error);
        cr_assert_null(check_result(&p, &(result){honest.dtype, read_spoilt}, &found));
        cr_assert_not(found.right, "%s: error %g", work_format(&c->work).text, found.error);
        openblas_runner.release();
        checked++;
    }
    cr_assert_gt(checked, 300);
    free(list.cases);
}

Test(bench, printed_work_reads_back)
{
    case_list list = sweep(500, "^", 1e8);
    for (const char *letter = "PRSTCMF"; *letter; letter++)
        cases_select(&list, (char[]){*letter, '\0'}, NULL);
    for (const bench_case *c = list.cases; c < list.cases + list.count; c++) {
        const work_text text = work_format(&c->work);
        work again;
        problem before, after;
        cr_assert_null(work_parse(text.text, &again), "%s", text.text);
        cr_assert_null(problem_from(&c->work, &before));
        cr_assert_null(problem_from(&again, &after));
        cr_assert_str_eq(work_format(&again).text, text.text);
        cr_assert_arr_eq(after.extents, before.extents, sizeof after.extents, "%s", text.text);
        for (int i = 0; i < before.operand_count; i++)
            cr_assert_arr_eq(after.operands[i].steps, before.operands[i].steps,
                             sizeof after.operands[i].steps, "%s", text.text);
    }
    free(list.cases);
}

Test(bench, a_filter_names_a_letter_a_row_or_a_case)
{
    const struct {
        const char *filter;
        int count;
    } filters[] = {{"P1", 1}, {"P10", 2}, {"P7b", 1}, {"T", 2}, {"norm 10", 1}};
    for (int i = 0; i < LENGTH(filters); i++) {
        case_list list = {0};
        cases_select(&list, filters[i].filter, NULL);
        cr_assert_eq(list.count, filters[i].count, "%s", filters[i].filter);
        free(list.cases);
    }
}

Test(bench, bad_work_is_refused_with_its_cause)
{
    const char *const texts[][2] = {
        {"", "no operation"},
        {"gemm f32", "no sizes"},
        {"gemm 3x4", "number of sizes"},
        {"gemm 3x0x4", "positive"},
        {"gemm 3x4x5 f33", "no dtype"},
        {"gemm 2^20x2^20x2", "2^33"},
        {"gemv 3x4 batch=2", "no batch"},
        {"einsum 3x4", "needs labels"},
        {"einsum ij->ii 3x4", "distinct"},
        {"einsum i.j->i 3x4", "small letters"},
        {"einsum i,i,i,i,i-> 3", "4 operands"},
        {"add ij,j->i 3x4", "every label"},
        {"sum i,i-> 3", "number of operands"},
        {"cast 3", "to="},
        {"matrix_norm 3x4 p=3", "1, 2 or inf"},
    };
    for (int i = 0; i < LENGTH(texts); i++) {
        work w;
        problem p;
        fault failed = work_parse(texts[i][0], &w);
        failed = failed ? failed : problem_from(&w, &p);
        cr_assert(failed && strstr(failed, texts[i][1]), "%s: %s", texts[i][0],
                  failed ? failed : "accepted");
    }
}
