/* One check of one formula: its claim, its box, the effort left, and the tools that checks share.
 */
#ifndef BASIS_SYMBOLIC_VERIFY_INQUIRY_H
#define BASIS_SYMBOLIC_VERIFY_INQUIRY_H

#include "base/json.h"
#include "symbolic/verify/program.h"

/* A request has the last of these that any of its checks has. */
typedef enum verdict { PROVED, UNKNOWN, UNSUPPORTED, COUNTEREXAMPLE } verdict;

typedef struct inquiry {
    job *work;
    writer *out; /* takes the members of the result that belong to its kind */
    bool for_solver;

    const subject *formula, *other;
    size_t features, feature;
    interval *bounds;    /* per feature */
    bool bounded;        /* the caller gave some */
    const entry *points; /* to try first */
    const entry **names; /* of the features, sorted, if they have any */
    interval limits;
    double direction, tolerance; /* a tolerance of NAN is yet to be chosen */
    long effort;                 /* passes over the program that are left */

    const char *method, *reason;
    char worded[96]; /* room for a reason with a number in it */
    bool refuted;
    double *point; /* per feature; once refuted, the counterexample */

    program code;
    int result, other_result;
    interval box[PROGRAM_VARIABLES], slopes[PROGRAM_VARIABLES];
    interval values[PROGRAM_STEPS], workspace[PROGRAM_STEPS];
} inquiry;

verdict check_range(inquiry *check);
verdict check_domain(inquiry *check);
verdict check_monotonicity(inquiry *check);
verdict check_equivalence(inquiry *check);

/* From here on, boxes and positions have an entry per variable of the program. */

/* Lowers the formulas and sets the box. */
void inquiry_begin(inquiry *check);
/* Whether it is proved that no unguarded formula is undefined, or overflows, in the box. */
bool inquiry_is_defined(inquiry *check);
bool inquiry_has_family(const inquiry *check);
/* Each spends effort, and leaves the enclosures of all steps up to `last` in check->values. */
interval inquiry_enclose(inquiry *check, int last, arithmetic kind, const interval *box);
interval inquiry_enclose_at(inquiry *check, int last, arithmetic kind, const double *position);
/* Sets check->point, moving the position into the bounds and, where it can, onto float32. */
void inquiry_place(inquiry *check, double *position);
void inquiry_write_point(inquiry *check, const char *key);
void inquiry_write_box(inquiry *check, const char *key, const interval *sides, size_t count);
/* Unless the caller gave one: `share` of 1, or of the formulas' size if that is less. */
void inquiry_choose_tolerance(inquiry *check, double share);
/* The most by which rounding moves the step, or the difference between two of its values. Splitting
 * the box helps where an enclosure of a divisor holds a zero that the divisor does not. */
double inquiry_rounding(inquiry *check, int step, int splits);
/* For a claim about the exact step: by how much more than the tolerance predictions can miss it. */
void inquiry_write_rounding(inquiry *check, int step);

/* The caller's points, then a fixed sample of the box. False after the last. */
bool inquiry_probe(const inquiry *check, size_t index, double *position);

/* Whether the evaluator contradicts the claim there. It may move the position. */
typedef bool refutation(inquiry *check, double *position, const void *context);
void inquiry_try_probes(inquiry *check, refutation *refutes);

/* The claim that sign × step ≤ limit. */
typedef struct ceiling {
    int step;
    arithmetic kind;
    double sign, limit;
    bool tight; /* go on until the bound is close, even once the claim is decided */
    refutation *refutes;
    const void *context;
} ceiling;

/* An upper bound on sign × step over the box, for at most this effort. Sets check->refuted. */
double inquiry_maximise(inquiry *check, const ceiling *claim, long effort);

/* What a solver would have to show, in exact arithmetic: see basis_verify.h. With AS_COMPUTED, the
 * limits are narrowed by the most that rounding can add. Writes nothing if no solver could. */
void inquiry_write_problem(inquiry *check, const protection *claims, size_t count, arithmetic kind);

#endif
