/* Values and reverse-mode derivatives of an expression, a tile of rows at a time. */
#include <string.h>

#include "base/memory.h"
#include "symbolic/problem/losses.h"
#include "symbolic/tree_search/evaluator.h"

/* Of exp's argument, so that a square of its value is finite. */
static const double EXP_LIMIT = 340;

#define EACH_ROW for (int i = 0; i < n; i++)

evaluator *evaluator_new(job *work, const samples *data, uint64_t seed) {
    evaluator *ev = scratch_uninitialised(work, 1, 1, sizeof *ev);
    if (ev) {
        ev->work = work, ev->data = data, ev->math = kernels_f64();
        ev->stream = (random_stream){seed};
        ev->spent = 0;
    }
    return ev;
}

static void multiply(double *restrict product, const double *restrict factor, int n) {
    EACH_ROW product[i] *= factor[i];
}

static void copy_rows(double *target, const double *source, int n) {
    memcpy(target, source, (size_t)n * sizeof(double));
}

static void exponentiate(const evaluator *ev, double *values, int n) {
    EACH_ROW {
        double below = values[i] < EXP_LIMIT ? values[i] : EXP_LIMIT;
        values[i] = below > -EXP_LIMIT ? below : -EXP_LIMIT;
    }
    ev->math->apply(CURVE_DECAY, -1, values, (size_t)n);
}

static bool is_small_whole(const part *p) {
    return is_whole(p) && fabs(p->value) <= (double)MAX_WHOLE_POWER;
}

static void evaluate_term(evaluator *ev, const sample *rows, const expression *s, int term,
                          int first) {
    int n = rows->tile;
    double *monomial = ev->inner[term];
    bool any_real = false;
    EACH_CHILD(child, s, term) {
        const part *p = &s->parts[child];
        if (p->kind != PART_COLUMN || is_small_whole(p))
            continue;
        if (!any_real)
            EACH_ROW monomial[i] = 0;
        any_real = true;
        ev->math->add_scaled(monomial, p->value, rows->logs + p->column * rows->stride + first,
                             (size_t)n);
    }
    if (any_real)
        exponentiate(ev, monomial, n);
    else
        EACH_ROW monomial[i] = 1;
    EACH_CHILD(child, s, term) {
        const part *p = &s->parts[child];
        if (p->kind != PART_COLUMN || !is_small_whole(p))
            continue;
        const double *base = (p->value > 0 ? rows->x : rows->inverse) + p->column * rows->stride;
        for (int k = (int)fabs(p->value); k > 0; k--)
            multiply(monomial, base + first, n);
    }
    copy_rows(ev->value[term], monomial, n);
    EACH_CHILD(child, s, term)
        if (is_factor(&s->parts[child]))
            multiply(ev->value[term], ev->value[child], n);
}

static bool all_positive(const double *values, int n) {
    EACH_ROW if (!(values[i] > 0)) return false;
    return true;
}

static bool raise_sum(evaluator *ev, const part *p, const double *restrict sum,
                      double *restrict value, int n) {
    double size = fabs(p->value);
    if (!is_small_whole(p) && !all_positive(sum, n))
        return false;
    if (p->loose || !(size <= (double)MAX_WHOLE_POWER) || 2 * size != (int)(2 * size)) {
        EACH_ROW value[i] = p->value * log(sum[i]);
        exponentiate(ev, value, n);
        ev->spent += 12 * n;
        return true;
    }
    if (size == (int)size)
        EACH_ROW value[i] = 1;
    else
        EACH_ROW value[i] = sqrt(sum[i]);
    for (int k = (int)size; k > 0; k--)
        multiply(value, sum, n);
    if (p->value < 0)
        EACH_ROW value[i] = 1 / value[i];
    return true;
}

static bool evaluate_factor(evaluator *ev, const sample *rows, const expression *s, int index) {
    int n = rows->tile;
    const part *p = &s->parts[index];
    double *restrict sum = ev->inner[index], *restrict value = ev->value[index];
    EACH_ROW sum[i] = 0;
    EACH_CHILD(term, s, index)
        ev->math->add_scaled(sum, s->parts[term].value, ev->value[term], (size_t)n);
    /* A root may well end at the edge of the data. Beyond it, a finished formula takes the size. */
    if ((rows == &ev->data->probes || rows == &ev->data->edges) && p->kind == PART_POWER &&
        p->value > 0 && !is_whole(p) && allows(&ev->data->facts, TREE_ABS))
        EACH_ROW sum[i] = fabs(sum[i]) + 1e-300;
    switch (p->kind) {
    case PART_POWER:
        return raise_sum(ev, p, sum, value, n);
    case PART_LOG:
        if (!all_positive(sum, n))
            return false;
        EACH_ROW value[i] = log(sum[i]);
        ev->spent += 5 * n;
        return true;
    case PART_ABS:
        EACH_ROW value[i] = fabs(sum[i]);
        return true;
    case PART_EXP:
        copy_rows(value, sum, n);
        exponentiate(ev, value, n);
        return true;
    default:
        copy_rows(value, sum, n);
        curve kind = p->kind == PART_SIN ? CURVE_SIN : p->kind == PART_COS ? CURVE_COS : CURVE_TANH;
        return ev->math->apply(kind, 1, value, (size_t)n);
    }
}

const double *evaluate_tile(evaluator *ev, const sample *rows, const expression *s, int first) {
    ev->spent += s->count * (20 + 0.7 * rows->tile);
    for (int index = s->count - 1; index >= 0; index--) {
        if (s->parts[index].kind == PART_TERM)
            evaluate_term(ev, rows, s, index, first);
        else if (is_factor(&s->parts[index]) && !evaluate_factor(ev, rows, s, index))
            return NULL;
    }
    return s->broken ? NULL : ev->value[0];
}

