#include "ensemble/all_rows.h"

#include <string.h>

#include "base/numbers.h"
#include "base/variance.h"
#include "ensemble/correction.h"
#include "maps/pair.h"
#include "validation/sample.h"

/* A kept row has two floats for each output, and the solver about 45 doubles for each coefficient.
 */
enum { MAX_CORRECTED_OUTPUTS = 32, MAX_COEFFICIENTS = 1 << 21 };
/* A curve with no more knots than these, of which two lie beyond the rows, is a line. */
enum { LINE_KNOTS = 4 };

/* As in strays.c, a target this many times farther out than the sample's farthest is an accident.
 */
static const double STRAY_RATIO = 4;
/* The weight that this share of the rows stays within is an ordinary one. */
static const double ORDINARY_WEIGHTS = 0.99;

static effect_sum *effects_of(const fitted_side *side) {
    return side->members.members->state;
}

/* NULL if there is none. */
static effect *find_term(const effect_sum *sum, const variable *plain) {
    for (effect *each = sum->terms; each < sum->terms + sum->count; each++)
        if (each->of.column == plain->column && each->of.kind == plain->kind)
            return each;
    return NULL;
}

static bool is_constrained(const training_set *w, const variable *of) {
    const int *directions = w->rows.directions;
    return directions && (directions[variable_column(of, 0)] || directions[variable_column(of, 1)]);
}

/* The terms of a plan, and where each is among the model's effects. Both are in scratch memory. */
typedef struct term_list {
    effect_sum terms;
    size_t *places; /* SIZE_MAX until the effects have it */
    size_t room;    /* for this many more slots */
} term_list;

static void list_term(term_list *list, effect term, size_t place) {
    if (term.slots > list->room)
        return;
    list->room -= term.slots;
    list->places[list->terms.count] = place;
    list->terms.terms[list->terms.count++] = term;
}

/* The number itself, standardised, between the outer knots of its curve or else of its range. */
static effect line_of(job *work, const training_set *w, const training_variable *of,
                      const effect *own) {
    double *numbers = scratch_doubles(work, 5, 1);
    if (!numbers)
        return (effect){0};
    effect line = {of->of, 3, numbers, .values = numbers + 2};
    line.knots[0] = own ? own->knots[0] : of->low - variable_margin(of);
    line.knots[1] = own ? own->knots[own->slots - 2] : of->high + variable_margin(of);
    running_variance seen = {0};
    for (size_t i = 0; i < w->rows.rows; i++)
        if (!isnan(of->values[i]))
            variance_add(&seen, (of->values[i] - line.knots[0]) / (line.knots[1] - line.knots[0]),
                         1);
    double deviation = seen.deviations.scale * sqrt(seen.deviations.sum / seen.weight);
    line.values[0] = -(seen.origin + seen.mean) / deviation;
    line.values[1] = line.values[0] + 1 / deviation;
    return line;
}

/* The effects' own terms, the levels that the sample was too small to show, and then the lines. */
static term_list list_terms(job *work, const training_set *w, const effect_sum *effects) {
    size_t most = effects->count + w->count;
    term_list list = {
        {0, 1, scratch_new(work, most, 1, sizeof(effect)), scratch_doubles(work, 1, 1)},
        scratch_new(work, most, 1, sizeof(size_t)),
        MAX_COEFFICIENTS / effects->outputs};
    for (size_t t = 0; t < effects->count && job_ok(work); t++) {
        const effect *own = &effects->terms[t];
        if (!is_constrained(w, &own->of) && (!own->knots || own->slots - 1 > LINE_KNOTS))
            list_term(&list, (effect){own->of, own->slots, own->knots, .values = own->values}, t);
    }
    const training_variable *end = w->variables + w->count;
    for (const training_variable *of = w->variables; of < end && job_ok(work); of++)
        if (of->of.kind == VARIABLE_LEVEL && !find_term(effects, &of->of))
            list_term(&list,
                      (effect){of->of, of->levels + 1,
                               .values = scratch_doubles(work, of->levels + 1, 1)},
                      SIZE_MAX);
    for (const training_variable *of = w->variables; of < end && job_ok(work); of++) {
        const effect *own = find_term(effects, &of->of);
        if (of->of.kind == VARIABLE_NUMBER && of->distinct_count > 1 && !of->direction &&
            !(own && own->slots - 1 > LINE_KNOTS))
            list_term(&list, line_of(work, w, of, own),
                      own ? (size_t)(own - effects->terms) : SIZE_MAX);
    }
    return list;
}

