#include "params/rules.h"

#include <stdio.h>
#include <string.h>

#include "base/sizes.h"

const char *const KIND_NAMES[3] = {"regressor", "classifier", "transformer"};
const char *const PARAM_TYPE_NAMES[6] = {"choice", "integer", "real", "boolean", "list", "text"};

bool rule_has_name(const param_rule *rule, const char *name) {
    return strcmp(name, rule->name) == 0 || strcmp(name, rule->camel_name) == 0;
}

size_t rule_choice_count(const param_rule *rule) {
    size_t count = 0;
    while (rule->choices[count])
        count++;
    return count;
}

bool rule_is_choice(const param_rule *rule, double value) {
    return value == floor(value) && value >= 0 && value < (double)rule_choice_count(rule);
}

bool rule_accepts(const param_rule *rule, size_t choices, double value) {
    if (rule->type != PARAM_REAL && value != floor(value))
        return false;
    if (rule->type == PARAM_CHOICE)
        return value >= 0 && value < (double)choices;
    return value >= rule->low && value <= rule->high && !(rule->nonzero && value == 0);
}

bool rule_read(const param_rule *rule, size_t choices, param_value value, double *number) {
    *number = NAN;
    switch (value.type) {
    case VALUE_TEXT:
        for (size_t i = 0; i < choices; i++)
            if (strcmp(value.text, rule->choices[i]) == 0)
                *number = (double)i;
        return !isnan(*number) || (rule->automatic && strcmp(value.text, "auto") == 0);
    case VALUE_INTEGER:
    case VALUE_REAL:
        *number = value.number + 0.0; /* never -0 */
        return (rule->type == PARAM_REAL ||
                (rule->type == PARAM_INTEGER && value.type == VALUE_INTEGER)) &&
               rule_accepts(rule, choices, value.number);
    default:
        return value.type == VALUE_NULL && rule->nullable;
    }
}

bool rule_reject(job *work, const param_rule *rule, size_t choices, const char *name,
                 param_value value) {
    phrase allowed = {""};
    if (rule->range_in_words)
        phrase_append(&allowed, "%s", rule->range_in_words);
    else
        for (size_t i = 0; i < choices; i++)
            phrase_append(&allowed, "'%s'", rule->choices[i]);
    return job_reject(work, "%s must be %s%s%s; got %s", name,
                      rule->range_in_words ? "" : "one of ", allowed.text,
                      rule->automatic  ? ", or 'auto'"
                      : rule->nullable ? ", or unset"
                                       : "",
                      phrase_of_value(value).text);
}

void phrase_append(phrase *list, const char *format, const char *item) {
    size_t used = strlen(list->text);
    if (used)
        used += (size_t)snprintf(list->text + used, sizeof list->text - used, ", ");
    snprintf(list->text + used, sizeof list->text - used, format, item);
}

phrase phrase_quoted(const char *text, const char *quote) {
    size_t length = strlen(text), shown = min_size(length, 60);
    while (shown > 0 && (text[shown] & 0xC0) == 0x80)
        shown--;
    phrase result;
    snprintf(result.text, sizeof result.text, "%s%.*s%s%s", quote, (int)shown, text,
             shown < length ? "..." : "", quote);
    return result;
}

phrase phrase_of_value(param_value value) {
    if (value.text)
        return phrase_quoted(value.text, value.type == VALUE_TEXT ? "'" : "");
    phrase result = {"no value"};
    bool looks_whole = fabs(value.number) < 1e15 && value.number == floor(value.number);
    if (value.type != VALUE_NULL)
        snprintf(result.text, sizeof result.text,
                 value.type == VALUE_REAL && looks_whole ? "%.1f" : "%.15g",
                 isnan(value.number) ? NAN : value.number);
    return result;
}

bool prefers_camel_case(const char *name) {
#ifdef __wasm__
    return !strchr(name, '_');
#else
    return strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") && !strchr(name, '_');
#endif
}

void json_setting(writer *out, const char *key, const param_rule *rule, double value) {
    if (isnan(value))
        json_raw(out, key, "null");
    else if (rule_is_choice(rule, value))
        json_text(out, key, rule->choices[(size_t)value]);
    else if (rule->type == PARAM_BOOLEAN)
        json_boolean(out, key, value != 0);
    else
        (rule->type == PARAM_INTEGER ? json_number : json_real)(out, key, value);
}

void json_allowed(writer *out, const param_rule *rule, size_t choices) {
    if (rule->type == PARAM_CHOICE || rule->choices[0]) {
        json_raw(out, "choices", "[");
        for (size_t i = 0; i < choices; i++)
            json_text(out, NULL, rule->choices[i]);
        write_text(out, "]");
    }
    if (rule->type == PARAM_INTEGER || rule->type == PARAM_REAL) {
        json_setting(out, "low", rule, rule->low);
        json_setting(out, "high", rule, rule->high);
    }
}

enum { LONGEST_NAME = 40 };

/* Keeps what snake_case and camelCase have in common, and returns its length. */
static size_t bare_letters(const char *name, char letters[LONGEST_NAME]) {
    size_t length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (*name != '_' && *name != ' ')
            letters[length++] = *name >= 'A' && *name <= 'Z' ? (char)(*name - 'A' + 'a') : *name;
    return length;
}

/* The fewest insertions, deletions, changes and swaps of neighbours that turn a into b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char edits[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            size_t fewest = i + j;
            if (i && j)
                fewest = min_size(min_size(edits[i - 1][j], edits[i][j - 1]) + 1,
                                  (size_t)edits[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                fewest = min_size(fewest, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)fewest;
        }
    return edits[a_length][b_length];
}

size_t name_distance(const char *a, const char *b, size_t *length) {
    char first[LONGEST_NAME], second[LONGEST_NAME];
    size_t first_length = bare_letters(a, first), second_length = bare_letters(b, second);
    *length = max_size(first_length, second_length);
    return edit_distance(first, first_length, second, second_length);
}

static void consider_name(suggestion *search, const param_rule *rule, const char *name) {
    size_t length, distance = name_distance(search->given, name, &length);
    /* With more than a third of its letters wrong, it is another word and not a slip. */
    if (3 * distance <= length && (!search->nearest || distance < search->distance)) {
        search->nearest = rule;
        search->distance = distance;
    }
}

void suggestion_consider(suggestion *search, const param_rule *rule) {
    consider_name(search, rule, rule->name);
    if (rule_has_name(rule, "seed"))
        consider_name(search, rule, "random_state"); /* scikit-learn's name for it */
}

phrase suggestion_phrase(suggestion search, bool camel_case) {
    phrase result = {""};
    if (search.nearest)
        phrase_append(&result, " (did you mean '%s'?)",
                      camel_case ? search.nearest->camel_name : search.nearest->name);
    return result;
}
