/* Vector exp, tanh, sigmoid, cos and sin. kernels.h states their errors.
 *
 * Each reduces its argument by a whole number n of periods, with the period split into parts whose
 * products with n are exact even without FMA, then evaluates a Chebyshev fit on what remains.
 * Every function works on a batch of vectors at once, since independent vectors hide the
 * latency of Horner's rule.
 */

enum { MANTISSA_BITS = BY_PRECISION(52, 23), BATCH = 2 * TILE_VECTORS > 6 ? 4 : 2 * TILE_VECTORS };

#define EACH(i) UNROLLED for (int i = 0; i < BATCH; i++)

/* Adding this rounds to a whole number, which then sits in the low bits. */
static const real ROUNDER = BY_PRECISION(0x1.8p52, 0x1.8p23f);
static const real EXP_LIMIT = BY_PRECISION(708, 87), TANH_LIMIT = BY_PRECISION(20, 10);
/* Beyond this, n·π is no longer exact and libm takes over. */
static const real PHASE_LIMIT = BY_PRECISION(0x1p21, 0x1p12f);

#if REAL_BITS == 64
static const real LN2_PARTS[] = {0x1.62e42ffp-1, -0x1.718432a1b0e26p-35};
static const real PI_PARTS[] = {0x1.921fb544p+1, 0x1.0b4611a6p-33, 0x1.3198a2e037073p-68};
/* (e^r − 1 − r) / r² on |r| ≤ ln 2 / 2, and (sin r − r) / r³ in r² on |r| ≤ π / 2 */
static const real EXP_FIT[] = {
    0.5000000000000001,     0.16666666666666669,    0.041666666666623824,   0.008333333333330039,
    0.0013888888917367081,  0.00019841269863171557, 2.4801521057868204e-05, 2.7557268276905696e-06,
    2.7620201591031547e-07, 2.5100472505694996e-08};
static const real SIN_FIT[] = {-0.16666666666666666,    0.008333333333333316,
                               -0.00019841269841254795, 2.7557319219115013e-06,
                               -2.505210761086116e-08,  1.6058976915095007e-10,
                               -7.643957622560617e-13,  2.7312868913092307e-15};
#else
static const real LN2_PARTS[] = {0x1.62e8p-1f, -0x1.e8082ep-16f};
static const real PI_PARTS[] = {0x1.922p+1f, -0x1.2aep-17f, -0x1.de973ep-30f};
static const real EXP_FIT[] = {5.000000000e-01f, 1.666657667e-01f, 4.166655421e-02f,
                               8.363232884e-03f, 1.392625083e-03f};
static const real SIN_FIT[] = {-1.666666596e-01f, 8.333241592e-03f, -1.982266631e-04f,
                               2.634519563e-06f};
#endif

/* The exponential serves searches too, so it is not `fused` in float32. */
INLINE vec step_of(bool fused, vec a, vec b, vec c) {
    return fused ? v_fma(a, b, c) : v_madd(a, b, c);
}

INLINE void horner(bool fused, const real *fit, int count, const vec *x, vec *result) {
    EACH(i) result[i] = v_splat(fit[count - 1]);
    UNROLLED for (int term = count - 2; term >= 0; term--) {
        EACH(i) result[i] = step_of(fused, result[i], x[i], v_splat(fit[term]));
    }
}

/* x −= n·period */
INLINE void reduce(bool fused, const real *period_parts, int count, const vec *n, vec *x) {
    UNROLLED for (int part = 0; part < count; part++) {
        EACH(i) x[i] = step_of(fused, n[i], v_splat(-period_parts[part]), x[i]);
    }
}