static double ordinary_weight(job *work, const dataset *rows) {
    scratch_mark mark = scratch_top(work);
    double *weights = scratch_doubles(work, rows->rows, 1);
    for (size_t i = 0; i < rows->rows && weights; i++)
        weights[i] = dataset_weight(rows, i) / dataset_class_weight(rows, i);
    double found = weights ? select_smallest(weights, rows->rows,
                                             (size_t)(ORDINARY_WEIGHTS * (double)rows->rows))
                           : 1;
    scratch_release(work, mark);
    return found;
}

static pass_plan plan_for(job *work, const fitted_side *side, effect_sum terms) {
    const training_set *w = &side->set;
    dense targets = w->on.targets;
    double farthest = 1;
    for (size_t at = 0; at < targets.rows * targets.cols; at++)
        farthest = fmax(farthest, fabs(targets.at[at]));
    /* Weights are truncated as effective_weights does it. */
    return (pass_plan){*w->on.loss,
                       w->first_output,
                       targets.cols,
                       w->centres,
                       w->scales,
                       w->on.base,
                       STRAY_RATIO * farthest,
                       ordinary_weight(work, &w->draw->held),
                       sqrt((double)targets.rows) / 2,
                       side->members,
                       terms};
}

/* Columns may have become texts since these rows were drawn. */
static dataset as_read_now(const training_set *w, dataset drawn) {
    dataset rows = *w->all_rows;
    rows.rows = drawn.rows;
    rows.index = drawn.index;
    rows.row_weights = drawn.row_weights;
    return rows;
}

static correction_rows keep_all(job *work, const training_set *w, const pass_plan *plan,
                                const dataset *judging) {
    dataset all = as_read_now(w, w->draw->all), fitted = as_read_now(w, w->rows),
            held = as_read_now(w, w->draw->held);
    correction_rows rows = {.remote = all.remote};
    if (rows.remote)
        rows.remote->keep(work, rows.remote, plan, &all);
    else
        rows.all = keep_rows(work, plan, &all);
    pass_plan as_fitted = *plan;
    as_fitted.unit_weight = 1;
    as_fitted.max_weight = INFINITY;
    fitted.row_weights = w->on.weights;
    rows.fitted = keep_rows(work, &as_fitted, &fitted);
    rows.held = keep_rows(work, plan, &held);
    pass_plan by_shares = *plan;
    by_shares.unit_weight = ordinary_weight(work, judging);
    rows.judging = keep_rows(work, &by_shares, judging);
    return rows;
}

/* The held rows that are no strays, each with the weight that it stands for. */
static dataset judging_rows(job *work, const training_set *w, const pass_plan *plan) {
    dataset held = as_read_now(w, w->draw->held);
    held.row_weights = w->draw->held_shares;
    size_t *chosen = scratch_new(work, held.rows, 1, sizeof *chosen), count = 0;
    double *targets = scratch_doubles(work, held.outputs, 1);
    for (size_t i = 0; i < held.rows && job_ok(work); i++) {
        plan_targets(plan, &held, i, targets);
        if (!targets_are_stray(plan, targets))
            chosen[count++] = i;
    }
    return dataset_subset(work, &held, chosen, count, NULL);
}

