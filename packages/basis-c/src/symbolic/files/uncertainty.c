/* uncertainty has an item per formula of a regressor: null, or a text with the numbers of
 * intervals.h, each followed by a space. They are text since a manifest's numbers must stay below
 * 2^53. */
#include "base/memory.h"
#include "symbolic/files/formats.h"
#include "symbolic/model/decimal.h"
#include "symbolic/model/intervals.h"

void uncertainty_write(writer *out, const basis_sym_model *model) {
    json_raw(out, "uncertainty", "[");
    for (size_t i = 0; i < sym_formula_count(model); i++) {
        const uncertainty *own = model->trees[i].uncertainty;
        json_raw(out, NULL, own ? "\"" : "null");
        for (size_t k = 0; own && k < own->count; k++) {
            write_number(out, own->values[k], 17);
            write_text(out, k + 1 < own->count ? " " : " \"");
        }
    }
    write_text(out, "]");
}

static bool read_values(const char *text, uncertainty *into) {
    double *values = into->values;
    for (size_t k = 0; k < into->count; k++) {
        bool negative = *text == '-' && k >= UNCERTAINTY_FACTOR;
        size_t length = read_number(text += negative, &values[k]);
        if (!length || text[length] != ' ' || !isfinite(values[k]))
            return false;
        values[k] = negative ? -values[k] : values[k];
        text += length + 1;
    }
    double power = values[UNCERTAINTY_POWER];
    return !*text && values[UNCERTAINTY_UNIT] > 0 && values[UNCERTAINTY_FREEDOM] >= 1 &&
           (power == 0 || ((power == 0.5 || power == 1) && values[UNCERTAINTY_FLOOR] > 0));
}

void uncertainty_read(job *work, const entry *list, basis_sym_model *model) {
    if (!entry_is(list, BASIS_LIST) || list->children != sym_formula_count(model))
        return;
    tree_formula *formula = model->trees;
    FOR_EACH_ENTRY(item, list) {
        uncertainty *own = item->type == BASIS_TEXT ? uncertainty_new(work, formula) : NULL;
        if (own && read_values(item->text, own))
            formula->uncertainty = own;
        else
            memory_free(own);
        formula++;
    }
}
