/* Reading numbers, against the C library. */
#include <stdlib.h>

#include "support.h"
#include "symbolic/model/decimal.h"

static bool reads_as_strtod(const char *text) {
    char *end;
    double value, expected = strtod(text, &end);
    return read_number(text, &value) == (size_t)(end - text) && value == expected;
}

void run_tests(void) {
    static const char *const TEXTS[] = {"0",
                                        "0.000",
                                        "8.314*x",
                                        ".5",
                                        "5.",
                                        "1e",
                                        "1e+",
                                        "2E3x",
                                        "6.674e-11",
                                        "6.62607015e-34",
                                        "1e23",
                                        "1e999",
                                        "1e-999",
                                        "4.9e-324",
                                        "1.7976931348623157e308",
                                        "0e999999999999",
                                        "x",
                                        ".",
                                        "0.00000000000000000000000000012345",
                                        "123456789012345678901234567890",
                                        "9.9999999999999999e22"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        CHECK(reads_as_strtod(TEXTS[i]));
    for (int i = 0; i < 2000; i++) {
        char text[40];
        double value = pow(10, draw_between(-320, 308)), read;
        snprintf(text, sizeof text, "%.17g", value);
        CHECK(read_number(text, &read) == strlen(text) && read == value);
    }
}
