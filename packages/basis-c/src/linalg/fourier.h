#ifndef BASIS_LINALG_FOURIER_H
#define BASIS_LINALG_FOURIER_H

#include <stddef.h>

/* The discrete Fourier transform, in place. The count is a power of two. */
void fourier_transform(double *real, double *imaginary, size_t count);

#endif
