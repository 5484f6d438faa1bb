#include "symbolic/verify/boxes.h"

#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"

enum { MOST_SIDES = 1 << 21 };

bool box_queue_new(job *work, box_queue *queue, size_t variables, long wanted) {
    size_t capacity = min_size(wanted > 0 ? (size_t)wanted : 0, MOST_SIDES / (variables + 1)) + 2;
    *queue = (box_queue){.variables = variables, .capacity = capacity};
    queue->heap = scratch_uninitialised(work, capacity, 1, sizeof *queue->heap);
    queue->slots = scratch_uninitialised(work, capacity, variables + 1, sizeof *queue->slots);
    return job_ok(work);
}

static bool precedes(const open_box *a, const open_box *b) {
    return a->urgency != b->urgency ? a->urgency > b->urgency : a->order > b->order;
}

/* Entries past the end of the heap keep the slots that are free. */
void box_queue_push(box_queue *queue, open_box box) {
    size_t at = queue->count++;
    interval *slot = at < queue->slots_used ? queue->heap[at].sides
                                            : queue->slots + queue->slots_used++ * queue->variables;
    box.sides = memcpy(slot, box.sides, queue->variables * sizeof *slot);
    box.order = queue->pushed++;
    for (; at && precedes(&box, &queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = box;
}

open_box box_queue_pop(box_queue *queue) {
    open_box *heap = queue->heap, first = heap[0], last = heap[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    heap[queue->count] = first;
    return first;
}

double side_middle(interval side) {
    if (side.low < 0 && side.high > 0)
        return 0;
    interval size = interval_abs(side);
    double near = greater(size.low, 1);
    return size.high > 1e4 * near ? copysign(sqrt(near) * sqrt(size.high), side.low + side.high)
                                  : side.low + (side.high - side.low) / 2;
}

bool side_can_split(interval side) {
    double middle = side_middle(side);
    return middle > side.low && middle < side.high;
}

void box_half(const interval *box, size_t variables, size_t variable, bool upper, interval *sides) {
    memcpy(sides, box, variables * sizeof *sides);
    *(upper ? &sides[variable].low : &sides[variable].high) = side_middle(box[variable]);
}
