/* Writing JSON. Each function adds a comma if one is due, then the key unless it is NULL. */
#ifndef BASIS_BASE_JSON_H
#define BASIS_BASE_JSON_H

#include <math.h>

#include "base/bytes.h"

/* The largest number that a WLRN manifest can hold. */
#define MAX_REAL (0x1p53 - 1)

/* A literal without the escapes. */
#define JSON(...) #__VA_ARGS__

/* Text that is already JSON, such as "null" or an opening bracket. */
void json_raw(writer *out, const char *key, const char *json);
void json_text(writer *out, const char *key, const char *text);
void json_count(writer *out, const char *key, size_t count);
void json_boolean(writer *out, const char *key, bool value);
/* NAN is null. */
void json_real(writer *out, const char *key, double value);
/* As an integer if it is one. */
void json_number(writer *out, const char *key, double value);
void json_labels(writer *out, const char *key, const double *labels, size_t count);

/* A JSON string and nothing else. */
void write_quoted(writer *out, const char *text);

#endif