/* e^x = power·(1 + excess), for |x| ≤ EXP_LIMIT. The excess replaces x. */
INLINE void split_exp(vec *x, vec *power) {
    vec n[BATCH], fit[BATCH];
    EACH(i) {
        vec rounded = v_madd(x[i], v_splat((real)1.4426950408889634), v_splat(ROUNDER));
        power[i] = v_from_bits((v_bits(rounded) << MANTISSA_BITS) + v_bits(v_splat(1)));
        n[i] = rounded - ROUNDER;
    }
    reduce(false, LN2_PARTS, COUNT_OF(LN2_PARTS), n, x);
    horner(false, EXP_FIT, COUNT_OF(EXP_FIT), x, fit);
    EACH(i) x[i] = v_madd(x[i] * x[i], fit[i], x[i]);
}

/* For x ≤ EXP_LIMIT. The mask also clears whatever the arithmetic made of a very negative x. */
INLINE void batch_exp(vec *x) {
    vec power[BATCH];
    bitvec normal[BATCH];
    EACH(i) normal[i] = v_less(v_splat(-EXP_LIMIT), x[i]);
    split_exp(x, power);
    EACH(i)
    x[i] = v_from_bits(normal[i] & v_bits(v_madd(x[i], power[i], power[i])));
}

/* tanh x = q / (q + 2) with q = e^2x − 1, which keeps small x accurate. */
INLINE void batch_tanh(vec *x) {
    vec twice[BATCH], power[BATCH];
    EACH(i) {
        vec size = v_min(v_abs(x[i]), v_splat(TANH_LIMIT));
        twice[i] = size + size;
    }
    split_exp(twice, power);
    EACH(i) {
        vec q = v_fma(twice[i], power[i], power[i] - 1);
        x[i] = v_from_bits(v_bits(q / (q + 2)) | (v_bits(x[i]) & SIGN_BIT));
    }
}

INLINE void batch_sigmoid(vec *x) {
    vec small[BATCH];
    EACH(i) small[i] = -v_abs(x[i]);
    batch_exp(small);
    EACH(i)
    x[i] = v_select(v_less(x[i], v_splat(0)), small[i], v_splat(1)) / (1 + small[i]);
}

/* sin x = (−1)^n sin(x − nπ) and cos x = (−1)^n sin(x − (n − ½)π), for |x| ≤ PHASE_LIMIT. */
INLINE void batch_wave(bool cosine, vec *x) {
    const vec inverse_pi = v_splat((real)0.3183098861837907), half = v_splat((real)0.5);
    vec n[BATCH], square[BATCH], fit[BATCH];
    bitvec sign[BATCH];
    EACH(i) {
        vec rounded = cosine ? v_fma(x[i], inverse_pi, half) + ROUNDER
                             : v_fma(x[i], inverse_pi, v_splat(ROUNDER));
        sign[i] = v_bits(rounded) << (REAL_BITS - 1);
        n[i] = cosine ? rounded - ROUNDER - half : rounded - ROUNDER;
    }
    reduce(true, PI_PARTS, COUNT_OF(PI_PARTS), n, x);
    EACH(i) {
        x[i] = v_from_bits(v_bits(x[i]) ^ sign[i]);
        square[i] = x[i] * x[i];
    }
    horner(true, SIN_FIT, COUNT_OF(SIN_FIT), square, fit);
    EACH(i) x[i] = v_fma(x[i] * square[i], fit[i], x[i]);
}

INLINE void batch_curve(curve kind, real gain, vec *x) {
    vec distance[BATCH];
    switch (kind) {
    case CURVE_TANH:
        batch_tanh(x);
        break;
    case CURVE_RELU:
        EACH(i) x[i] = v_max(x[i], v_splat(0));
        break;
    case CURVE_SIGMOID:
        batch_sigmoid(x);
        break;
    case CURVE_COS:
    case CURVE_SIN:
        batch_wave(kind == CURVE_COS, x);
        EACH(i) x[i] *= gain;
        break;
    case CURVE_DECAY:
        EACH(i) x[i] *= -gain;
        batch_exp(x);
        break;
    case CURVE_MATERN:
    case CURVE_MATERN_SLOPE:
        EACH(i) {
            distance[i] = v_min(v_sqrt(x[i] * gain), v_splat(EXP_LIMIT));
            x[i] = -distance[i];
        }
        batch_exp(x);
        if (kind == CURVE_MATERN)
            EACH(i) x[i] = v_fma(x[i], distance[i], x[i]);
        break;
    }
}

