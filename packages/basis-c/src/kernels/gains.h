/* The gains of cuts. Each is computed alone and unfused, so that all tables give the same bits. */

#if REAL_BITS == 32
static void add_gains(float *restrict gains, const uint64_t *restrict below, uint64_t total,
                      float penalty, size_t count) {
    int32_t residual = (int32_t)(total >> 32), curvature = (int32_t)total;
    for (size_t i = 0; i < count; i++) {
        int32_t low_residual = (int32_t)(below[i] >> 32), low_curvature = (int32_t)below[i];
        float low = (float)low_residual, high = (float)(residual - low_residual);
        float low_weight = (float)low_curvature + penalty;
        float high_weight = (float)(curvature - low_curvature) + penalty;
        gains[i] +=
            (low * low * high_weight + high * high * low_weight) / (low_weight * high_weight);
    }
}

/* Each 32-bit lane takes four inputs' bins at once, and masks one of them at a time. Wider vectors
 * than 32 bytes would have no more inputs to take. */
#ifdef VECTOR_BYTES
typedef int32_t words
    __attribute__((vector_size(VECTOR_BYTES < CUT_LANES ? VECTOR_BYTES : CUT_LANES)));
#define ALL_BITS_IF(condition) (condition)
#else
typedef int32_t words;
#define ALL_BITS_IF(condition) (-(condition))
#endif

INLINE words byte_of(words four, int byte) {
    return byte < 3 ? four & 255 << 8 * byte : four >> 24 & 255;
}

static void sum_above(const uint8_t *bins, size_t step, const uint32_t *rows,
                      const uint64_t *gradients, size_t count, const uint8_t *borders,
                      cut_sums *sums) {
    for (size_t first = 0; first < CUT_LANES; first += sizeof(words)) {
        words four, limits[4], totals[3][4] = {0};
        memcpy(&four, borders + first, sizeof four);
        UNROLLED for (int byte = 0; byte < 4; byte++) limits[byte] = byte_of(four, byte);
        for (size_t k = 0; k < count; k++) {
            memcpy(&four, bins + rows[k] * step + first, sizeof four);
            int32_t residual = (int32_t)(gradients[k] >> 32), curvature = (int32_t)gradients[k];
            UNROLLED for (int byte = 0; byte < 4; byte++) {
                words above = ALL_BITS_IF(byte_of(four, byte) > limits[byte]);
                totals[0][byte] += above & residual;
                totals[1][byte] += above & curvature;
                totals[2][byte] -= above;
            }
        }
        int32_t lanes[3][4][sizeof(words) / 4];
        memcpy(lanes, totals, sizeof lanes);
        for (size_t lane = 0; lane < sizeof(words); lane++) {
            sums->residuals[first + lane] = lanes[0][lane % 4][lane / 4];
            sums->curvatures[first + lane] = lanes[1][lane % 4][lane / 4];
            sums->counts[first + lane] = lanes[2][lane % 4][lane / 4];
        }
    }
}
#endif
