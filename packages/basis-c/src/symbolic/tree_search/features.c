#include "symbolic/tree_search/features.h"

#include "base/memory.h"
#include "base/sizes.h"

static sketch *begin_suggestion(candidate *suggestion) {
    sketch_clear(&suggestion->source);
    sketch_add(&suggestion->source, 0, PART_TERM, 1e-3);
    return &suggestion->source;
}

static void end_suggestion(sketch *s) {
    sketch_pack(s);
    for (int i = 1; i < s->count; i++)
        s->parts[i].frozen = s->parts[i].parent != 0;
}

size_t features_suggest(const sketch *formula, const table_facts *facts, candidate *suggestions,
                        size_t limit) {
    size_t count = 0;
    for (int term = 1; term < formula->count && count < limit; term++) {
        const part *p = &formula->parts[term];
        if (p->kind != PART_TERM || is_leaf(formula, term) ||
            (p->parent != 0 && has_one_child(formula, term) && p[1].kind == PART_COLUMN))
            continue;
        sketch *s = begin_suggestion(&suggestions[count++]);
        sketch_graft(s, 0, formula, term);
        end_suggestion(s);
    }
    for (int j = 0; j < facts->count && count < limit; j++) {
        sketch *s = begin_suggestion(&suggestions[count++]);
        sketch_add_column(s, sketch_add(s, 0, PART_TERM, 1), j, 1);
        end_suggestion(s);
    }
    return count;
}

/* Centred and of length 1; zero for a constant. */
static void standard_values(lab *l, const sketch *s, double *values) {
    const sample *rows = &l->data->main;
    double mean = 0, length = 0, size = 0;
    for (int first = 0; first < rows->length; first += rows->tile) {
        const double *tile = evaluate_tile(l, rows, s, first);
        for (int i = 0; tile && i < rows->tile; i++)
            mean += rows->weights[first + i] * (values[first + i] = tile[i]);
    }
    for (int i = 0; i < rows->length; i++) {
        size += rows->weights[i] * values[i] * values[i];
        values[i] = rows->roots[i] * (values[i] - mean);
        length += values[i] * values[i];
    }
    for (int i = 0; i < rows->length; i++)
        values[i] = length > 1e-20 * size ? values[i] / sqrt(length) : 0;
}

size_t features_select(lab *l, const candidate *const *pool, size_t count, size_t limit,
                       tree_formula *outputs) {
    /* Each pass admits closer likenesses than the one before. */
    static const double LIKENESSES[] = {0.95, 0.995, 1 - 1e-6};
    size_t length = (size_t)l->data->main.length, taken[TREE_MAX_FORMULAS] = {0}, width = 1;
    double *values = scratch_doubles(l->work, count, length);
    if (!values)
        return 0;
    for (size_t i = 0; i < count; i++)
        standard_values(l, &pool[i]->source, values + i * length);
    /* The chosen formula leads, unless it is a constant and another is not. */
    for (size_t i = count; i-- > 0;)
        if (l->math->dot(values + i * length, values + i * length, length) > 0.5)
            taken[0] = i;
    for (size_t pass = 0; pass < COUNT_OF(LIKENESSES); pass++)
        for (size_t i = 1; i < count && width < limit; i++) {
            const double *own = values + i * length;
            bool distinct = l->math->dot(own, own, length) > 0.5;
            for (size_t k = 0; k < width && distinct; k++)
                distinct =
                    fabs(l->math->dot(own, values + taken[k] * length, length)) < LIKENESSES[pass];
            if (distinct)
                taken[width++] = i;
        }
    for (size_t k = 0; k < width; k++)
        outputs[k] = pool[taken[k]]->formula;
    return width;
}
