/* A model's scores are the sum of its members'. Each kind of member is one file that fills a
 * `member_kind` and keeps its state to itself, and one entry in the table of member.c. */
#ifndef BASIS_MEMBERS_MEMBER_H
#define BASIS_MEMBERS_MEMBER_H

#include "linalg/dense.h"
#include "members/horizon.h"
#include "sections/sections.h"

typedef struct member member;

/* What users call each kind. Payloads store shares in this order. */
typedef enum { ROLE_EFFECTS, ROLE_INTERACTIONS, ROLE_THRESHOLDS, MEMBER_ROLES } member_role;
extern const char *const ROLE_NAMES[MEMBER_ROLES];

/* What a member's section of a file may refer to. */
typedef struct member_context {
    const schema *table;
    const member *earlier; /* the members before this one */
    size_t earlier_count;
    bool nested; /* whether they all lie in another member's section */
} member_context;

/* Rows are the caller's, from `first` on. Results span the member's own outputs. */
typedef struct member_kind {
    const char *tag; /* of its section in a file */
    member_role role;
    size_t state_size;
    /* Frees what the state points to. A failed fit or read may have left part of it zeroed. */
    void (*clear)(void *state);
    void (*write)(writer *out, const member *part);
    void (*read)(reader *in, const member_context *context, member *part);
    /* The operations that a row's scores cost. */
    double (*row_flops)(const member *part);
    void (*add_scores)(job *work, const member *part, const dataset *rows, size_t first,
                       dense scores);
    /* Multiplies each output's scores by a factor. */
    void (*scale)(job *work, member *part, const double *factors);
    /* Row i·columns + c of `contributions` is column c's part of the difference between the scores
     * of row i and those of the one row of `typical`: its Shapley value (shapley.h). */
    void (*add_contributions)(job *work, const member *part, const dataset *rows, size_t first,
                              const dataset *typical, dense contributions);
    /* Row i·outputs + r of `derivatives` is for output r of row i, and has an entry per column of
     * X. NULL if the scores are flat almost everywhere. */
    void (*add_derivatives)(job *work, const member *part, const dataset *rows, size_t first,
                            dense derivatives);
    /* Scores are `width` features × coefficients + intercepts. The last two are added to zeros, and
     * to the other members' intercepts. If these three are NULL, the scores are the features. */
    size_t (*width)(const member *part);
    void (*features)(job *work, const member *part, const dataset *rows, size_t first, dense out);
    void (*coefficients)(job *work, const member *part, dense slopes, double *intercepts);
    /* The mean size of the error that the member's own uncertainty adds to this prediction, in the
     * units of y. NULL except for a member of one output that knows this better than the error
     * model does. */
    double (*error_size)(const member *part, const dataset *rows, size_t row, double prediction);
} member_kind;

struct member {
    const member_kind *kind;
    size_t first_output, outputs;
    horizon valid;
    void *state;
};

/* With a zeroed state. It has no kind after a failure. */
member member_new(job *work, const member_kind *kind, size_t outputs);
void member_free(member *part);

/* A whole section. */
void member_write(writer *out, const member *part);
/* The result has no kind if no member comes next. Free it even after a failure. */
member member_read(sections *all, const member_context *context, size_t outputs);

#endif
