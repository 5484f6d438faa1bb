/* Formulas as the search holds them:
 *
 *     sum    = Σ term
 *     term   = coefficient · Π column^exponent · Π factor
 *     factor = sum^exponent, or exp, log, sin, cos, tanh or abs of a sum
 *
 * Every constant has one obvious place, and an exponent can move continuously, which turns much of
 * the search for a structure into a fit. Part 0 is the whole formula: a sum to the power 1.
 */
#ifndef BASIS_TREE_SEARCH_EXPRESSION_H
#define BASIS_TREE_SEARCH_EXPRESSION_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_PARTS = 128, MAX_COLUMNS = 32 };
/* Up to this power, a whole or half one is computed by products and roots. */
enum { MAX_WHOLE_POWER = 32 };

/* A part whose value is 0 is dropped. So one that is to start from nothing gets this, which is
 * small in the search's units. */
#define NEARLY_ZERO 1e-3
/* The same for an exponent, which a column's logarithm multiplies. */
#define NEARLY_ZERO_EXPONENT 1e-6

typedef enum part_kind {
    PART_TERM,
    PART_COLUMN,
    PART_POWER,
    PART_EXP,
    PART_LOG,
    PART_SIN,
    PART_COS,
    PART_TANH,
    PART_ABS,
    PART_GONE
} part_kind;

typedef struct part {
    double value; /* a coefficient or an exponent; 1 for a function */
    part_kind kind;
    int parent, column;
    int end;     /* when packed, its descendants lie between itself and this */
    bool loose;  /* an exponent that is fitted */
    bool frozen; /* left out of fits */
} part;

typedef struct expression {
    int count;
    bool broken; /* it outgrew MAX_PARTS */
    double loss;
    double length; /* of its description: see length_price.h */
    int nodes;
    bool barred;               /* it needs an operator that is not allowed */
    part parts[MAX_PARTS + 1]; /* the last takes the writes of a broken expression */
} expression;

/* A bit per column. */
typedef uint32_t column_set;

static inline bool set_has(column_set set, int column) {
    return set >> column & 1;
}

/* For packed expressions. */
#define EACH_CHILD(child, s, owner)                                                                \
    for (int child = (owner) + 1; child < (s)->parts[owner].end; child = (s)->parts[child].end)

static inline bool is_factor(const part *p) {
    return p->kind >= PART_POWER;
}

static inline bool is_whole(const part *p) {
    return !p->loose && p->value == (double)(int)fmin(fmax(p->value, -1e6), 1e6);
}

static inline bool is_leaf(const expression *s, int index) {
    return s->parts[index].end == index + 1;
}

static inline bool has_one_child(const expression *s, int index) {
    return !is_leaf(s, index) && s->parts[index + 1].end == s->parts[index].end;
}

void expression_clear(expression *s);
/* Edits append, reassign parents or mark parts as gone; expression_pack then restores the order. */
int expression_add(expression *s, int parent, part_kind kind, double value);
int expression_add_column(expression *s, int term, int column, double exponent);
/* Copies a part of a packed expression, with its descendants. The two expressions may be the same.
 */
int expression_graft(expression *s, int parent, const expression *source, int index);
/* Puts the parts in preorder, without those that are gone or have the value 0. */
void expression_pack(expression *s);

void expression_scale_sum(expression *s, int factor, double scale);
void expression_freeze(expression *s, int first, bool frozen);
column_set expression_columns(const expression *s);
/* Equal for parts that differ only in their own value, or in the order of their descendants. */
uint64_t expression_signature(const expression *s, int index);
/* The term with coefficient ±1 that fixes the scale of a sum under a power or abs, or −1. */
int expression_pivot(const expression *s, int factor);
/* Moves the size of a term's coefficient out of such a sum. */
void expression_set_pivot(expression *s, int term);

/* Packs, and applies identities until none is left. They hold where `positive` columns are. */
void expression_simplify(expression *s, column_set positive);

#endif
