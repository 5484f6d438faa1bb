#include "ensemble/limits.h"

#include <float.h>

#include "base/variance.h"
#include "data/matrix.h"

/* An end of the range is a pile if WIDE_PILE_ROWS rows and PILE_SHARE of all rows have it. The
 * smaller share is enough if it is SHARP_PILE_RATIO times as common as the next value. For 0, the
 * smaller share and PILE_ROWS rows are enough. */
enum { PILE_ROWS = 3, WIDE_PILE_ROWS = 10, SHARP_PILE_RATIO = 3 };
static const double SHARP_PILE_SHARE = 0.01, PILE_SHARE = 0.05;
/* Errors below this share of y's deviation mean that y follows a law. */
static const double LAWFUL_ERROR = 0.1;
/* Several large effects that never met in training can multiply to an absurd prediction. So the log
 * link predicts at most this many times the largest y. */
static const double LOG_LINK_REACH = 1.5;

/* One end of y's range, and the value next to it, with the rows that have each. */
typedef struct range_end {
    double value, next;
    size_t count, next_count;
} range_end;

/* The lower end, or with a sign of −1 the upper one. */
static range_end end_of(const dataset *rows, size_t output, double sign) {
    range_end end = {INFINITY, INFINITY, 0, 0};
    for (size_t i = 0; i < rows->rows; i++) {
        double y = sign * matrix_at(rows->y, dataset_source_row(rows, i), output);
        if (y < end.value)
            end = (range_end){y, end.value, 0, end.count};
        else if (y > end.value && y < end.next)
            end = (range_end){end.value, y, end.count, 0};
        end.count += y == end.value;
        end.next_count += y == end.next;
    }
    end.value *= sign;
    return end;
}

static bool piles_at_zero(range_end low, size_t rows) {
    return low.value == 0 && (double)low.count >= fmax(PILE_ROWS, SHARP_PILE_SHARE * (double)rows);
}

link_kind link_of(const training_set *w, size_t output) {
    if (w->on.loss->link == LINK_LOG)
        return LINK_LOG;
    bool floored = w->on.loss->link == LINK_IDENTITY && !setting_given(w->set, PARAM_LOSS) &&
                   piles_at_zero(end_of(&w->rows, output, 1), w->rows.rows);
    return floored ? LINK_FLOOR : LINK_IDENTITY;
}

static bool is_pile(range_end end, size_t rows) {
    double share = end.count >= SHARP_PILE_RATIO * end.next_count ? SHARP_PILE_SHARE : PILE_SHARE;
    return (double)end.count >= fmax(WIDE_PILE_ROWS, share * (double)rows);
}

bounds bounds_of(const training_set *w, size_t output) {
    range_end low = end_of(&w->rows, output, 1), high = end_of(&w->rows, output, -1);
    double least = link_of(w, output) != LINK_IDENTITY ? 0 : -DBL_MAX;
    return (bounds){is_pile(low, w->rows.rows) ? low.value : least,
                    is_pile(high, w->rows.rows) ? high.value : DBL_MAX};
}

/* If y follows a law over a few values of x, all its values are about equally common, and the last
 * is no limit. It must then be clearly more common than the next. */
static bool is_limit(range_end end, size_t rows, bool lawful) {
    return is_pile(end, rows) && (!lawful || 2 * end.count > SHARP_PILE_RATIO * end.next_count);
}

/* LOG_LINK_REACH times the largest y would tell that one row's target. So the limit is rounded
 * down, to the mean of y times a power of 2^(1/4). */
static double log_link_limit(double largest, double mean) {
    return fmin(mean * exp2(floor(4 * log2(LOG_LINK_REACH * (largest / mean))) / 4), DBL_MAX);
}

bounds limits_of(const training_set *w, size_t r, dense held_out, bool forecasts) {
    if (setting_given(w->set, PARAM_LOSS))
        return (bounds){-DBL_MAX, DBL_MAX};
    running_variance targets = {0};
    double squares = 0;
    for (size_t i = 0; i < held_out.rows; i++) {
        double y = dense_row(w->on.targets, i)[r];
        variance_add(&targets, y, 1);
        squares +=
            pow(y - link_mean(w->on.loss->link, bounded_score(dense_row(held_out, i)[r])), 2);
    }
    bool lawful =
        sqrt(squares) <= LAWFUL_ERROR * targets.deviations.scale * sqrt(targets.deviations.sum);
    range_end low = end_of(&w->rows, w->first_output + r, 1),
              high = end_of(&w->rows, w->first_output + r, -1);
    /* The floor and the log link already keep predictions from going below 0. */
    bool linked = low.value == 0 && link_of(w, w->first_output + r) != LINK_IDENTITY;
    bool capped = w->on.loss->link == LINK_LOG && !lawful && !forecasts;
    return (bounds){!linked && is_limit(low, w->rows.rows, lawful) ? low.value : -DBL_MAX,
                    is_limit(high, w->rows.rows, lawful) ? high.value
                    : capped                             ? log_link_limit(high.value, w->scales[r])
                                                         : DBL_MAX};
}

bool has_negative_target(const training_set *w, size_t output) {
    return end_of(&w->rows, output, 1).value < 0;
}
