#include "symbolic/model/constant_names.h"

#include "base/sizes.h"

size_t constant_first_node(const constant_names *known, size_t constant) {
    size_t node = 0;
    for (size_t i = 0; i < constant; i++)
        node += max_size(known->levels[i].count, 1);
    return node;
}

size_t constant_of_node(const constant_names *known, size_t node) {
    size_t constant = 0;
    while (constant < known->count && constant_first_node(known, constant + 1) <= node)
        constant++;
    return constant;
}

size_t constant_by_column(const constant_names *known, size_t column) {
    for (size_t i = 0; i < known->count; i++)
        if (known->levels[i].count && known->levels[i].column == column)
            return i;
    return known->count;
}

const char *constant_level(const constant_names *known, size_t constant, size_t level) {
    const char *text = known->texts + known->levels[constant].start;
    for (; level > 0; level--)
        text += strlen(text) + 1;
    return text;
}

bool constant_add_level(constant_names *known, slice text) {
    if (text.length >= LEVEL_TEXT_BYTES - known->text_bytes)
        return false;
    memcpy(known->texts + known->text_bytes, text.at, text.length);
    known->text_bytes += text.length;
    known->texts[known->text_bytes++] = 0;
    return true;
}

void json_levels(writer *out, const constant_names *known, size_t constant) {
    json_raw(out, "levels", "[");
    for (size_t level = 0; level < known->levels[constant].count; level++)
        json_text(out, NULL, constant_level(known, constant, level));
    write_text(out, "]");
}