/* Gives the effects a term of this shape, with zeros. */
static void append_term(job *work, const effect *shape, effect_sum *effects) {
    effect term = {variable_copy(work, &shape->of), shape->slots,
                   shape->knots ? memory_copy(work, shape->knots, shape->slots - 1, sizeof(double))
                                : NULL,
                   .values = memory_doubles(work, shape->slots, effects->outputs)};
    size_t before = effects->count;
    if (job_ok(work))
        effects->terms = memory_append(work, effects->terms, &effects->count, &term, sizeof term);
    if (effects->count == before)
        term_free(&term);
}

static void add_to_term(const effect *shape, term_form form, const double *values, size_t outputs,
                        effect *term) {
    for (size_t slot = 0; slot < term->slots; slot++) {
        bool knot = term->knots && slot + 1 < term->slots;
        double feature = form != TERM_LINE;
        if (form == TERM_LINE && knot)
            term_add(shape, 1, one_cell(term->knots[slot]), &feature);
        /* A curve's outer knots follow their neighbours. */
        size_t from = form == TERM_LINE ? 0
                      : knot            ? max_size(1, min_size(slot, term->slots - 3))
                                        : slot;
        for (size_t r = 0; r < outputs; r++)
            term->values[slot * outputs + r] += feature * values[from * outputs + r];
    }
}

static void add_to_effects(job *work, const term_list *list, const kept_rows *shape,
                           const double *values, effect_sum *effects) {
    size_t outputs = effects->outputs;
    for (size_t r = 0; r < outputs; r++)
        effects->constant[r] += values[r];
    for (size_t t = 0; t < shape->count && job_ok(work); t++) {
        const double *own = values + shape->terms[t].first * outputs;
        bool any = false;
        for (size_t at = 0; at < shape->terms[t].slots * outputs; at++)
            any |= own[at] != 0;
        if (any && list->places[t] == SIZE_MAX) {
            list->places[t] = effects->count;
            append_term(work, &list->terms.terms[t], effects);
        }
        if (any && job_ok(work))
            add_to_term(&list->terms.terms[t], shape->terms[t].form, own, outputs,
                        &effects->terms[list->places[t]]);
    }
}

/* Those of levels only. A curve keeps the sample's, which are a little too large. */
static void update_standard_errors(const term_list *list, const kept_rows *shape,
                                   const correction *made, stacked *fitted) {
    for (size_t t = 0; t < shape->count; t++) {
        const variable *of = &list->terms.terms[t].of;
        effect *errors = of->kind == VARIABLE_LEVEL ? find_term(&fitted->effects.errors, of) : NULL;
        for (size_t slot = 0; errors && slot < errors->slots; slot++) {
            double largest = 0;
            for (size_t r = 0; r < shape->outputs; r++)
                largest = fmax(
                    largest, made->deviations[(shape->terms[t].first + slot) * shape->outputs + r]);
            if (largest > 0)
                errors->values[slot] = largest / fitted->temperature;
        }
    }
}

/* The same set, with these rows in front as its only validated fold. */
static training_set validated_on(job *work, const training_set *w, const pass_plan *plan,
                                 const dataset *fresh) {
    size_t added = fresh->rows, rows = added + w->rows.rows, outputs = plan->outputs;
    size_t *index = scratch_new(work, rows, 1, sizeof *index);
    double *weights = scratch_doubles(work, rows, 1), *y = scratch_doubles(work, fresh->outputs, 1);
    training_set next = *w;
    next.rows = as_read_now(w, (dataset){.rows = rows, .index = index, .row_weights = weights});
    next.on.targets = scores_scratch(work, rows, outputs);
    next.variables = scratch_new(work, w->count, 1, sizeof *next.variables);
    for (size_t i = 0; i < rows && job_ok(work); i++) {
        const dataset *from = i < added ? fresh : &w->rows;
        index[i] = dataset_source_row(from, i < added ? i : i - added);
        weights[i] = dataset_weight(from, i < added ? i : i - added);
        plan_targets(plan, &next.rows, i, y);
        memcpy(dense_row(next.on.targets, i), y, outputs * sizeof *y);
    }
    next.on.weights = effective_weights(work, &next.rows);
    for (size_t v = 0; v < w->count && job_ok(work); v++) {
        training_variable *own = &next.variables[v];
        *own = w->variables[v];
        own->values = scratch_doubles(work, rows, 1);
        own->factors = own->factors ? scratch_new(work, rows, 1, sizeof *own->factors) : NULL;
        for (size_t i = 0; i < rows && job_ok(work); i++) {
            variable_cells cells = variable_cells_of(&own->of, &next.rows, i);
            own->values[i] =
                i < added ? variable_value(&own->of, cells) : w->variables[v].values[i - added];
            if (own->factors)
                own->factors[i] = (float)pair_factor(&own->of, cells);
        }
    }
    folds *split = &next.on.split;
    for (size_t f = 1; f <= split->count; f++)
        split->start[f] = f == 1 ? added : split->start[f] + added;
    split->validated = 1;
    return next;
}

