/* Writing and reading little-endian payloads, and writing text. */
#ifndef BASIS_BASE_BYTES_H
#define BASIS_BASE_BYTES_H

#include "base/job.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are copied as they lie");

typedef struct writer {
    job *work;
    uint8_t *bytes;
    size_t size, capacity;
} writer;

void write_bytes(writer *out, const void *bytes, size_t size);
void write_u32(writer *out, size_t value);
void write_f64(writer *out, double value);
void write_doubles(writer *out, const double *values, size_t count);
__attribute__((format(printf, 2, 3))) void write_text(writer *out, const char *format, ...);
/* In JSON, exactly, and never spelt as an integer. */
void write_real(writer *out, double value);
/* Hands over the bytes, followed by a NUL, for free(); NULL if the job has failed. */
void *writer_finish(writer *out);

/* Reading past the end fails the job and gives zeros. */
typedef struct reader {
    job *work;
    const uint8_t *bytes;
    size_t left;
} reader;

void read_bytes(reader *in, void *bytes, size_t size);
uint32_t read_u32(reader *in);
double read_f64(reader *in);
/* True if that many doubles remain. */
bool reader_holds(reader *in, double count);
/* Finite values, into memory that exists or into new memory. */
void read_doubles_into(reader *in, double *values, size_t count, const char *name);
double *read_doubles(reader *in, size_t rows, size_t cols, const char *name);

/* Below 2²⁸. Seven bits a byte, the lowest first; a set top bit means that more follow. */
void write_varint(writer *out, uint32_t value);
uint32_t read_varint(reader *in);

#endif
