#include "symbolic/tree_search/draw_rows.h"

#include <math.h>

#include "base/memory.h"
#include "base/order.h"
#include "base/sizes.h"
#include "data/matrix.h"

typedef struct importance_rule {
    const dataset *rows;
    const double *targets;
    bool by_class;
    double weights[2], counts[2]; /* per class */
} importance_rule;

static int class_of(const importance_rule *rule, size_t row) {
    return rule->by_class && rule->targets[row] > 0.5;
}

/* Half goes by weight and half by count, since light rows still show the formula's shape. */
static double importance(const importance_rule *rule, size_t row) {
    int own = class_of(rule, row);
    return dataset_weight(rule->rows, row) / rule->weights[own] + 1 / rule->counts[own];
}

/* Keeps the `kept` highest priorities, as negated values with the row for a weight. */
static void rank_rows(job *work, const importance_rule *rule, size_t kept, weighted_value *best,
                      random_stream *stream) {
    size_t count = 0;
    double bar = 0;
    for (size_t row = 0; row < rule->rows->rows && job_continues(work, row); row++) {
        double priority = importance(rule, row) / random_uniform(stream);
        if (priority > bar)
            best[count++] = (weighted_value){-priority, (double)row};
        if (count == 2 * kept) {
            sort_weighted(best, count);
            count = kept, bar = -best[kept - 1].value;
        }
    }
    sort_weighted(best, count);
}

/* The target counts as the column after the last. */
static double cell(const importance_rule *rule, size_t row, size_t column) {
    const dataset *rows = rule->rows;
    return column == rows->inputs ? rule->targets[row]
                                  : matrix_at(rows->x, dataset_source_row(rows, row), column);
}

/* A rare flag that the first rows missed would pass for a constant, so one of its rows joins. */
static void include_rare_values(job *work, const importance_rule *rule, drawn_rows *drawn,
                                size_t searched) {
    size_t place = searched, total = rule->rows->rows, *chosen = drawn->rows;
    for (size_t column = rule->rows->inputs + 1;
         column-- > 0 && place > searched / 2 && job_poll(work);) {
        double usual = cell(rule, chosen[0], column);
        size_t at = 1, rare = 0;
        while (at < searched && cell(rule, chosen[at], column) == usual)
            at++;
        if (at < searched)
            continue;
        while (rare < total && cell(rule, rare, column) == usual)
            rare++;
        if (rare == total)
            continue;
        place--;
        for (; at < drawn->count; at++)
            if (chosen[at] == rare)
                chosen[at] = chosen[place];
        chosen[place] = rare;
    }
}

drawn_rows draw_rows(job *work, const dataset *rows, const double *targets, bool by_class,
                     size_t limit, size_t searched, random_stream *stream) {
    importance_rule rule = {rows, targets, by_class, {0, 0}, {0, 0}};
    for (size_t row = 0; row < rows->rows; row++) {
        rule.weights[class_of(&rule, row)] += dataset_weight(rows, row);
        rule.counts[class_of(&rule, row)]++;
    }
    drawn_rows drawn = {.count = min_size(rows->rows, limit)};
    drawn.rows = scratch_new(work, drawn.count, 1, sizeof *drawn.rows);
    drawn.importances = scratch_doubles(work, drawn.count, 1);
    drawn.priorities = scratch_doubles(work, drawn.count + 1, 1);
    weighted_value *best = scratch_new(work, 2, drawn.count + 1, sizeof *best);
    if (best)
        rank_rows(work, &rule, drawn.count + 1, best, stream);
    if (!job_ok(work))
        return (drawn_rows){0};
    for (size_t i = 0; i <= drawn.count; i++)
        drawn.priorities[i] = -best[i].value;
    for (size_t i = 0; i < drawn.count; i++)
        drawn.rows[i] = (size_t)best[i].weight;
    if (drawn.count > searched)
        include_rare_values(work, &rule, &drawn, searched);
    for (size_t i = 0; i < drawn.count; i++)
        drawn.importances[i] = importance(&rule, drawn.rows[i]);
    return drawn;
}

double drawn_factor(const drawn_rows *drawn, size_t place, size_t count) {
    return fmax(1, drawn->priorities[count] / drawn->importances[place]);
}
