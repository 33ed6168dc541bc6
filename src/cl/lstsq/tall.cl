/* Reduces each run of `span` rows of each system to the first `steps` rows of its R factor. `out`
 * is (systems, parts, steps, columns + sides). Folding those rows in turn merges the parts. */
#include "lstsq/fold.cl"

#define TEAMS (GROUP_SIZE / TEAM)

KERNEL fold(ROWS_PARAMETERS, global scalar *out, long out_offset, long parts, long span, int steps)
{
    local scalar triangles[TEAMS][TRIANGLE_SIZE] __attribute__((aligned(64)));
    local fold_scratch scratch[TEAMS];
    const int team = local_index() / TEAM, me = local_index() % TEAM;
    const int width = (int)(layout.columns + layout.sides);
    const long task = group_index() * TEAMS + team, system = min(task / parts, layout.systems - 1);
    const long first = task % parts * span;
    const system_rows rows = ROWS_OF(system);
    fold_rows(&rows, first, min(first + span, layout.rows), span, steps, me, triangles[team],
              &scratch[team]);
    if (task >= layout.systems * parts)
        return;
    out += out_offset + task * steps * width;
    for (int at = me; at < steps * width; at += TEAM) {
        const int i = at / width, j = at % width;
        out[at] = j < i ? S(0) : triangles[team][triangle_row(i, width) + j];
    }
}
