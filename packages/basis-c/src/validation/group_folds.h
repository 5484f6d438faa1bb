/* Errors on new groups: each row is judged by a ridge fit that lacks its whole group. */
#ifndef BASIS_VALIDATION_GROUP_FOLDS_H
#define BASIS_VALIDATION_GROUP_FOLDS_H

#include "solvers/ridge_system.h"

enum { GROUP_FOLDS = 5 };

/* Zeroed if the rows have no groups. */
typedef struct group_folds {
    size_t count;
    summary others[GROUP_FOLDS]; /* of the rows outside each fold */
} group_folds;

group_folds group_folds_new(job *work, const feature_map *map, summary_form form,
                            const dataset *rows);
void group_folds_free(group_folds *split);
/* As ridge_left_out_errors. */
void group_folds_errors(job *work, const group_folds *split, const feature_map *map, double alpha,
                        const dataset *rows, dense errors);

/* So few rows of each group that leaving one out is much like leaving out its group. */
dataset few_of_each_group(job *work, const dataset *rows);

#endif