/* Applies a curve to `count` consecutive vectors. */
INLINE void sweep(curve kind, real gain, real *values, size_t count) {
    real rest[BATCH * LANES];
    for (size_t done = 0; done < count; done += BATCH) {
        real *place = values + done * LANES, *batch = place;
        size_t partial = count - done < BATCH ? (count - done) * sizeof(vec) : 0;
        if (partial)
            batch = memcpy(memset(rest, 0, sizeof rest), place, partial);
        vec x[BATCH];
        EACH(i) x[i] = v_load(batch + i * LANES);
        batch_curve(kind, gain, x);
        EACH(i) v_store(batch + i * LANES, x[i]);
        if (partial)
            memcpy(place, rest, partial);
    }
}

static void sweep_any(curve kind, real gain, real *values, size_t count) {
#define SWEEP(constant_kind)                                                                       \
    case constant_kind:                                                                            \
        sweep(constant_kind, gain, values, count);                                                 \
        break
    switch (kind) {
        SWEEP(CURVE_TANH);
        SWEEP(CURVE_RELU);
        SWEEP(CURVE_SIGMOID);
        SWEEP(CURVE_COS);
        SWEEP(CURVE_SIN);
        SWEEP(CURVE_DECAY);
        SWEEP(CURVE_MATERN);
        SWEEP(CURVE_MATERN_SLOPE);
    }
#undef SWEEP
}

/* One FMA per vector shows that all are finite and within PHASE_LIMIT, as they nearly always are.
 */
static bool all_moderate(const real *values, size_t count) {
    vec squares[BATCH] = {0};
    size_t done = 0;
    for (; done + BATCH <= count; done += BATCH)
        EACH(i) {
            vec x = v_load(values + (done + (size_t)i) * LANES);
            squares[i] = v_fma(x, x, squares[i]);
        }
    for (; done < count; done++)
        squares[0] =
            v_fma(v_load(values + done * LANES), v_load(values + done * LANES), squares[0]);
    bool moderate = true;
    EACH(i) moderate &= v_sum(squares[i]) <= PHASE_LIMIT * PHASE_LIMIT;
    return moderate;
}

/* Gives each value the result that it would get among moderate ones, if it is itself moderate. */
static bool sweep_extreme(curve kind, real gain, real *values, size_t count) {
    enum { RUN = BATCH * LANES };
    for (size_t done = 0; done < count * LANES; done += RUN) {
        real before[RUN], *run = values + done;
        size_t length = min_size(RUN, count * LANES - done);
        memcpy(before, run, length * sizeof(real));
        sweep_any(kind, gain, run, length / LANES);
        for (size_t i = 0; i < length; i++) {
            if (!isfinite(before[i]))
                return false;
            if ((kind == CURVE_COS || kind == CURVE_SIN) && fabs(before[i]) > PHASE_LIMIT)
                run[i] = gain * (real)(kind == CURVE_COS ? cos(before[i]) : sin(before[i]));
        }
    }
    return true;
}

static bool apply(curve kind, double gain, void *values, size_t count) {
    size_t vectors = divide_up(count, LANES);
    /* An infinite distance is fine: its kernel value is 0. */
    bool of_distance = kind == CURVE_DECAY || kind == CURVE_MATERN || kind == CURVE_MATERN_SLOPE;
    if (!of_distance && !all_moderate(values, vectors))
        return sweep_extreme(kind, (real)gain, values, vectors);
    sweep_any(kind, (real)gain, values, vectors);
    return true;
}
