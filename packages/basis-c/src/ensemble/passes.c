/* A tile of kept rows is these runs of floats, one after another:
 *
 *     weights, scores, targets, and then for each term its places, its factors, or both.
 *
 * A place is a slot's number, plus on a curve the fraction of the way to the next. The last tile is
 * filled up with rows of weight 0.
 */
#include "ensemble/passes.h"

#include <string.h>

#include "base/parallel.h"
#include "maps/pair.h"

/* Each run of tiles has its own sums. Beyond MAX_RUNS, adding them up costs more than threads gain.
 */
enum { TILE_ROWS = 1024, MAX_RUNS = 8 };
/* A float holds every whole number below this. */
enum { MAX_SLOTS = 1 << 24 };

/* A robust loss pulls no harder from beyond this error, which would only swamp the deviance. */
static const double MAX_ROBUST_ERROR = 1e4;
/* The operations that one term costs one row, with its scattered reads and writes. */
static const double TERM_FLOPS = 100;

static term_form form_of(const effect *term) {
    if (term->knots)
        return term->slots == 3 ? TERM_LINE : TERM_CURVE;
    return term->of.pair && term->of.pair->form == PAIR_SLOPE ? TERM_SLOPES : TERM_LEVELS;
}

static size_t floats_of(const pass_term *term) {
    return (term->form == TERM_SLOPES ? 2 : 1) * TILE_ROWS;
}

static size_t first_term_float(const kept_rows *kept) {
    return (1 + 2 * kept->outputs) * TILE_ROWS;
}

/* From the terms' forms and slots. */
static void lay_out(kept_rows *kept) {
    kept->slots = 1;
    kept->tile_size = first_term_float(kept);
    for (size_t t = 0; t < kept->count; t++) {
        kept->terms[t].first = kept->slots;
        kept->slots += kept->terms[t].slots;
        kept->tile_size += floats_of(&kept->terms[t]);
    }
}

bool targets_are_stray(const pass_plan *plan, const double *targets) {
    bool stray = false;
    for (size_t r = 0; r < plan->outputs; r++)
        stray |= !(fabs(targets[r]) <= plan->reach);
    return stray && !loss_is_robust(&plan->loss);
}

void plan_targets(const pass_plan *plan, const dataset *rows, size_t row, double *targets) {
    dataset_targets(rows, row, targets);
    for (size_t r = 0; r < plan->outputs; r++)
        targets[r] =
            (targets[plan->first_output + r] / 2 - plan->centres[r] / 2) / plan->scales[r] * 2;
}

typedef struct keeping {
    const pass_plan *plan;
    const dataset *rows;
    const kept_rows *kept;
    double largest_class_weight;
} keeping;

static void keep_term(const effect *term, const dataset *rows, size_t first, size_t count,
                      float *to) {
    term_form form = form_of(term);
    for (size_t i = 0; i < count; i++) {
        variable_cells cells = variable_cells_of(&term->of, rows, first + i);
        double value = variable_value(&term->of, cells);
        if (form == TERM_LINE) {
            const double *x = term->knots, *y = term->values;
            double within = value < x[0] ? x[0] : value > x[1] ? x[1] : value;
            to[i] =
                isnan(value) ? 0 : (float)(y[0] + (within - x[0]) / (x[1] - x[0]) * (y[1] - y[0]));
            continue;
        }
        term_place at = term_find(term, value);
        double place = at.slot + at.fraction;
        /* The outer knots lie beyond the sample, where a row or two would decide them. */
        if (form == TERM_CURVE && !isnan(value))
            place = fmax(1, fmin(place, (double)term->slots - 3));
        to[i] = (float)place;
        if (form == TERM_SLOPES)
            to[TILE_ROWS + i] = (float)pair_factor(&term->of, cells);
    }
}

