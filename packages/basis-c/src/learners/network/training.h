/* One network in float32 while it is trained. members/network_member.h has its form. */
#ifndef BASIS_LEARNERS_NETWORK_TRAINING_H
#define BASIS_LEARNERS_NETWORK_TRAINING_H

#include "base/random.h"
#include "members/network_member.h"
#include "validation/folds.h"

typedef struct network_problem {
    const folded_targets *on;
    dense offsets;
    size_t inputs, waves, units, batch; /* the last two are multiples of NETWORK_LANES */
    const uint8_t *wave_counts;
    const int *directions; /* per input, or NULL; one that has a direction has no waves */
    double rate;
} network_problem;

/* Its arrays are scratch memory. */
typedef struct trainee {
    const network_problem *problem;
    const float *points; /* rows × inputs, warped */
    adam_state state;
    float *best; /* the average at the round that did best */
    size_t steps;
    random_stream stream;
    /* The rows that it learns from, in a random order of which `used` have been taken. */
    uint32_t *order;
    size_t count, used;
} trainee;

trainee trainee_new(job *work, const network_problem *problem, const float *points, uint64_t seed);
/* From now on it learns from all rows but those from `first` to `end`. */
void trainee_leave_out(trainee *net, size_t first, size_t end);
void trainee_learn(job *work, trainee *net, size_t steps);
/* Adds the averaged network's scores for the rows from `first` on, without the offsets. */
void trainee_add_scores(job *work, const trainee *net, size_t first, double factor, dense scores);
/* Saves the average as the best so far, or goes back to that. */
void trainee_mark_best(const trainee *net);
void trainee_return_to_best(const trainee *net);
/* Writes the averaged network, with its weights rounded for a file. */
void trainee_keep(const trainee *net, network *kept);

#endif
