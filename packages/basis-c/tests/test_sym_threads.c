/* Searches on data large enough to start threads. */
#include "sym_support.h"

static void test_threads_do_not_change_bytes(const char *params, size_t count) {
    table rows = draw_law(count, 0.05);
    CHECK(same_bytes(sym_fitted_bytes(BASIS_REGRESSOR, params, rows, 1),
                     sym_fitted_bytes(BASIS_REGRESSOR, params, rows, 3)));
}

void run_tests(void) {
    test_threads_do_not_change_bytes("population: 32 generations: 2", 1500);
    test_threads_do_not_change_bytes(
        "strategy: family population: 32 generations: 3 polish_passes: 1", 3000);
}