static void keep_tile(job *worker, void *context, size_t tile) {
    const keeping *all = context;
    const pass_plan *plan = all->plan;
    size_t first = tile * TILE_ROWS, count = min_size(TILE_ROWS, all->rows->rows - first),
           outputs = plan->outputs;
    float *weights = all->kept->values + tile * all->kept->tile_size, *scores = weights + TILE_ROWS,
          *targets = scores + TILE_ROWS * outputs;
    dense own = dense_scratch(worker, count, outputs);
    double *y = scratch_doubles(worker, all->rows->outputs, 1);
    if (job_ok(worker))
        sum_scores(worker, &plan->members, all->rows, first, own);
    if (!job_ok(worker))
        return;
    for (size_t i = 0; i < count; i++) {
        plan_targets(plan, all->rows, first + i, y);
        if (targets_are_stray(plan, y))
            continue;
        for (size_t r = 0; r < outputs; r++) {
            double score = dense_row(own, i)[r] + plan->base[r];
            scores[i * outputs + r] = (float)score;
            targets[i * outputs + r] =
                (float)(loss_is_robust(&plan->loss)
                            ? fmax(score - MAX_ROBUST_ERROR, fmin(y[r], score + MAX_ROBUST_ERROR))
                            : y[r]);
        }
        double factor = dataset_class_weight(all->rows, first + i),
               plain = dataset_weight(all->rows, first + i) / factor / plan->unit_weight;
        weights[i] = (float)(fmin(plain, plan->max_weight) * (factor / all->largest_class_weight));
    }
    float *next = weights + first_term_float(all->kept);
    for (size_t t = 0; t < all->kept->count; next += floats_of(&all->kept->terms[t++]))
        keep_term(&plan->terms.terms[t], all->rows, first, count, next);
}

kept_rows keep_rows(job *work, const pass_plan *plan, const dataset *rows) {
    kept_rows kept = {plan->loss, plan->outputs, plan->terms.count,
                      .terms = scratch_new(work, plan->terms.count, 1, sizeof(pass_term)),
                      .tiles = divide_up(rows->rows, TILE_ROWS)};
    if (!job_ok(work))
        return kept;
    for (size_t t = 0; t < kept.count; t++) {
        const effect *term = &plan->terms.terms[t];
        kept.terms[t] = (pass_term){form_of(term), 0, form_of(term) == TERM_LINE ? 1 : term->slots};
    }
    lay_out(&kept);
    kept.values = scratch_new(work, kept.tiles, kept.tile_size, sizeof *kept.values);
    keeping all = {plan, rows, &kept, rows->class_weights ? 0 : 1};
    for (size_t c = 0; c < rows->outputs && rows->class_weights; c++)
        all.largest_class_weight = fmax(all.largest_class_weight, rows->class_weights[c]);
    parallel_for(work, kept.tiles,
                 (double)rows->rows *
                     (sum_row_flops(&plan->members) + TERM_FLOPS * (double)kept.count),
                 keep_tile, &all);
    return kept;
}

pass_sums pass_sums_in(const kept_rows *kept, double *sums) {
    size_t size = kept->slots * kept->outputs;
    double *totals = sums + 2 * size + kept->outputs;
    return (pass_sums){sums, sums + size, sums + 2 * size, totals, totals + 1, totals + 2};
}

/* One term in a tile. A row's feature is `lower` in its slot, and on a curve `upper` in the next
 * one, which for a row on a knot is the same slot again. Finding these first leaves the loops over
 * them with no branch, and no wait for an address. */
typedef struct tile_features {
    int32_t slot[TILE_ROWS], next[TILE_ROWS];
    double lower[TILE_ROWS], upper[TILE_ROWS];
} tile_features;

static void find_features(term_form form, const float *values, tile_features *restrict x) {
    for (size_t i = 0; i < TILE_ROWS; i++)
        x->slot[i] = form == TERM_LINE ? 0 : (int32_t)values[i];
    if (form == TERM_CURVE) {
        for (size_t i = 0; i < TILE_ROWS; i++) {
            float upper = values[i] - (float)x->slot[i];
            x->next[i] = x->slot[i] + (upper > 0);
            x->upper[i] = upper;
            x->lower[i] = 1 - x->upper[i];
        }
    } else {
        const float *factors = form == TERM_SLOPES ? values + TILE_ROWS : values;
        for (size_t i = 0; i < TILE_ROWS; i++)
            x->lower[i] = form == TERM_LEVELS ? 1 : factors[i];
    }
}

