/* A template's constants, which are the first nodes of each of its formulas. One that is written
 * k[run] has a node for each level of that column. */
#ifndef BASIS_SYMBOLIC_MODEL_CONSTANT_NAMES_H
#define BASIS_SYMBOLIC_MODEL_CONSTANT_NAMES_H

#include "base/json.h"
#include "base/text.h"

enum { MAX_NAMED_CONSTANTS = 32, CONSTANT_NAME_SIZE = 64, LEVEL_TEXT_BYTES = 1 << 15 };

typedef struct level_list {
    size_t count; /* 0 for a plain constant */
    size_t column;
    size_t start; /* in `texts`, where they follow in ascending order, each ended by a NUL */
} level_list;

typedef struct constant_names {
    size_t count, text_bytes;
    char names[MAX_NAMED_CONSTANTS][CONSTANT_NAME_SIZE];
    level_list levels[MAX_NAMED_CONSTANTS];
    char texts[LEVEL_TEXT_BYTES];
} constant_names;

/* A constant's first node. For `count`, that is the number of their nodes. */
size_t constant_first_node(const constant_names *known, size_t constant);
/* The constant that has this node; `count` if none has. */
size_t constant_of_node(const constant_names *known, size_t node);
/* The first constant with a value per level of this column; `count` if there is none. */
size_t constant_by_column(const constant_names *known, size_t column);
const char *constant_level(const constant_names *known, size_t constant, size_t level);
/* Appends a text to `texts`; false if there is no room. */
bool constant_add_level(constant_names *known, slice text);
/* The member "levels", which lists a constant's. */
void json_levels(writer *out, const constant_names *known, size_t constant);

#endif
