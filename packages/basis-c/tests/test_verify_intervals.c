/* The verifier's interval arithmetic, to the last bit, against long double. */
#include "support.h"
#include "symbolic/verify/interval.h"

static random_stream stream = {1};

/* Short and full mantissas, at sizes up to underflow and overflow. */
static double draw_number(void) {
    double value = random_normal(&stream);
    if (random_below(&stream, 3) == 0)
        value = round(4 * value) / 2;
    int spread = random_below(&stream, 8) ? 4 : 700;
    return ldexp(value, (int)random_below(&stream, (uint64_t)(2 * spread)) - spread);
}

static interval draw_around(double inside) {
    return random_below(&stream, 2)
               ? interval_at(inside)
               : interval_hull(interval_at(inside), interval_at(draw_number()));
}

static bool holds(interval enclosure, long double value) {
    return enclosure.low <= value && value <= enclosure.high;
}

static void test_enclosures(void) {
    for (int trial = 0; trial < 20000; trial++) {
        double x = draw_number(), y = draw_number();
        interval a = draw_around(x), b = draw_around(y), size = interval_abs(a);
        long double wide = x;
        double guarded = fabs(y) >= 0.25 ? y : y < 0 ? -0.25 : 0.25;
        CHECK(holds(interval_add(a, b, true), wide + y) && holds(interval_add(a, b, false), x + y));
        CHECK(holds(interval_mul(a, b, true), wide * y) && holds(interval_mul(a, b, false), x * y));
        CHECK(holds(interval_square(a, true), wide * wide));
        CHECK(holds(interval_guarded_div(a, b, 0.25, true), wide / guarded));
        CHECK(holds(interval_guarded_div(a, b, 0.25, false), x / guarded));
        CHECK(holds(interval_sqrt(size, true), sqrtl(fabsl(wide))));
        CHECK(holds(interval_sin(a), sinl(wide)) && holds(interval_sin(a), sin(x)));
        CHECK(holds(interval_cos(a), cosl(wide)) && holds(interval_cos(a), cos(x)));
        CHECK(holds(interval_tanh(a), tanhl(wide)) && holds(interval_tanh(a), tanh(x)));
        CHECK(size.low == 0 || holds(interval_log(size), logl(fabsl(wide))));
        CHECK(size.high > 40 || holds(interval_exp(a), expl(wide)));
    }
}

/* Or a slope that touches zero could never be shown to keep its sign. */
static void test_exact_results_stay_exact(void) {
    interval tripled = interval_mul((interval){1, 2.5}, interval_at(3), true);
    interval shifted = interval_add(tripled, interval_at(-3), true);
    CHECK(shifted.low == 0 && shifted.high == 4.5);
    CHECK(interval_sqrt(interval_at(9), true).low == 3);
    CHECK(interval_div(interval_at(6), interval_at(3), true).high == 2);
    CHECK(interval_square((interval){-1e-200, 1}, true).low == 0);
}

void run_tests(void) {
    test_enclosures();
    test_exact_results_stay_exact();
}
