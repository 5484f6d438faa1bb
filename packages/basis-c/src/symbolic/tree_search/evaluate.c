/* Values and reverse-mode derivatives of a sketch, a tile of rows at a time. */
#include <string.h>

#include "base/memory.h"
#include "symbolic/model/tree.h"
#include "symbolic/tree_search/lab.h"

#define EACH_ROW for (int i = 0; i < n; i++)

lab *lab_new(job *work, const samples *data, uint64_t seed) {
    lab *l = scratch_uninitialised(work, 1, 1, sizeof *l);
    if (l) {
        l->work = work, l->data = data, l->math = kernels_f64();
        l->stream = (random_stream){seed};
        l->spent = 0;
    }
    return l;
}

static void multiply(double *restrict product, const double *restrict factor, int n) {
    EACH_ROW product[i] *= factor[i];
}

static void copy_rows(double *target, const double *source, int n) {
    memcpy(target, source, (size_t)n * sizeof(double));
}

static void exponentiate(const lab *l, double *values, int n) {
    EACH_ROW {
        double below = values[i] < TREE_EXP_LIMIT ? values[i] : TREE_EXP_LIMIT;
        values[i] = below > -TREE_EXP_LIMIT ? below : -TREE_EXP_LIMIT;
    }
    l->math->apply(CURVE_DECAY, -1, values, (size_t)n);
}

static bool is_small_whole(const part *p) {
    return is_whole(p) && fabs(p->value) <= 32;
}

static void evaluate_term(lab *l, const sample *rows, const sketch *s, int term, int first) {
    int n = rows->tile;
    double *monomial = l->inner[term];
    bool any_real = false;
    EACH_CHILD(child, s, term) {
        const part *p = &s->parts[child];
        if (p->kind != PART_COLUMN || is_small_whole(p))
            continue;
        if (!any_real)
            EACH_ROW monomial[i] = 0;
        any_real = true;
        l->math->add_scaled(monomial, p->value, rows->logs + p->column * rows->length + first,
                            (size_t)n);
    }
    if (any_real)
        exponentiate(l, monomial, n);
    else
        EACH_ROW monomial[i] = 1;
    EACH_CHILD(child, s, term) {
        const part *p = &s->parts[child];
        if (p->kind != PART_COLUMN || !is_small_whole(p))
            continue;
        const double *base = (p->value > 0 ? rows->x : rows->inverse) + p->column * rows->length;
        for (int k = (int)fabs(p->value); k > 0; k--)
            multiply(monomial, base + first, n);
    }
    copy_rows(l->value[term], monomial, n);
    EACH_CHILD(child, s, term)
        if (is_factor(&s->parts[child]))
            multiply(l->value[term], l->value[child], n);
}

static bool all_positive(const double *values, int n) {
    EACH_ROW if (!(values[i] > 0)) return false;
    return true;
}

