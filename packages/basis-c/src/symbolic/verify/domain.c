/* Whether the evaluator reaches a protection: each is a range claim about one step. */
#include <string.h>

#include "symbolic/verify/inquiry.h"

enum { BISECTIONS = 120 };

static bool reaches_protection(inquiry *check, double *position, const void *context) {
    (void)context;
    size_t place;
    inquiry_place(check, position);
    if (check->other)
        return !isfinite(subject_value(check->formula, check->point) +
                         subject_value(check->other, check->point));
    return subject_protection(check->formula, check->point, &place) != NULL;
}

/* A point at which `step` has this sign. */
typedef struct anchor {
    int step;
    double sign, position[PROGRAM_VARIABLES];
} anchor;

/* Sampling would never come within 1e-12 of a zero, so it is found between two signs. */
static bool reaches_zero(inquiry *check, double *position, const void *context) {
    anchor near = *(const anchor *)context;
    double middle[PROGRAM_VARIABLES];
    if (reaches_protection(check, position, NULL))
        return true;
    for (int i = 0; i < BISECTIONS; i++) {
        for (size_t j = 0; j < check->code.variables; j++)
            middle[j] = (near.position[j] + position[j]) / 2;
        if (reaches_protection(check, middle, NULL))
            return true;
        bool same_sign =
            near.sign * inquiry_enclose_at(check, near.step, AS_COMPUTED, middle).low > 0;
        memcpy(same_sign ? near.position : position, middle,
               check->code.variables * sizeof *middle);
    }
    return false;
}

static bool holds(inquiry *check, ceiling claim, long effort) {
    return claim.limit == INFINITY || inquiry_maximise(check, &claim, effort) <= claim.limit;
}

static bool keeps_its_sign(inquiry *check, const protection *guard, long effort) {
    anchor start = {.step = check->code.steps[guard->step].a};
    inquiry_probe(check, 0, start.position);
    inquiry_place(check, start.position);
    start.sign =
        inquiry_enclose_at(check, start.step, AS_COMPUTED, start.position).low > 0 ? 1 : -1;
    ceiling claim = {start.step, AS_COMPUTED,  -start.sign, -guard->allowed.low,
                     false,      reaches_zero, &start};
    return holds(check, claim, effort);
}

static bool is_out_of_reach(inquiry *check, const protection *guard, long effort) {
    if (guard->keeps_from_zero && keeps_its_sign(check, guard, effort / 2))
        return true;
    ceiling below = {guard->step, AS_COMPUTED,        -1,  -guard->allowed.low,
                     false,       reaches_protection, NULL};
    ceiling above = below;
    above.sign = 1;
    above.limit = guard->allowed.high;
    bool from_below = holds(check, below, effort / 2);
    return holds(check, above, effort / 2) && from_below;
}

bool inquiry_is_defined(inquiry *check) {
    const program *code = &check->code;
    long effort = check->effort;
    bool defined = true;
    for (size_t i = 0; i < code->protection_count && defined; i++) {
        const protection *guard = &code->protections[i];
        if (guard->unguarded &&
            !interval_within(inquiry_enclose(check, guard->step, AS_COMPUTED, check->box),
                             guard->allowed))
            defined = is_out_of_reach(check, guard, check->effort / 2);
    }
    check->refuted = false;
    check->effort = effort;
    return defined;
}

verdict check_domain(inquiry *check) {
    protection *guards = check->code.protections;
    size_t doubtful = 0, open = 0;
    inquiry_enclose(check, check->code.count - 1, AS_COMPUTED, check->box);
    for (size_t i = 0; i < check->code.protection_count; i++)
        if (!interval_within(check->values[guards[i].step], guards[i].allowed))
            guards[doubtful++] = guards[i];
    if (doubtful)
        inquiry_try_probes(check, reaches_protection);
    for (size_t i = 0; i < doubtful && !check->refuted; i++)
        if (!is_out_of_reach(check, &guards[i], check->effort / (long)(doubtful - i)))
            guards[open++] = guards[i];

    if (check->refuted) {
        size_t place;
        check->reason = subject_protection(check->formula, check->point, &place);
        inquiry_write_point(check, "point");
        if (check->formula->type == SUBJECT_TREE)
            json_count(check->out, "node", place);
        else if (place < check->formula->family.count)
            json_count(check->out, "term", place);
        return COUNTEREXAMPLE;
    }
    if (open)
        inquiry_write_problem(check, guards, open, AS_COMPUTED);
    return open ? UNKNOWN : PROVED;
}