/* Next to nothing was tuned on the new validated rows, but a kernel's readout may have been fitted
 * to them with all the others. */
static void use_fresh_scores(job *work, const pass_plan *plan, const dataset *fresh, dense scores,
                             fitted_side *side) {
    training_set *before = scratch_new(work, 1, 1, sizeof *before);
    if (!before)
        return;
    *before = side->set;
    side->set = validated_on(work, before, plan, fresh);
    stacked *fitted = &side->fitted;
    fitted->weighed_on = before;
    fitted->held_out = scores;
    fitted->optimism = before->sampled ? (double)sum_units(&side->members) * (double)fresh->rows /
                                             (double)before->all_rows->rows
                                       : 0;
    for (size_t k = 0; k < fitted->count; k++)
        fitted->models[k].optimism = 0;
}

static bool can_correct(const training_set *w) {
    bool varies = true;
    for (size_t r = 0; r < w->on.targets.cols; r++)
        varies &= w->scales[r] > 0;
    return w->draw && varies && w->on.split.count && !w->on.split.groups &&
           w->on.targets.cols <= MAX_CORRECTED_OUTPUTS;
}

/* Corrects the effects, and writes the judging rows' scores from before they were counted. Returns
 * false if it has changed nothing. */
static bool correct(job *work, fitted_side *side, const term_list *list, const pass_plan *plan,
                    const dataset *judging, dense scores) {
    correction_rows rows = keep_all(work, &side->set, plan, judging);
    correction made = job_ok(work) ? correction_fit(work, &rows) : (correction){0};
    if (!job_ok(work) || !made.helps)
        return false;
    size_t size = rows.fitted.slots * plan->outputs;
    double *change = scratch_copy(work, made.values, size);
    add_to_effects(work, list, &rows.fitted, made.values, effects_of(side));
    dense own = sum_all_scores(work, &side->members, judging, plan->outputs);
    correction_finish(work, &rows, &made);
    if (!job_ok(work))
        return false;
    for (size_t at = 0; at < scores.rows * scores.cols; at++)
        scores.at[at] = own.at[at] + plan->base[at % scores.cols];
    for (size_t at = 0; at < size; at++)
        change[at] = made.values[at] - change[at];
    add_to_effects(work, list, &rows.fitted, change, effects_of(side));
    update_standard_errors(list, &rows.fitted, &made, &side->fitted);
    return job_ok(work);
}

void count_all_rows(job *work, fitted_side *side) {
    const training_set *w = &side->set;
    if (!can_correct(w))
        return;
    term_list list = list_terms(work, w, effects_of(side));
    pass_plan plan = plan_for(work, side, list.terms);
    dataset judging = judging_rows(work, w, &plan);
    dense scores = scores_scratch(work, judging.rows, plan.outputs);
    scratch_mark mark = scratch_top(work);
    bool corrected = job_ok(work) && judging.rows >= MIN_ROWS_TO_JUDGE &&
                     correct(work, side, &list, &plan, &judging, scores);
    scratch_release(work, mark);
    if (corrected)
        use_fresh_scores(work, &plan, &judging, scores, side);
}
