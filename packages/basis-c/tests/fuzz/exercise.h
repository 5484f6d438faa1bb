/* Gives bytes to a payload reader or the template parser, then uses whatever loads. A broken
 * promise aborts. */
#ifndef BASIS_TESTS_FUZZ_EXERCISE_H
#define BASIS_TESTS_FUZZ_EXERCISE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "data/matrix.h"

/* Each returns whether the payload loaded. */
bool exercise_basis(const uint8_t *payload, size_t size);
bool exercise_symbolic(const uint8_t *payload, size_t size);
bool exercise_template(const uint8_t *payload, size_t size);

static inline bool exercise(const uint8_t *payload, size_t size) {
    if (size > 0 && payload[0] == 'T')
        return exercise_template(payload, size);
    return (size > 0 && payload[0] == 'S' ? exercise_symbolic : exercise_basis)(payload, size);
}

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: failed: %s (%s)\n", __FILE__, __LINE__, #condition,    \
                            basis_last_error()),                                                   \
                    abort()))

/* A call may refuse, but what it does give is finite. */
#define REQUIRE_FINITE(call, values, count) REQUIRE((call) != BASIS_OK || all_finite(values, count))

enum { PROBE_ROWS = 3 };

/* Rows of any width, in no memory: each has one value throughout. */
static inline basis_matrix probe_rows(size_t cols) {
    static const double VALUES[PROBE_ROWS] = {0, 0.75, -3};
    return (basis_matrix){VALUES, BASIS_FLOAT64, PROBE_ROWS, cols, sizeof(double), 0, NULL};
}

/* JSON and formulas spell only finite numbers. */
static inline void require_plain_text(basis_status status, char **text) {
    REQUIRE(status == BASIS_OK && !strstr(*text, "nan") && !strstr(*text, "inf"));
    basis_free(*text);
}

#endif
