#include "members/member.h"

void member_free(member *part) {
    coordinates_free(&part->axes);
    map_release(part->map);
    readout_free(&part->layer);
    effects_free(&part->terms);
    thresholds_free(&part->grids);
    *part = (member){0};
}

dataset member_view(const member *part, const dataset *rows) {
    return part->axes.each ? coordinates_view(&part->axes, rows) : *rows;
}