/* The next two are for one output, at which their arrays start. */
static void add_term(term_form form, const tile_features *x, size_t outputs,
                     const double *restrict coefficients, double *restrict scores) {
    for (size_t i = 0; i < TILE_ROWS; i++) {
        scores[i * outputs] += x->lower[i] * coefficients[(size_t)x->slot[i] * outputs];
        if (form == TERM_CURVE)
            scores[i * outputs] += x->upper[i] * coefficients[(size_t)x->next[i] * outputs];
    }
}

/* Neighbouring knots share rows, so each gets the sum of its row of the Hessian, and not just the
 * diagonal. On a curve, the two features add up to 1. */
static void sum_term(term_form form, const tile_features *x, size_t outputs,
                     const double *residuals, const double *curvatures,
                     double *restrict residual_sums, double *restrict curvature_sums) {
    for (size_t i = 0; i < TILE_ROWS; i++) {
        size_t at = (size_t)x->slot[i] * outputs;
        double lower = x->lower[i], residual = residuals[i * outputs],
               curvature = curvatures[i * outputs];
        residual_sums[at] += lower * residual;
        curvature_sums[at] += (form == TERM_CURVE ? lower : lower * lower) * curvature;
        if (form == TERM_CURVE) {
            at = (size_t)x->next[i] * outputs;
            residual_sums[at] += x->upper[i] * residual;
            curvature_sums[at] += x->upper[i] * curvature;
        }
    }
}

/* `room` holds four numbers for each score of a tile. */
static void sum_tile(const kept_rows *kept, const float *tile, const double *coefficients,
                     double *room, tile_features *x, pass_sums sums) {
    size_t outputs = kept->outputs, size = TILE_ROWS * outputs;
    double *scores = room, *targets = room + size, *residuals = room + 2 * size,
           *curvatures = room + 3 * size, weights[TILE_ROWS];
    for (size_t i = 0; i < TILE_ROWS; i++) {
        weights[i] = tile[i];
        for (size_t r = 0, at = i * outputs; r < outputs; r++, at++) {
            scores[at] = tile[TILE_ROWS + at] + coefficients[r];
            targets[at] = tile[TILE_ROWS + size + at];
        }
    }
    const float *values = tile + first_term_float(kept);
    for (const pass_term *term = kept->terms; term < kept->terms + kept->count;
         values += floats_of(term++)) {
        find_features(term->form, values, x);
        for (size_t r = 0; r < outputs; r++)
            add_term(term->form, x, outputs, coefficients + term->first * outputs + r, scores + r);
    }
    loss_gradients(&kept->loss, TILE_ROWS, outputs, scores, targets, weights, residuals,
                   curvatures);
    for (size_t i = 0; i < TILE_ROWS; i++) {
        *sums.deviance += weights[i] * loss_deviance(&kept->loss, outputs, scores + i * outputs,
                                                     targets + i * outputs);
        *sums.weight += weights[i];
        *sums.squared_weight += weights[i] * weights[i];
        for (size_t r = 0, at = i * outputs; r < outputs; r++, at++) {
            sums.residuals[r] += residuals[at];
            sums.curvatures[r] += curvatures[at];
            sums.squares[r] += residuals[at] * residuals[at];
        }
    }
    values = tile + first_term_float(kept);
    for (const pass_term *term = kept->terms; term < kept->terms + kept->count;
         values += floats_of(term++)) {
        find_features(term->form, values, x);
        for (size_t r = 0, at = term->first * outputs; r < outputs; r++, at++)
            sum_term(term->form, x, outputs, residuals + r, curvatures + r, sums.residuals + at,
                     sums.curvatures + at);
    }
}

typedef struct summing {
    const kept_rows *kept;
    const double *coefficients;
    size_t runs;
    double factor, *by_slot, *sums;
} summing;

