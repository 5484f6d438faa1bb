#include "files/bas3.h"

#include "files/published/arrays.h"
#include "files/single_map.h"
#include "files/state.h"

basis_model *bas3_read(reader *in) {
    sections all = {.in = in};
    basis_model *model = single_map_read_map(&all);
    if (!model)
        return NULL;
    if (model->resolved.kind == BASIS_CLASSIFIER && open_required(&all, "LABL"))
        read_labels(&all.body, model);
    single_map_read_readout(&all, model);
    state_read(&all, model);
    close_section(&all);
    return model_if_ok(in->work, model);
}
