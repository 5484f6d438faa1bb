#include "symbolic/verify/inquiry.h"

#include "symbolic/verify/boxes.h"

enum { SAMPLED_PROBES = 32, REPORT_SPLITS = 4 };

void inquiry_begin(inquiry *check) {
    check->result = program_add_formula(&check->code, check->formula);
    if (check->other)
        check->other_result = program_add_formula(&check->code, check->other);
    for (size_t j = 0; j < check->code.variables; j++)
        check->box[j] = check->bounds[check->code.features[j]];
    for (size_t feature = 0; feature < check->features; feature++)
        check->point[feature] = side_middle(check->bounds[feature]);
    check->method = "intervals";
}

bool inquiry_has_family(const inquiry *check) {
    return check->formula->type == SUBJECT_FAMILY ||
           (check->other && check->other->type == SUBJECT_FAMILY);
}

interval inquiry_enclose(inquiry *check, int last, arithmetic kind, const interval *box) {
    check->effort--;
    program_enclose(&check->code, last, kind, box, check->values);
    return check->values[last];
}

interval inquiry_enclose_at(inquiry *check, int last, arithmetic kind, const double *position) {
    interval box[PROGRAM_VARIABLES];
    for (size_t j = 0; j < check->code.variables; j++)
        box[j] = interval_at(position[j]);
    return inquiry_enclose(check, last, kind, box);
}

void inquiry_place(inquiry *check, double *position) {
    for (size_t j = 0; j < check->code.variables; j++) {
        size_t feature = check->code.features[j];
        double inside = interval_nearest(check->bounds[feature], position[j]);
        double rounded = inquiry_has_family(check) ? to_float32(inside) : inside;
        check->point[feature] = position[j] =
            interval_within(interval_at(rounded), check->bounds[feature]) ? rounded : inside;
    }
}

void inquiry_write_point(inquiry *check, const char *key) {
    json_raw(check->out, key, "[");
    for (size_t feature = 0; feature < check->features; feature++)
        json_real(check->out, NULL, check->point[feature] + 0.0);
    write_text(check->out, "]");
}

void inquiry_write_box(inquiry *check, const char *key, const interval *sides, size_t count) {
    json_raw(check->out, key, "[");
    for (const interval *side = sides; side < sides + count; side++) {
        json_raw(check->out, NULL, "[");
        json_real(check->out, NULL, side->low);
        json_real(check->out, NULL, side->high);
        write_text(check->out, "]");
    }
    write_text(check->out, "]");
}

double inquiry_rounding(inquiry *check, int step, int splits) {
    inquiry_enclose(check, step, AS_EITHER, check->box);
    double noise = program_slopes(&check->code, step, AS_EITHER, check->values, check->workspace,
                                  check->slopes);
    if (noise < 1e-12 || !splits || !check->code.variables || !job_poll(check->work))
        return noise;
    interval *side = &check->box[(size_t)splits % check->code.variables], whole = *side;
    side->high = side_middle(whole);
    double lower = inquiry_rounding(check, step, splits - 1);
    *side = (interval){side->high, whole.high};
    double upper = inquiry_rounding(check, step, splits - 1);
    *side = whole;
    return lesser(noise, greater(lower, upper));
}

void inquiry_write_rounding(inquiry *check, int step) {
    double most = inquiry_rounding(check, step, REPORT_SPLITS);
    json_real(check->out, "rounding", isfinite(most) ? most : NAN);
}

/* The middle, then scattered points. In a vast box those near the middle come first, as they make
 * the more telling counterexamples. */
static double sampled(interval side, size_t index, size_t variable) {
    double middle = side_middle(side);
    if (side.high - side.low > 1e9 && index < SAMPLED_PROBES / 2)
        side = (interval){greater(side.low, middle - 2), lesser(side.high, middle + 2)};
    double turns = (double)(index * (index + variable)) * 0.6180339887498949;
    return index
               ? interval_nearest(side, side.low + (turns - floor(turns)) * (side.high - side.low))
               : middle;
}

bool inquiry_probe(const inquiry *check, size_t index, double *position) {
    size_t given = check->points ? check->points->children : 0;
    for (size_t j = 0; j < check->code.variables; j++)
        position[j] =
            index < given
                ? check->points[2 + index * (check->features + 1) + check->code.features[j]].number
                : sampled(check->box[j], index - given, j);
    return index < given + SAMPLED_PROBES;
}

void inquiry_try_probes(inquiry *check, refutation *refutes) {
    double position[PROGRAM_VARIABLES];
    for (size_t i = 0; !check->refuted && inquiry_probe(check, i, position); i++)
        check->refuted = refutes(check, position, NULL);
}

void inquiry_choose_tolerance(inquiry *check, double share) {
    if (isnan(check->tolerance)) {
        double position[PROGRAM_VARIABLES], size = 0;
        size_t first = check->points ? check->points->children : 0;
        for (size_t i = first; inquiry_probe(check, i, position); i++) {
            inquiry_place(check, position);
            size = fmax(size, fabs(subject_value(check->formula, check->point)));
            if (check->other)
                size = fmax(size, fabs(subject_value(check->other, check->point)));
        }
        check->tolerance = share * lesser(size, 1);
    }
    json_real(check->out, "tolerance", check->tolerance);
}