static void sum_run(job *worker, void *context, size_t run, size_t slot) {
    const summing *all = context;
    const kept_rows *kept = all->kept;
    size_t count = pass_sum_count(kept), end = part_start(kept->tiles, all->runs, run + 1);
    double *own = memset(all->by_slot + slot * count, 0, count * sizeof *own);
    double *room = scratch_doubles(worker, 4 * TILE_ROWS, kept->outputs);
    tile_features *x = scratch_new(worker, 1, 1, sizeof *x);
    for (size_t tile = part_start(kept->tiles, all->runs, run); tile < end && job_ok(worker);
         tile++)
        sum_tile(kept, kept->values + tile * kept->tile_size, all->coefficients, room, x,
                 pass_sums_in(kept, own));
}

static void add_run(job *work, void *context, size_t slot) {
    (void)work;
    const summing *all = context;
    size_t count = pass_sum_count(all->kept);
    for (size_t at = 0; at < count; at++)
        all->sums[at] += all->factor * all->by_slot[slot * count + at];
}

void sum_kept_rows(job *work, const kept_rows *kept, const double *coefficients, double factor,
                   double *sums) {
    scratch_mark mark = scratch_top(work);
    size_t rows = kept->tiles * TILE_ROWS;
    size_t runs = min_size(kept->tiles, min_size(MAX_RUNS, 1 + rows / max_size(kept->slots, 1))),
           slots = parallel_slots(work, runs);
    summing all = {
        kept, coefficients, runs, factor, scratch_doubles(work, slots, pass_sum_count(kept)), sums};
    parallel_reduce(
        work, &(reduction){runs, slots,
                           TERM_FLOPS * (double)rows * (double)((kept->count + 1) * kept->outputs),
                           sum_run, add_run, &all});
    scratch_release(work, mark);
}

/* A loss is sent as the first of these that has its functions, and then its constants. The two for
 * labels come before the choices of the parameter `loss`. */
static const loss_kind *listed_loss(size_t position) {
    settings set = settings_default(BASIS_REGRESSOR);
    set.values[PARAM_LOSS] = (double)position - 2;
    return position == 0                                                        ? &LOGISTIC_LOSS
           : position == 1                                                      ? &SOFTMAX_LOSS
           : param_accepts(PARAM_LOSS, BASIS_REGRESSOR, set.values[PARAM_LOSS]) ? loss_of(&set)
                                                                                : NULL;
}

static void write_loss(writer *out, const loss_kind *loss) {
    size_t position = 0;
    while (listed_loss(position) && listed_loss(position)->deviance != loss->deviance)
        position++;
    write_u32(out, position);
    write_doubles(out, (double[]){loss->power, loss->knee, loss->scale}, 3);
}

static loss_kind read_loss(reader *in) {
    const loss_kind *listed = listed_loss(read_u32(in));
    require_valid(in, listed != NULL, "loss");
    loss_kind loss = listed ? *listed : SQUARED_LOSS;
    loss.power = read_finite(in, "loss");
    loss.knee = read_finite(in, "loss");
    loss.scale = read_finite(in, "loss");
    return loss;
}

static size_t read_outputs(reader *in) {
    size_t outputs = read_below(in, MAX_OUTPUTS + 1, "number of outputs");
    require_valid(in, outputs > 0, "number of outputs");
    return outputs;
}

void plan_write(writer *out, const pass_plan *plan) {
    size_t start = begin_section(out, "PLAN");
    write_loss(out, &plan->loss);
    write_u32(out, plan->first_output);
    write_u32(out, plan->outputs);
    write_doubles(out, plan->centres, plan->outputs);
    write_doubles(out, plan->scales, plan->outputs);
    write_doubles(out, plan->base, plan->outputs);
    write_doubles(out, (double[]){plan->reach, plan->unit_weight, plan->max_weight}, 3);
    effects_write(out, &plan->terms);
    end_section(out, start);
    for (size_t k = 0; k < plan->members.count; k++)
        member_write(out, &plan->members.members[k]);
}

