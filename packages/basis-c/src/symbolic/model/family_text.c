/* A family as text, without the terms, factors and offsets that change nothing. */
#include "symbolic/model/formula_text.h"

enum { FAMILY_DIGITS = 5 };

/* The sign that joins a value to a sum, or starts one. */
static void write_sign(writer *out, double value, bool first) {
    write_text(out, "%s", value < 0 ? (first ? "-" : " - ") : (first ? "" : " + "));
}

static void write_coefficient(writer *out, double value, bool first) {
    write_sign(out, value, first);
    if (fabs(value) != 1) {
        write_number(out, fabs(value), FAMILY_DIGITS);
        write_text(out, "*");
    }
}

static void write_argument(writer *out, const family_term *term, column_names columns) {
    write_coefficient(out, term->p0, true);
    write_source(out, term->a, columns);
    if (term->p1 != 0) {
        write_sign(out, term->p1, false);
        write_number(out, fabs(term->p1), FAMILY_DIGITS);
    }
}

static void write_term(writer *out, const family_term *term, column_names columns) {
    /* A and B stand for the sources, and Z for p0·A + p1. */
    static const char *const PATTERNS[FAMILY_OP_COUNT] = {"A + B",        "A - B",
                                                          "A*B",          "A/B",
                                                          "sin(Z)",       "cos(Z)",
                                                          "tanh(Z)",      "log(abs(Z) + 1e-6)",
                                                          "sqrt(abs(Z))", "exp(clamp(Z, -6, 6))"};
    bool square = term->op == FAMILY_MUL && term->a == term->b;
    for (const char *mark = square ? "A^2" : PATTERNS[term->op]; *mark; mark++)
        if (*mark == 'A' || *mark == 'B')
            write_source(out, *mark == 'A' ? term->a : term->b, columns);
        else if (*mark == 'Z')
            write_argument(out, term, columns);
        else
            write_bytes(out, mark, 1);
}

void write_family_text(writer *out, const family_formula *formula, column_names columns) {
    bool named[FAMILY_MAX_TERMS] = {0}, first = formula->bias == 0;
    family_mark_sources(formula, columns.count, named);
    for (size_t t = 0; t < formula->count; t++)
        if (named[t]) {
            write_text(out, "t%zu = ", t);
            write_term(out, &formula->terms[t], columns);
            write_text(out, "; ");
        }
    if (!first)
        write_number(out, formula->bias, FAMILY_DIGITS);
    for (size_t t = 0; t < formula->count; t++) {
        const family_term *term = &formula->terms[t];
        if (term->coefficient == 0)
            continue;
        write_coefficient(out, term->coefficient, first);
        first = false;
        bool brackets = !named[t] && term->op <= FAMILY_SUB && term->coefficient != 1;
        write_text(out, brackets ? "(" : "");
        if (named[t])
            write_source(out, columns.count + t, columns);
        else
            write_term(out, term, columns);
        write_text(out, brackets ? ")" : "");
    }
    if (first)
        write_text(out, "0");
}
