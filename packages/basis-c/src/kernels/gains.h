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
#endif