pass_plan plan_read(sections *all, const schema *table) {
    reader *in = &all->body;
    if (!open_required(all, "PLAN"))
        return (pass_plan){0};
    pass_plan plan = {.loss = read_loss(in)};
    plan.first_output = read_below(in, MAX_OUTPUTS, "output");
    plan.outputs = read_outputs(in);
    double *by_output = scratch_doubles(in->work, 3, plan.outputs);
    if (!by_output)
        return plan;
    read_doubles_into(in, by_output, 3 * plan.outputs, "plan");
    plan.centres = by_output;
    plan.scales = by_output + plan.outputs;
    plan.base = by_output + 2 * plan.outputs;
    plan.reach = read_f64(in);
    plan.unit_weight = read_finite(in, "weight");
    plan.max_weight = read_finite(in, "weight");
    plan.terms = effects_read(in, table, 1, READS_PAIR);
    member_sum *sum = &plan.members;
    for (member part;
         (part = member_read(all, &(member_context){table, sum->members, sum->count, false},
                             plan.outputs))
             .kind;)
        sum_append(in->work, sum, &part);
    return plan;
}

void plan_free(pass_plan *plan) {
    sum_free(&plan->members);
    effects_free(&plan->terms);
}

void kept_rows_write(writer *out, const kept_rows *kept) {
    write_loss(out, &kept->loss);
    write_u32(out, kept->outputs);
    write_u32(out, kept->count);
    for (size_t t = 0; t < kept->count; t++) {
        write_u32(out, kept->terms[t].form);
        write_u32(out, kept->terms[t].slots);
    }
    write_bytes(out, kept->values, kept->tiles * kept->tile_size * sizeof *kept->values);
}

static bool are_within(const float *places, float last) {
    int within = 0;
    for (size_t i = 0; i < TILE_ROWS; i++)
        within += (places[i] >= 0) & (places[i] <= last);
    return within == TILE_ROWS;
}

static bool places_are_valid(const kept_rows *kept, const float *tile) {
    bool valid = true;
    const float *values = tile + first_term_float(kept);
    for (const pass_term *term = kept->terms; term < kept->terms + kept->count;
         values += floats_of(term++))
        valid &= term->form == TERM_LINE || are_within(values, (float)(term->slots - 1));
    return valid;
}

/* All that comes before the tiles. */
static kept_rows read_shape(reader *in) {
    kept_rows kept = {.loss = read_loss(in)};
    kept.outputs = read_outputs(in);
    kept.count = read_count(in, 2 * sizeof(uint32_t));
    kept.terms = scratch_new(in->work, kept.count, 1, sizeof *kept.terms);
    for (size_t t = 0; t < kept.count && job_ok(in->work); t++) {
        kept.terms[t].form = (term_form)read_below(in, TERM_FORMS, "term");
        kept.terms[t].slots = read_below(in, MAX_SLOTS, "term");
        require_valid(in, kept.terms[t].slots > 0, "term");
    }
    return kept;
}

void kept_rows_merge(writer *out, reader *first, reader *second) {
    reader whole = *first;
    read_shape(first);
    size_t shape_size = whole.left - first->left;
    require_valid(second,
                  job_ok(out->work) && second->left >= shape_size &&
                      memcmp(whole.bytes, second->bytes, shape_size) == 0,
                  "kept rows");
    if (!job_ok(out->work))
        return;
    write_bytes(out, whole.bytes, whole.left);
    write_bytes(out, second->bytes + shape_size, second->left - shape_size);
}

kept_rows kept_rows_read(reader *in) {
    kept_rows kept = read_shape(in);
    if (!job_ok(in->work))
        return kept;
    lay_out(&kept);
    size_t tile_bytes = kept.tile_size * sizeof *kept.values;
    kept.tiles = in->left / tile_bytes;
    require_valid(in, in->left % tile_bytes == 0, "kept rows");
    /* A copy would add a third to every pass, so the rows stay where they are if floats may. */
    bool aligned = (uintptr_t)in->bytes % _Alignof(float) == 0;
    kept.values =
        aligned ? (void *)in->bytes : scratch_uninitialised(in->work, kept.tiles, tile_bytes, 1);
    if (!aligned && kept.values)
        read_bytes(in, kept.values, kept.tiles * tile_bytes);
    for (size_t tile = 0; tile < kept.tiles && job_ok(in->work); tile++)
        require_valid(in, places_are_valid(&kept, kept.values + tile * kept.tile_size),
                      "kept rows");
    return kept;
}