/* Reweighted least squares: the roots of the rows' curvatures, and the residuals times those. */
static double weigh_residuals(const evaluator *ev, const sample *rows, int first,
                              const double *restrict fitted, double *restrict roots,
                              double *restrict residuals) {
    const double *y = rows->y + first, *weights = rows->weights + first;
    double loss = 0;
    int n = rows->tile;
    if (rows->loss == SYM_LOSS_MSE) {
        copy_rows(roots, rows->roots + first, n);
        EACH_ROW residuals[i] = roots[i] * (y[i] - fitted[i]);
        return ev->math->dot(residuals, residuals, (size_t)n);
    }
    EACH_ROW {
        local_loss row = local_loss_at(rows->loss, rows->huber_delta, y[i], fitted[i]);
        roots[i] = sqrt(weights[i] * row.curvature);
        residuals[i] = roots[i] * row.residual;
        loss += weights[i] * row.loss;
    }
    return loss;
}

/* Turns the derivative by a factor's value into that by its sum. */
static void pass_through(evaluator *ev, const part *p, int index, int n) {
    double *restrict slope = ev->slope[index], other[SAMPLE_TILE];
    const double *restrict sum = ev->inner[index], *restrict value = ev->value[index];
    switch (p->kind) {
    case PART_POWER:
        if (p->value != 1)
            EACH_ROW slope[i] *= p->value * value[i] / (sum[i] + 1e-300);
        break;
    case PART_EXP:
        multiply(slope, value, n);
        break;
    case PART_LOG:
        EACH_ROW slope[i] /= sum[i];
        break;
    case PART_TANH:
        EACH_ROW slope[i] *= 1 - value[i] * value[i];
        break;
    case PART_ABS:
        EACH_ROW slope[i] *= copysign(1, sum[i]);
        break;
    default:
        copy_rows(other, sum, n);
        ev->math->apply(p->kind == PART_SIN ? CURVE_COS : CURVE_SIN, p->kind == PART_SIN ? 1 : -1,
                        other, (size_t)n);
        multiply(slope, other, n);
    }
}

static void differentiate(evaluator *ev, const sample *rows, const expression *s, int first,
                          const normal_system *system) {
    int n = rows->tile;
    for (int index = 1, next = 0; index < s->count; index++) {
        const part *p = &s->parts[index], *owner = &s->parts[p->parent];
        bool fitted = next < system->count && system->parts[next] == index;
        double *restrict row = fitted ? ev->jacobian + next++ * n : NULL;
        if (p->kind == PART_TERM) {
            if (fitted)
                EACH_ROW row[i] = ev->slope[p->parent][i] * ev->value[index][i];
            continue;
        }
        const double *above = ev->slope[owner->parent];
        double coefficient = owner->value;
        if (p->kind == PART_COLUMN) {
            const double *logs = rows->logs + p->column * rows->stride + first;
            if (fitted)
                EACH_ROW row[i] = coefficient * above[i] * ev->value[p->parent][i] * logs[i];
            continue;
        }
        double *slope = ev->slope[index];
        EACH_ROW slope[i] = coefficient * above[i] * ev->inner[p->parent][i];
        EACH_CHILD(sibling, s, p->parent)
            if (sibling != index && is_factor(&s->parts[sibling]))
                multiply(slope, ev->value[sibling], n);
        if (fitted)
            EACH_ROW row[i] = slope[i] * ev->value[index][i] * log(ev->inner[index][i]);
        pass_through(ev, p, index, n);
    }
}

bool system_open(normal_system *system, const expression *s) {
    system->count = 0;
    system->loss = 0;
    system->bar = INFINITY;
    for (int index = 1; index < s->count; index++) {
        const part *p = &s->parts[index];
        if (p->frozen || (p->kind != PART_TERM && !p->loose))
            continue;
        if (system->count == MAX_CONSTANTS)
            return false;
        system->parts[system->count++] = index;
    }
    for (int a = 0; a <= system->count; a++)
        memset(system->gram[a], 0, (size_t)(a + 1) * sizeof(double));
    return true;
}

bool system_add_tile(evaluator *ev, const sample *rows, const expression *s, int first,
                     normal_system *system) {
    enum { STRIP = 12 };
    const double *fitted = evaluate_tile(ev, rows, s, first);
    int n = rows->tile, size = system->count + 1;
    if (!fitted)
        return false;
    system->loss +=
        weigh_residuals(ev, rows, first, fitted, ev->slope[0], ev->jacobian + (size - 1) * n);
    if (!(system->loss < system->bar))
        return false;
    differentiate(ev, rows, s, first, system);
    for (int top = 0; top < size; top += STRIP) {
        double products[STRIP * SYSTEM_STEP];
        int bottom = top + STRIP < size ? top + STRIP : size;
        ev->math->dot_rows(ev->jacobian + top * n, (size_t)(bottom - top), ev->jacobian,
                           (size_t)bottom, (size_t)n, products);
        for (int a = top; a < bottom; a++)
            for (int b = 0; b <= a; b++)
                system->gram[a][b] += products[(a - top) * bottom + b];
    }
    ev->spent += n * ((rows->loss == SYM_LOSS_LOGLOSS ? 20 : 3) + 0.3 * s->count) +
                 size * (size + STRIP) * (0.5 + 0.05 * n);
    return true;
}

bool system_build(evaluator *ev, const sample *rows, const expression *s, double bar,
                  normal_system *system) {
    bool valid = system_open(system, s);
    system->bar = bar;
    for (int first = 0; valid && first < rows->stride; first += rows->tile)
        valid = system_add_tile(ev, rows, s, first, system);
    for (int a = 0; valid && a < system->count; a++)
        valid = isfinite(system->gram[a][a]);
    return valid;
}
