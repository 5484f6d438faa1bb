#include "symbolic/family_search/guide.h"

#include <float.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sizes.h"

bool guide_open(job *work, guide *from, const sym_settings *set, const family_rows *training,
                double penalty) {
    size_t rows = training->count, count = min_size(rows, GUIDE_ROWS), inputs = training->inputs;
    double *memory = memory_doubles(work, inputs + 2, count);
    if (!memory)
        return false;
    double *roots = memory + inputs * count, *targets = roots + count;
    *from = (guide){.training = *training,
                    .sample = {memory, roots, targets, inputs, count, count},
                    .terms = sym_size(set, SYM_TERMS),
                    .operators = set->operators,
                    .hierarchical = sym_size(set, SYM_HIERARCHICAL),
                    .scale_aware = sym_size(set, SYM_SCALE_AWARE),
                    .ridge = set->values[SYM_RIDGE],
                    .penalty = penalty,
                    .memory = memory};

    /* One row from each of `count` runs covers sorted data, without aliasing periodic data. */
    random_stream stream = {sym_size(set, SYM_SEED)};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = part_start(rows, count, i);
        size_t row = first + (size_t)random_below(&stream, part_start(rows, count, i + 1) - first);
        for (size_t j = 0; j < inputs; j++)
            memory[j * count + i] = training->columns[j * training->step + row];
        targets[i] = training->targets[row];
        roots[i] = training->roots[row];
        total += roots[i] * roots[i];
    }
    for (size_t i = 0; i < count; i++)
        roots[i] /= sqrt(total);
    return true;
}

void guide_free(guide *from) {
    memory_free(from->memory);
}

family_block guide_block(job *work, const guide *from) {
    const family_rows *sample = &from->sample;
    return (family_block){sample->columns,
                          sample->inputs,
                          sample->step,
                          sample->count,
                          scratch_uninitialised(work, from->terms, GUIDE_ROWS, sizeof(double)),
                          GUIDE_ROWS};
}

source_scale guide_scale(const guide *from, const family_block *block, size_t source) {
    if (!from->scale_aware)
        return (source_scale){0, 1};
    const double *values = family_source(block, source), *roots = from->sample.roots;
    double shift = 0, square = 0;
    for (size_t i = 0; i < block->rows; i++) {
        double gap = roots[i] * (values[i] - values[0]);
        shift += roots[i] * gap;
        square += gap * gap;
    }
    double variance = square - shift * shift;
    return (source_scale){values[0] + shift, variance > 0 ? sqrt(variance) : 1};
}

void guide_scales(job *work, const guide *from, const family_formula *formula,
                  source_scale *scales) {
    scratch_mark mark = scratch_top(work);
    family_block block = guide_block(work, from);
    if (block.terms && from->hierarchical)
        fill_terms(formula, NULL, 0, &block);
    for (size_t t = 0; t < formula->count; t++)
        scales[t] = block.terms && family_is_unary(formula->terms[t].op)
                        ? guide_scale(from, &block, formula->terms[t].a)
                        : (source_scale){0, 1};
    scratch_release(work, mark);
}

void move_argument(family_term *term, source_scale scale, double slope, double shift) {
    double p0 = to_float32(term->p0 + slope / scale.spread);
    double p1 = to_float32(term->p1 + shift - (p0 - term->p0) * scale.mean);
    if (isfinite(p0) && isfinite(p1)) {
        term->p0 = p0;
        /* A shift that float32 inputs cannot resolve would only clutter the text. */
        term->p1 = fabs(p1) > FLT_EPSILON * fabs(p0) * scale.spread ? p1 : 0;
    }
}
