/* X_k = Σ x_j·e^(−2πi·jk/n), by halves (Cooley and Tukey), in n·log n operations. */
#include "linalg/fourier.h"

#include <math.h>

#include "base/random.h"

static void swap(double *values, size_t a, size_t b) {
    double first = values[a];
    values[a] = values[b];
    values[b] = first;
}

void fourier_transform(double *real, double *imaginary, size_t count) {
    for (size_t i = 1, reversed = 0; i < count; i++) {
        size_t bit = count / 2;
        for (; reversed & bit; bit /= 2)
            reversed ^= bit;
        reversed |= bit;
        if (i < reversed) {
            swap(real, i, reversed);
            swap(imaginary, i, reversed);
        }
    }
    for (size_t half = 1; half < count; half *= 2) {
        double step_cos = cos(PI / (double)half), step_sin = -sin(PI / (double)half);
        for (size_t first = 0; first < count; first += 2 * half) {
            double c = 1, s = 0;
            for (size_t a = first, b = first + half; a < first + half; a++, b++) {
                double x = c * real[b] - s * imaginary[b], y = c * imaginary[b] + s * real[b];
                real[b] = real[a] - x;
                imaginary[b] = imaginary[a] - y;
                real[a] += x;
                imaginary[a] += y;
                double next = c * step_cos - s * step_sin;
                s = c * step_sin + s * step_cos;
                c = next;
            }
        }
    }
}
