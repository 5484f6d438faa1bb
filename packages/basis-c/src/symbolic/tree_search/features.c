#include "symbolic/tree_search/features.h"

#include "base/memory.h"
#include "base/sizes.h"

static expression *begin_suggestion(candidate *suggested) {
    expression_clear(&suggested->source);
    expression_add(&suggested->source, 0, PART_TERM, NEARLY_ZERO);
    return &suggested->source;
}

static void end_suggestion(expression *s) {
    expression_pack(s);
    for (int i = 1; i < s->count; i++)
        s->parts[i].frozen = s->parts[i].parent != 0;
}

size_t features_suggest(const expression *formula, const table_facts *facts, candidate *suggestions,
                        size_t limit) {
    size_t count = 0;
    for (int term = 1; term < formula->count && count < limit; term++) {
        const part *p = &formula->parts[term];
        if (p->kind != PART_TERM || is_leaf(formula, term) ||
            (p->parent != 0 && has_one_child(formula, term) && p[1].kind == PART_COLUMN))
            continue;
        expression *s = begin_suggestion(&suggestions[count++]);
        expression_graft(s, 0, formula, term);
        end_suggestion(s);
    }
    for (int j = 0; j < facts->count && count < limit; j++) {
        expression *s = begin_suggestion(&suggestions[count++]);
        expression_add_column(s, expression_add(s, 0, PART_TERM, 1), j, 1);
        end_suggestion(s);
    }
    return count;
}

/* Centred and of length 1; zero for a constant. */
static void standard_values(evaluator *ev, const expression *s, double *values) {
    const sample *rows = &ev->data->main;
    double mean = 0, length = 0, size = 0;
    for (int first = 0; first < rows->stride; first += rows->tile) {
        const double *tile = evaluate_tile(ev, rows, s, first);
        for (int i = 0; tile && i < rows->tile; i++)
            mean += rows->given[first + i] * (values[first + i] = tile[i]);
    }
    for (int i = 0; i < rows->stride; i++) {
        size += rows->given[i] * values[i] * values[i];
        values[i] = sqrt(rows->given[i]) * (values[i] - mean);
        length += values[i] * values[i];
    }
    for (int i = 0; i < rows->stride; i++)
        values[i] = length > 1e-20 * size ? values[i] / sqrt(length) : 0;
}

size_t features_select(evaluator *ev, const candidate *const *pool, size_t count, size_t limit,
                       tree_formula *outputs) {
    /* Each pass admits closer likenesses than the one before. */
    static const double LIKENESSES[] = {0.95, 0.995, 1 - 1e-6};
    size_t length = (size_t)ev->data->main.stride, taken[TREE_MAX_FORMULAS] = {0}, width = 1;
    double *values = scratch_doubles(ev->work, count, length);
    if (!values)
        return 0;
    for (size_t i = 0; i < count; i++)
        standard_values(ev, &pool[i]->source, values + i * length);
    /* The chosen formula leads, unless it is a constant and another is not. */
    for (size_t i = count; i-- > 0;)
        if (ev->math->dot(values + i * length, values + i * length, length) > 0.5)
            taken[0] = i;
    for (size_t pass = 0; pass < COUNT_OF(LIKENESSES); pass++)
        for (size_t i = 1; i < count && width < limit; i++) {
            const double *own = values + i * length;
            bool distinct = ev->math->dot(own, own, length) > 0.5;
            for (size_t k = 0; k < width && distinct; k++)
                distinct =
                    fabs(ev->math->dot(own, values + taken[k] * length, length)) < LIKENESSES[pass];
            if (distinct)
                taken[width++] = i;
        }
    for (size_t k = 0; k < width; k++)
        outputs[k] = pool[taken[k]]->formula;
    return width;
}
