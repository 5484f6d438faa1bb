/* What a row of any parameter table accepts, and the words in which it refuses the rest. */
#ifndef BASIS_PARAMS_RULES_H
#define BASIS_PARAMS_RULES_H

#include <math.h>

#include "base/json.h"

enum {
    FOR_REGRESSORS = 1 << BASIS_REGRESSOR,
    FOR_CLASSIFIERS = 1 << BASIS_CLASSIFIER,
    FOR_TRANSFORMERS = 1 << BASIS_TRANSFORMER,
    FOR_ESTIMATORS = FOR_REGRESSORS | FOR_CLASSIFIERS,
    FOR_ALL_KINDS = FOR_ESTIMATORS | FOR_TRANSFORMERS,
};

extern const char *const KIND_NAMES[3];

/* Values of the last three types are read by the table that has them. */
typedef enum {
    PARAM_CHOICE,
    PARAM_INTEGER,
    PARAM_REAL,
    PARAM_BOOLEAN,
    PARAM_LIST,
    PARAM_TEXT
} param_type;

extern const char *const PARAM_TYPE_NAMES[6];

typedef struct param_rule {
    const char *name, *camel_name;
    param_type type;
    unsigned kinds;           /* a bit for each basis_kind that has it */
    double initial;           /* NAN for "auto" or null */
    bool automatic, nullable; /* which of the two NAN means, if either */
    bool in_payload;          /* describes the fitted model, not just the way to fit it */
    bool nonzero;
    const char *choices[12]; /* a value is a position here, which a number's range must leave out */
    double low, high;        /* inclusive */
    const char *range_in_words;
} param_rule;

/* A value as the caller held it. */
typedef struct param_value {
    enum { VALUE_TEXT, VALUE_INTEGER, VALUE_REAL, VALUE_NULL, VALUE_OTHER } type;
    const char *text;
    double number;
} param_value;

bool rule_has_name(const param_rule *rule, const char *name);
size_t rule_choice_count(const param_rule *rule);
/* Whether a value that the rule has accepted stands for one of its choices. */
bool rule_is_choice(const param_rule *rule, double value);

/* In these three, only the first `choices` of the rule's choices are on offer. */
bool rule_accepts(const param_rule *rule, size_t choices, double value);
/* False if the value is not allowed. "auto" and null give NAN. */
bool rule_read(const param_rule *rule, size_t choices, param_value value, double *number);
bool rule_reject(job *work, const param_rule *rule, size_t choices, const char *name,
                 param_value value);

/* A parameter's value, in the type of its rule. */
void json_setting(writer *out, const char *key, const param_rule *rule, double value);
/* The members that say what a rule accepts: its first `choices`, or low and high. */
void json_allowed(writer *out, const param_rule *rule, size_t choices);

/* A piece of a message. */
typedef struct phrase {
    char text[256];
} phrase;

/* Adds an item to a list with commas. */
void phrase_append(phrase *list, const char *format, const char *item);
/* The caller's text, cut between characters if it is long. */
phrase phrase_quoted(const char *text, const char *quote);
phrase phrase_of_value(param_value value);
/* Whether a caller who wrote this name would write others in camelCase. */
bool prefers_camel_case(const char *name);

/* The search for the parameter that an unknown name was meant to be. Start it as {.given = name}.
 */
typedef struct suggestion {
    const char *given;
    const param_rule *nearest; /* NULL while none is near enough */
    size_t distance;
} suggestion;

/* The fewest slips that turn one name into the other, apart from letter case, spaces and
 * underscores. Also gives the length of the longer, without the last two. */
size_t name_distance(const char *a, const char *b, size_t *length);
void suggestion_consider(suggestion *search, const param_rule *rule);
/* " (did you mean 'name'?)", or nothing. */
phrase suggestion_phrase(suggestion search, bool camel_case);

#endif
