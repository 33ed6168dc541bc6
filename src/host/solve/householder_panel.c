/* Split a tall panel into its top square H and the body below, and let body = Q B with Q's columns
 * orthonormal. If [V1; V2] are the reflectors of [H; B], then [V1; Q V2] are those of the panel,
 * with the same T and R. Q and B come from factoring the body's leaves side by side and stacking
 * their triangles, over and over until one group can hold [H; B]. So a tree gives the ordinary
 * reflectors, and every step is an orthogonal one. */
#include "solve/householder_panel.h"

#include "base/arithmetic.h"
#include "engines/contract.h"
#include "engines/map.h"
#include "engines/triangular.h"
#include "layout/blocks.h"
#include "solve/pivoting.h"

#include <oclinalg/views.h>

#include <math.h>

/* A tall body's next level has at most about a quarter of its rows. */
enum { MAX_LEVELS = 32 };

/* How many leaves a body should have. The fewest make the least work. Where they would leave a GPU
 * idle, it is quicker to give every level the same height, so long as that adds no level. */
static int64_t choose_leaves(const device_traits *traits, const panel_kernels *kernels,
                             int64_t batch, int64_t rows, int64_t width)
{
    const int64_t fewest = divide_up(rows, kernels->leaf_rows);
    if (traits->cpu_kernels)
        return fewest;
    const int64_t fan = kernels->leaf_rows / width;
    int64_t most = fan - 1, levels = 2;
    for (; most < fewest; levels++)
        most *= fan;
    const double squares = (double)rows / (double)width;
    const int64_t even = (int64_t)pow(squares, 1 - 1 / (double)levels);
    return max64(fewest, min64(min64(even, most), traits->compute_units / batch));
}

ocla_status panel_factor(call_scope *call, const panel_kernels *kernels, const ocla_array *panel,
                         const ocla_array *r, const ocla_array *t, int64_t rows_above)
{
    const uint32_t mark = call_mark(call);
    const int64_t batch = panel->shape[0], width = matrix_columns(panel);
    const ocla_array head = matrix_band(panel, 0, width);
    ocla_array body = matrix_band(panel, width, matrix_rows(panel) - width);
    panel_level levels[MAX_LEVELS];
    int count = 0;
    for (; width + matrix_rows(&body) > kernels->leaf_rows; count++) {
        const int64_t leaves =
            choose_leaves(call->traits, kernels, batch, matrix_rows(&body), width);
        const int64_t rows = leaves * width;
        ocla_array squares;
        TRY(call_temporary(call, panel->dtype, OCLA_SHAPE(batch, 2 * rows, width), &squares));
        levels[count] = (panel_level){body, matrix_band(&squares, 0, rows),
                                      matrix_band(&squares, rows, rows), leaves};
        TRY(launch_factor_leaves(call, kernels, &levels[count]));
        body = levels[count].r;
    }
    TRY(launch_factor_root(call, kernels, &head, &(panel_level){body, *r, *t, 1}, rows_above));
    while (count-- > 0)
        TRY(launch_expand_leaves(call, kernels, &levels[count]));
    call_release(call, mark);
    return OCLA_OK;
}

/* With D the diagonal matrix of the taus, and U what lies above the diagonal of V'V, T solves
 * (I + D U) T = D. */
static ocla_status form_t(call_scope *call, const ocla_array *v, const ocla_array *taus,
                          const ocla_array *t)
{
    const ocla_array adjoint = ocla_adjoint(*v), by_row = ocla_expand_dims(*taus, -1);
    const ocla_array diagonal = ocla_diagonal(*t, 0, -2, -1);
    triangle u = {.unit = true};
    TRY(call_temporary(call, t->dtype, ocla_shape_of(*t), &u.matrix));
    TRY(contract_matrices(call, OCLA_REAL(1), &adjoint, v, OCLA_REAL(0), &u.matrix));
    TRY(map_apply(call, MAP_MULTIPLY, &u.matrix, &by_row, &u.matrix));
    TRY(map_fill(call, OCLA_REAL(0), t));
    TRY(map_copy(call, taus, &diagonal));
    return triangular_solve(call, &u, t);
}

ocla_status panel_factor_graded(call_scope *call, const ocla_array *panel, const ocla_array *r,
                                const ocla_array *t)
{
    const uint32_t mark = call_mark(call);
    const int64_t width = matrix_columns(panel);
    const ocla_array columns = transposed(panel);
    pivoting_job qr = {.rule = PIVOT_NONE};
    TRY(map_clone(call, &columns, panel->dtype, &qr.columns));
    TRY(pivoting_factor(call, &qr));
    const ocla_array factored = transposed(&qr.columns), head = matrix_band(panel, 0, width);
    TRY(map_copy(call, &factored, panel));
    TRY(triangular_copy(call, &(triangle){.matrix = head}, r));
    TRY(triangular_copy(call, &(triangle){head, .lower = true, .unit = true}, &head));
    TRY(form_t(call, panel, &qr.taus, t));
    call_release(call, mark);
    return OCLA_OK;
}