static bool raise_sum(lab *l, const part *p, const double *restrict sum, double *restrict value,
                      int n) {
    double size = fabs(p->value);
    if (!is_small_whole(p) && !all_positive(sum, n))
        return false;
    if (p->loose || !(size <= 32) || 2 * size != (int)(2 * size)) {
        EACH_ROW value[i] = p->value * log(sum[i]);
        exponentiate(l, value, n);
        l->spent += 12 * n;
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

static bool evaluate_factor(lab *l, const sketch *s, int index, int n) {
    const part *p = &s->parts[index];
    double *restrict sum = l->inner[index], *restrict value = l->value[index];
    EACH_ROW sum[i] = 0;
    EACH_CHILD(term, s, index)
        l->math->add_scaled(sum, s->parts[term].value, l->value[term], (size_t)n);
    switch (p->kind) {
    case PART_POWER:
        return raise_sum(l, p, sum, value, n);
    case PART_LOG:
        if (!all_positive(sum, n))
            return false;
        EACH_ROW value[i] = log(sum[i]);
        l->spent += 5 * n;
        return true;
    case PART_ABS:
        EACH_ROW value[i] = fabs(sum[i]);
        return true;
    case PART_EXP:
        copy_rows(value, sum, n);
        exponentiate(l, value, n);
        return true;
    default:
        copy_rows(value, sum, n);
        curve kind = p->kind == PART_SIN ? CURVE_SIN : p->kind == PART_COS ? CURVE_COS : CURVE_TANH;
        return l->math->apply(kind, 1, value, (size_t)n);
    }
}

const double *evaluate_tile(lab *l, const sample *rows, const sketch *s, int first) {
    l->spent += s->count * (20 + 0.7 * rows->tile);
    for (int index = s->count - 1; index >= 0; index--) {
        if (s->parts[index].kind == PART_TERM)
            evaluate_term(l, rows, s, index, first);
        else if (is_factor(&s->parts[index]) && !evaluate_factor(l, s, index, rows->tile))
            return NULL;
    }
    return s->broken ? NULL : l->value[0];
}

/* Reweighted least squares: the roots of the rows' curvatures, and the residuals times those.
 * Every loss but the squared one is doubled, so that its gradient is that of Σ residual². */
static double weigh_residuals(const lab *l, const sample *rows, int first,
                              const double *restrict fitted, double *restrict roots,
                              double *restrict residuals) {
    const double *y = rows->y + first, *weights = rows->weights + first;
    double loss = 0;
    int n = rows->tile;
    if (rows->loss == FIT_SQUARED) {
        copy_rows(roots, rows->roots + first, n);
        EACH_ROW residuals[i] = roots[i] * (y[i] - fitted[i]);
        return l->math->dot(residuals, residuals, (size_t)n);
    }
    EACH_ROW {
        double error = y[i] - fitted[i], size = fabs(error), curvature = 1, own = error * error;
        if (rows->loss == FIT_ABSOLUTE) {
            curvature = 1 / (size + 1e-7);
            own = 2 * size;
        } else if (rows->loss == FIT_HUBER && size > rows->huber_delta) {
            curvature = rows->huber_delta / size;
            own = rows->huber_delta * (2 * size - rows->huber_delta);
        } else if (rows->loss == FIT_LOGISTIC) {
            double odds = exp(-fabs(fitted[i])), likelier = 1 / (1 + odds);
            curvature = odds * likelier * likelier + 1e-6;
            error = (y[i] - (fitted[i] > 0 ? likelier : 1 - likelier)) / curvature;
            own = 2 * (fitted[i] * ((fitted[i] > 0) - y[i]) - log(likelier));
        }
        roots[i] = sqrt(weights[i] * curvature);
        residuals[i] = roots[i] * error;
        loss += weights[i] * own;
    }
    return loss;
}

/* Turns the derivative by a factor's value into that by its sum. */
static void pass_through(lab *l, const part *p, int index, int n) {
    double *restrict slope = l->slope[index], other[SAMPLE_TILE];
    const double *restrict sum = l->inner[index], *restrict value = l->value[index];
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
        l->math->apply(p->kind == PART_SIN ? CURVE_COS : CURVE_SIN, p->kind == PART_SIN ? 1 : -1,
                       other, (size_t)n);
        multiply(slope, other, n);
    }
}

static void differentiate(lab *l, const sample *rows, const sketch *s, int first,
                          const normal_system *system) {
    int n = rows->tile;
    for (int index = 1, next = 0; index < s->count; index++) {
        const part *p = &s->parts[index], *owner = &s->parts[p->parent];
        bool fitted = next < system->count && system->parts[next] == index;
        double *restrict row = fitted ? l->jacobian + next++ * n : NULL;
        if (p->kind == PART_TERM) {
            if (fitted)
                EACH_ROW row[i] = l->slope[p->parent][i] * l->value[index][i];
            continue;
        }
        const double *above = l->slope[owner->parent];
        double coefficient = owner->value;
        if (p->kind == PART_COLUMN) {
            const double *logs = rows->logs + p->column * rows->length + first;
            if (fitted)
                EACH_ROW row[i] = coefficient * above[i] * l->value[p->parent][i] * logs[i];
            continue;
        }
        double *slope = l->slope[index];
        EACH_ROW slope[i] = coefficient * above[i] * l->inner[p->parent][i];
        EACH_CHILD(sibling, s, p->parent)
            if (sibling != index && is_factor(&s->parts[sibling]))
                multiply(slope, l->value[sibling], n);
        if (fitted)
            EACH_ROW row[i] = slope[i] * l->value[index][i] * log(l->inner[index][i]);
        pass_through(l, p, index, n);
    }
}

bool system_open(normal_system *system, const sketch *s) {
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

bool system_add_tile(lab *l, const sample *rows, const sketch *s, int first,
                     normal_system *system) {
    enum { STRIP = 12 };
    const double *fitted = evaluate_tile(l, rows, s, first);
    int n = rows->tile, size = system->count + 1;
    if (!fitted)
        return false;
    system->loss +=
        weigh_residuals(l, rows, first, fitted, l->slope[0], l->jacobian + (size - 1) * n);
    if (!(system->loss < system->bar))
        return false;
    differentiate(l, rows, s, first, system);
    for (int top = 0; top < size; top += STRIP) {
        double products[STRIP * SYSTEM_STEP];
        int bottom = top + STRIP < size ? top + STRIP : size;
        l->math->dot_rows(l->jacobian + top * n, (size_t)(bottom - top), l->jacobian,
                          (size_t)bottom, (size_t)n, products);
        for (int a = top; a < bottom; a++)
            for (int b = 0; b <= a; b++)
                system->gram[a][b] += products[(a - top) * bottom + b];
    }
    l->spent += n * ((rows->loss == FIT_LOGISTIC ? 20 : 3) + 0.3 * s->count) +
                size * (size + STRIP) * (0.5 + 0.05 * n);
    return true;
}

bool system_build(lab *l, const sample *rows, const sketch *s, double bar, normal_system *system) {
    bool valid = system_open(system, s);
    system->bar = bar;
    for (int first = 0; valid && first < rows->length; first += rows->tile)
        valid = system_add_tile(l, rows, s, first, system);
    for (int a = 0; valid && a < system->count; a++)
        valid = isfinite(system->gram[a][a]);
    return valid;
}
