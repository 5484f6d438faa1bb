/* The vector functions against libm in long double, at the errors that kernels.h states. */
#include <float.h>

#include "support.h"

enum { COUNT = 48 * 1000 };

static long double exact(curve kind, long double t) {
    switch (kind) {
    case CURVE_TANH:
        return tanhl(t);
    case CURVE_RELU:
        return t > 0 ? t : 0;
    case CURVE_SIGMOID:
        return 1 / (1 + expl(-t));
    case CURVE_COS:
        return cosl(t);
    case CURVE_SIN:
        return sinl(t);
    case CURVE_DECAY:
        return expl(-t);
    case CURVE_MATERN:
        return (1 + sqrtl(t)) * expl(-sqrtl(t));
    default:
        return expl(-sqrtl(t));
    }
}

static bool apply(const kernels *cpu, curve kind, const double *arguments, double *values) {
    static float singles[COUNT];
    if (cpu->real_size == sizeof(double))
        return cpu->apply(kind, 1, memcpy(values, arguments, sizeof(double[COUNT])), COUNT);
    for (size_t i = 0; i < COUNT; i++)
        singles[i] = (float)arguments[i];
    bool finite = cpu->apply(kind, 1, singles, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = singles[i];
    return finite;
}

/* The worst error in units of the last place of the result, or of `floor` if that is larger. */
static double worst_ulps(const kernels *cpu, curve kind, double *arguments, double floor) {
    static double values[COUNT];
    bool single = cpu->real_size == sizeof(float);
    for (size_t i = 0; i < COUNT && single; i++)
        arguments[i] = (float)arguments[i];
    CHECK(apply(cpu, kind, arguments, values));
    double worst = 0;
    for (size_t i = 0; i < COUNT; i++) {
        long double wanted = exact(kind, arguments[i]);
        int exponent = ilogb(fmax(fabs((double)wanted), fmax(floor, DBL_MIN)));
        worst =
            worse(worst, (double)ldexpl(fabsl(values[i] - wanted), (single ? 23 : 52) - exponent));
    }
    return worst;
}

static double *evenly(double low, double high) {
    double *arguments = zeros(1, COUNT).at;
    for (size_t i = 0; i < COUNT; i++)
        arguments[i] = draw_between(low, high);
    return arguments;
}

static double *by_magnitude(double low_exponent, double high_exponent) {
    double *arguments = evenly(low_exponent, high_exponent);
    for (size_t i = 0; i < COUNT; i++)
        arguments[i] = copysign(pow(10, arguments[i]), draw_normal());
    return arguments;
}

static double *near_zeros_of_waves(void) {
    double *arguments = evenly(0, 1.3e6);
    for (size_t i = 0; i < COUNT; i++)
        arguments[i] = (i < 1000 ? (double)i : floor(arguments[i])) * (PI / 2);
    return arguments;
}

static void test_errors(const kernels *cpu) {
    bool single = cpu->real_size == sizeof(float);
    double limit = single ? 86 : 707, top = single ? 38 : 308, wave_floor = single ? 0.5 : 0;
    CHECK_BELOW(worst_ulps(cpu, CURVE_DECAY, evenly(0, limit), 0), 1.5);
    CHECK_BELOW(worst_ulps(cpu, CURVE_DECAY, evenly(0, 2), 0), 1.5);
    CHECK_BELOW(worst_ulps(cpu, CURVE_TANH, evenly(-3, 3), 0), 3.5);
    CHECK_BELOW(worst_ulps(cpu, CURVE_TANH, by_magnitude(-top + 1, top), 0), 3.5);
    CHECK_BELOW(worst_ulps(cpu, CURVE_SIGMOID, evenly(-limit, limit), 0), 3);
    CHECK_BELOW(worst_ulps(cpu, CURVE_SIGMOID, by_magnitude(-top, top), 1e-20), 3);
    CHECK_BELOW(worst_ulps(cpu, CURVE_RELU, by_magnitude(-top, top), 0), 0);
    for (curve wave = CURVE_COS; wave <= CURVE_SIN; wave++) {
        CHECK_BELOW(worst_ulps(cpu, wave, evenly(-10, 10), wave_floor), 3.5);
        CHECK_BELOW(worst_ulps(cpu, wave, by_magnitude(-3, 8), wave_floor), 3.5);
        CHECK_BELOW(worst_ulps(cpu, wave, by_magnitude(-top + 1, top), wave_floor), 3.5);
        CHECK_BELOW(worst_ulps(cpu, wave, near_zeros_of_waves(), wave_floor), 3.5);
    }
    /* The square root's rounding grows with the distance, so these are measured against 1. */
    CHECK_BELOW(worst_ulps(cpu, CURVE_MATERN, evenly(0, 100), 1), 2);
    CHECK_BELOW(worst_ulps(cpu, CURVE_MATERN_SLOPE, evenly(0, 100), 1), 2);
}

static void test_extremes(const kernels *cpu) {
    double *values = zeros(1, COUNT).at, *others = zeros(1, COUNT).at;
    for (curve kind = CURVE_TANH; kind <= CURVE_SIN; kind++) {
        double *arguments = evenly(-5, 5);
        apply(cpu, kind, arguments, values);
        arguments[0] = 1e30;
        CHECK(apply(cpu, kind, arguments, others));
        CHECK(memcmp(values + 1, others + 1, (COUNT - 1) * sizeof *values) == 0);
        arguments[COUNT - 1] = INFINITY;
        CHECK(!apply(cpu, kind, arguments, values));
        arguments[COUNT - 1] = NAN;
        CHECK(!apply(cpu, kind, arguments, values));
    }
    for (curve kind = CURVE_DECAY; kind <= CURVE_MATERN_SLOPE; kind++) {
        double *distances = zeros(1, COUNT).at;
        memcpy(distances, (double[]){0, 1e6, 1e30, INFINITY}, sizeof(double[4]));
        CHECK(apply(cpu, kind, distances, values));
        CHECK(values[0] == 1 && values[1] == 0 && values[2] == 0 && values[3] == 0);
    }
}

void run_tests(void) {
    test_errors(kernels_f64());
    test_errors(kernels_f32());
    test_extremes(kernels_f64());
    test_extremes(kernels_f32());
}
