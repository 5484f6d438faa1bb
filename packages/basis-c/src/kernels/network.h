/* Training a network. Each result is summed alone, in one order and unfused, so that all tables
 * give the same bits: a difference in the last one would grow into another network. */

#if REAL_BITS == 32
static void product(const float *a, size_t row_step, size_t depth_step, const float *b, size_t rows,
                    size_t depth, size_t cols, float *c) {
    for (size_t col = 0; col < cols; col += 2 * LANES)
        for (size_t row = 0; row < rows; row += 4) {
            vec sums[4][2] = {0};
            for (size_t k = 0; k < depth; k++) {
                vec left = v_load(b + k * cols + col), right = v_load(b + k * cols + col + LANES);
                UNROLLED for (size_t i = 0; i < 4; i++) {
                    vec factor = v_splat(a[(row + i) * row_step + k * depth_step]);
                    sums[i][0] = v_madd(factor, left, sums[i][0]);
                    sums[i][1] = v_madd(factor, right, sums[i][1]);
                }
            }
            UNROLLED for (size_t i = 0; i < 4; i++) {
                v_store(c + (row + i) * cols + col, sums[i][0]);
                v_store(c + (row + i) * cols + col + LANES, sums[i][1]);
            }
        }
}

/* From Taylor's series for half the angle, once whole turns are taken out. */
static void waves(const float *inputs, float frequency, float phase, float *cosines, float *sines,
                  size_t count) {
    for (size_t at = 0; at < count; at += LANES) {
        vec turns = (v_load(inputs + at) * frequency + phase) * 0.15915494f;
        vec x = (turns - ((turns + ROUNDER) - ROUNDER)) * 3.14159265f, square = x * x;
        vec sine = v_splat(1), cosine = v_splat(1);
        UNROLLED for (int n = 10; n > 0; n -= 2) {
            sine = 1 - sine * square * (1 / (float)(n * (n + 1)));
            cosine = 1 - cosine * square * (1 / (float)(n * (n - 1)));
        }
        sine *= x;
        v_store(cosines + at, 1 - 2 * sine * sine);
        v_store(sines + at, 2 * sine * cosine);
    }
}

static void squareplus(float *values, float bias, float sign, float *slopes, size_t count) {
    for (size_t at = 0; at < count; at += LANES) {
        vec t = v_load(values + at) + bias, root = sign * v_sqrt(t * t + 1),
            value = 0.5f * (t + root);
        v_store(values + at, value);
        v_store(slopes + at, value / root);
    }
}

/* Adding and taking away the small number flushes a moment to 0 before it becomes subnormal, and
 * slow. The floor under the root keeps a weight whose gradient is only rounding where it is. */
static void adam(adam_state state, const float *gradients, adam_step step, size_t count) {
    for (size_t at = 0; at < count; at += LANES) {
        vec gradient = v_load(gradients + at), value = v_load(state.values + at),
            average = v_load(state.average + at);
        vec first = (0.9f * v_load(state.first + at) + 0.1f * gradient + 1e-20f) - 1e-20f;
        vec second = 0.98f * v_load(state.second + at) + (0.02f * gradient * gradient + 1e-14f);
        value -= step.rate * first / v_sqrt(second) + step.decay * value;
        v_store(state.first + at, first);
        v_store(state.second + at, second);
        v_store(state.values + at, value);
        v_store(state.average + at, average + step.averaging * (value - average));
    }
}
#endif
