/* The boxes that a subdivision has yet to settle, the most urgent first. */
#ifndef BASIS_SYMBOLIC_VERIFY_BOXES_H
#define BASIS_SYMBOLIC_VERIFY_BOXES_H

#include "base/job.h"
#include "symbolic/verify/interval.h"

typedef struct open_box {
    double urgency;
    double slack;    /* what rounding may add in the part of the box that was cut away */
    size_t variable; /* the one to split */
    size_t order;    /* among equals, the latest is first */
    interval *sides;
} open_box;

typedef struct box_queue {
    size_t variables, count, capacity, slots_used, pushed;
    open_box *heap;
    interval *slots;
} box_queue;

/* In scratch memory, for at most `wanted` boxes and 32 MiB of sides. */
bool box_queue_new(job *work, box_queue *queue, size_t variables, long wanted);
/* Copies the sides. There must be room. */
void box_queue_push(box_queue *queue, open_box box);
/* Its sides last until the next push. */
open_box box_queue_pop(box_queue *queue);

/* Where a side is split: at zero, where signs change, and by magnitude if it spans many. */
double side_middle(interval side);
bool side_can_split(interval side);
/* One half of a box, into `sides`. */
void box_half(const interval *box, size_t variables, size_t variable, bool upper, interval *sides);

#endif
