#include "members/shapley.h"

#include <string.h>

#include "base/random.h"
#include "data/matrix.h"
#include "data/lexicon.h"

void shapley_add(dense worth, const size_t *columns, size_t players, dense contributions) {
    /* 1/(n·C(n − 1, |S|)) */
    static const double WEIGHTS[MAX_EXACT_PLAYERS + 1][MAX_EXACT_PLAYERS] = {
        {0},
        {1},
        {1. / 2, 1. / 2},
        {1. / 3, 1. / 6, 1. / 3},
        {1. / 4, 1. / 12, 1. / 12, 1. / 4},
        {1. / 5, 1. / 20, 1. / 30, 1. / 20, 1. / 5},
        {1. / 6, 1. / 30, 1. / 60, 1. / 60, 1. / 30, 1. / 6}};
    unsigned all = (1u << players) - 1;
    for (unsigned set = 0; set < all; set++) {
        double weight = WEIGHTS[players][__builtin_popcount(set)];
        for (unsigned absent = all & ~set; absent; absent &= absent - 1) {
            int p = __builtin_ctz(absent);
            const double *with = dense_row(worth, set | 1u << p), *without = dense_row(worth, set);
            for (size_t r = 0; r < worth.cols; r++)
                dense_row(contributions, columns[p])[r] += weight * (with[r] - without[r]);
        }
    }
}

/* A row's cells, with its word scores. */
typedef struct row_cells {
    const schema *table;
    double *at;
} row_cells;

static size_t score_count(const column_schema *column) {
    return column->words ? column->words->scores : 0;
}

static void copy_column(row_cells from, size_t c, double *to) {
    const column_schema *column = &from.table->column[c];
    to[c] = from.at[c];
    for (size_t k = 0; k < score_count(column); k++)
        to[column->first_score + k] = from.at[column->first_score + k];
}

/* Lists the columns that are read, and in which the row differs from the typical one. */
static size_t find_players(const bool *is_read, row_cells own, const double *usual,
                           size_t *players) {
    size_t count = 0;
    for (size_t c = 0; c < own.table->columns; c++) {
        bool same = own.at[c] == usual[c] || (isnan(own.at[c]) && isnan(usual[c]));
        if (is_read[c] && (!same || own.table->column[c].words))
            players[count++] = c;
    }
    return count;
}

/* A row of the typical cells with some of the row's own, for each set or each step of each order.
 * `joined` gets the column that each step adds. */
static void mix_rows(row_cells own, const double *usual, size_t *players, size_t count,
                     dense mixed, size_t *joined) {
    dense_assign(mixed, (strided){usual, 0, 1});
    random_stream stream = {0};
    for (size_t at = 1; at < mixed.rows; at++) {
        double *cells = dense_row(mixed, at);
        if (count <= MAX_EXACT_PLAYERS) {
            for (size_t p = 0; p < count; p++)
                if (at >> p & 1)
 copy_column(own, players[p], cells);
            continue;
        }
        size_t order = (at - 1) / count, step = (at - 1) % count;
        if (order % 2 == 0 && step == 0)
            random_shuffle(&stream, players, count, sizeof *players);
        if (step)
            memcpy(cells, dense_row(mixed, at - 1), mixed.cols * sizeof *cells);
        joined[at] = players[order % 2 ? count - 1 - step : step];
        copy_column(own, joined[at], cells);
    }
}

void shapley_by_scoring(job *work, const member *part, const coordinates *axes, const dataset *rows,
                        size_t first, const dataset *typical, dense contributions) {
    scratch_mark start = scratch_top(work);
    size_t columns = rows->schema->columns,
           *players = scratch_new(work, columns, 1, sizeof *players);
    bool *is_read = scratch_new(work, columns, 1, sizeof *is_read);
    size_t width = schema_cells(rows->schema);
 row_cells own = {rows->schema, scratch_doubles(work, width, 1)};
 double *usual = scratch_doubles(work, width, 1);
    if (!job_ok(work))
        return;
    for (size_t at = 0; at < 2 * axes->encoder.width; at++)
        is_read[variable_column(&axes->each[at / 2].of, (int)(at % 2))] = true;
    dataset_cells_and_scores(typical, 0, usual);
    scratch_mark mark = scratch_top(work);
    for (size_t i = 0; i < contributions.rows / columns && job_poll(work); i++) {
        dataset_cells_and_scores(rows, first + i, own.at);
        size_t count = find_players(is_read, own, usual, players);
        bool exact = count <= MAX_EXACT_PLAYERS;
        size_t total = exact ? (size_t)1 << count : 1 + shapley_orders(count) * count;
        dense mixed = dense_scratch(work, total, width),
              worth = dense_scratch(work, total, part->outputs);
        dense out = dense_block(contributions, i * columns, 0, columns, part->outputs);
        size_t *joined = scratch_new(work, total, 1, sizeof *joined);
        if (!job_ok(work))
            return;
        mix_rows(own, usual, players, count, mixed, joined);
        basis_matrix x = matrix_of_rows(mixed.at, total, width, mixed.step);
        part->kind->add_scores(
            work, part,
            &(dataset){.x = &x, .rows = total, .inputs = columns, .schema = rows->schema}, 0,
            worth);
        if (exact)
            shapley_add(worth, players, count, out);
        for (size_t at = 1; at < total && !exact; at++)
            for (size_t r = 0; r < part->outputs; r++)
                dense_row(out, joined[at])[r] +=
                    (dense_row(worth, at)[r] - dense_row(worth, (at - 1) % count ? at - 1 : 0)[r]) /
                    (double)shapley_orders(count);
        scratch_release(work, mark);
    }
    scratch_release(work, start);
}
