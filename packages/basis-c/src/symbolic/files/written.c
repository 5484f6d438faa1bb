/* A fitted or refined model passes the same checks as a loaded one. */
#include <stdlib.h>
#include <string.h>

#include "symbolic/files/formats.h"

basis_sym_model *model_from_written(writer *out, sym_selection selected,
                                    const double classes[SYM_MAX_CLASSES]) {
    basis_sym_model *model = sym_model_new(out->work, selected, out->bytes, out->size);
    free(out->bytes);
    if (model &&
        (sym_is_family(model) ? sym2_read(out->work, model)
                              : trees_read(out->work, model, sym1_settings_of(model) != NULL)))
        memcpy(model->classes, classes, sizeof model->classes);
    return sym_model_if_ok(out->work, model);
}
