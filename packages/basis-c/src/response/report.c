#include "response/report.h"

void report_add_model(job *work, fit_report *report, tried_model added) {
    report->models =
        memory_append(work, report->models, &report->model_count, &added, sizeof added);
}

void report_add_note(job *work, fit_report *report, note added) {
    report->notes = memory_append(work, report->notes, &report->note_count, &added, sizeof added);
}

note *report_find_note(const fit_report *report, note_kind kind, size_t column) {
    for (size_t k = 0; k < report->note_count; k++)
        if (report->notes[k].kind == kind && report->notes[k].column == column)
            return &report->notes[k];
    return NULL;
}

void report_free(fit_report *report) {
    memory_free(report->baselines);
    memory_free(report->models);
    memory_free(report->notes);
}

void report_write(writer *out, const fit_report *report, size_t errors) {
    if (!report->baselines)
        return;
    size_t start = begin_section(out, "RPRT");
    write_doubles(out, report->baselines, errors);
    write_u32(out, report->model_count);
    for (size_t k = 0; k < report->model_count; k++) {
        const tried_model *each = &report->models[k];
        write_slice(out, slice_of(each->name));
        write_u32(out, each->first_output);
        write_u32(out, each->side);
        write_doubles(out, (double[]){each->weight, each->error}, 2);
    }
    write_u32(out, report->note_count);
    for (size_t k = 0; k < report->note_count; k++) {
        write_u32(out, report->notes[k].kind);
        write_u32(out, report->notes[k].column);
        write_u32(out, report->notes[k].count);
    }
    end_section(out, start);
    if (report->tweedie_power > 0)
        write_matrix(out, "TWDE", dense_of(&(double){report->tweedie_power}, 1, 1));
}

static void read_model(reader *in, size_t outputs, tried_model *each) {
    slice name = read_slice(in);
    require_valid(in, name.length <= MAX_LEARNER_NAME && !memchr(name.at, 0, name.length),
                  "learner's name");
    if (job_ok(in->work))
        memcpy(each->name, name.at, name.length);
    each->first_output = read_below(in, outputs, "output");
    each->side = (horizon_side)read_below(in, SIDES, "side of a horizon");
    each->weight = read_finite(in, "weight");
    each->error = read_error(in);
}

void report_read(sections *all, const schema *table, size_t outputs, size_t errors,
                 fit_report *report) {
    if (!open_optional(all, "RPRT"))
        return;
    reader *in = &all->body;
    report->baselines = memory_doubles(in->work, errors, 1);
    for (size_t r = 0; r < errors && job_ok(in->work); r++)
        report->baselines[r] = read_error(in);
    size_t count = read_count(in, 3 * sizeof(uint32_t) + 2 * sizeof(double));
    report->models = memory_new(in->work, count, 1, sizeof *report->models);
    while (report->model_count < count && job_ok(in->work))
        read_model(in, outputs, &report->models[report->model_count++]);
    count = read_count(in, 3 * sizeof(uint32_t));
    report->notes = memory_new(in->work, count, 1, sizeof *report->notes);
    while (report->note_count < count && job_ok(in->work)) {
        note *each = &report->notes[report->note_count++];
        each->kind = (note_kind)read_below(in, NOTE_KINDS, "kind of note");
        each->column = read_below(in, table->columns + 1, "column");
        each->count = read_u32(in);
    }
    if (open_optional(all, "TWDE")) {
        report->tweedie_power = read_finite(in, "power");
        require_valid(in, report->tweedie_power > 1 && report->tweedie_power < 2, "power");
    }
}
