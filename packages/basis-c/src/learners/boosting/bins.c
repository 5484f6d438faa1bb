#include "learners/boosting/bins.h"

#include "base/numbers.h"
#include "base/parallel.h"

/* A jump within a bin is misplaced for half its rows, which in a clean table can be most of the
 * error. Bins of 100 rows made a sharp rule on 5000 rows a fifth worse, for a few percent less
 * time. */
enum { ROWS_PER_BIN = 12, MIN_BINS = 64 };

typedef struct binning {
    const encoding *space;
    const folds *split;
    size_t bins;
    binned_inputs *made;
} binning;

static bool is_shared(const binning *all, size_t fold, size_t j) {
    return fold < all->split->validated && !all->space->by_fold[j];
}

static void bin_input(job *worker, void *context, size_t task) {
    const binning *all = context;
    size_t rows = all->made->rows, fold = task / all->made->count, j = task % all->made->count;
    double *values =
        is_shared(all, fold, j) ? NULL : scratch_uninitialised(worker, rows, 1, sizeof *values);
    if (!values)
        return;
    for (size_t i = 0; i < rows; i++)
        values[i] = encoding_at(all->space, all->split, fold, i, j);
    training_variable of = summarise_values(worker, values, rows);
    if (!job_ok(worker))
        return;
    binned_input *own = &all->made[fold].each[j];
    own->border_count = variable_borders(&of, all->bins, own->borders);
    for (size_t i = 0; i < rows; i++)
        own->bins[i] = (uint8_t)sorted_position(own->borders, own->border_count, values[i]);
}

binned_inputs *bin_encoding(job *work, const encoding *space, const folds *split) {
    size_t rows = space->points.rows, count = space->points.cols, sets = split->validated + 1;
    binning all = {space, split, min_size(MAX_BINS, max_size(MIN_BINS, rows / ROWS_PER_BIN)),
                   scratch_new(work, sets, 1, sizeof(binned_inputs))};
    for (size_t f = 0; f < sets && job_ok(work); f++) {
        all.made[f] = (binned_inputs){
            rows, count, scratch_new(work, count, 1, sizeof(binned_input)), space->directions};
        for (size_t j = 0; j < count && job_ok(work); j++)
            if (!is_shared(&all, f, j))
                all.made[f].each[j] = (binned_input){scratch_new(work, binned_step(rows), 1, 1),
                                                     scratch_doubles(work, all.bins, 1), 0};
    }
    parallel_for(work, sets * count, 500 * (double)rows * (double)count, bin_input, &all);
    for (size_t task = 0; task < sets * count && job_ok(work); task++)
        if (is_shared(&all, task / count, task % count))
            all.made[task / count].each[task % count] = all.made[sets - 1].each[task % count];
    return all.made;
}
