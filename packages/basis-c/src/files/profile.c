#include "files/profile.h"

/* The section USUL, unless the model came from a file without it. */
static void write_usual(writer *out, const basis_model *model) {
    const profile *known = &model->training;
    if (!known->counted_rows)
        return;
    size_t start = begin_section(out, "USUL");
    write_u32(out, known->counted_rows);
    for (const column_profile *of = known->each; of < known->each + known->count; of++) {
        write_short_values(out, &of->importance, 1, 0);
        write_short_values(out, (double[]){of->usual.gaps, of->usual.unfamiliar, of->usual.leeway},
                           3, SHARE_STEP);
        if (!column_has_levels(&model->schema->column[of->column]))
            write_short_values(out, of->usual.at_most, PROFILE_QUANTILES, SHARE_STEP);
    }
    end_section(out, start);
}

void profile_write(writer *out, const basis_model *model) {
    const profile *known = &model->training;
    size_t start = begin_section(out, "PROF");
    write_doubles(out, known->shares, MEMBER_ROLES);
    write_doubles(out, known->held_out_errors, known->error_width);
    write_u32(out, known->count);
    for (size_t index = 0; index < known->count; index++) {
        const column_profile *of = &known->each[index];
        const column_schema *column = &model->schema->column[of->column];
        write_u32(out, of->column);
        if (!column_has_levels(column)) {
            write_doubles(out, of->quantiles, PROFILE_QUANTILES);
            write_f64(out, of->gap_share);
        }
        write_doubles(out, of->means, model_scores(model));
        write_doubles(out, of->errors, profile_slots(column) * known->error_width);
    }
    end_section(out, start);
    write_usual(out, model);
}

static void read_quantiles(reader *in, column_profile *of) {
    read_doubles_into(in, of->quantiles, PROFILE_QUANTILES, "quantiles");
    for (size_t q = 1; q < PROFILE_QUANTILES; q++)
        require_valid(in,
                      of->quantiles[q] >= of->quantiles[q - 1] &&
                          isfinite(of->quantiles[q] - of->quantiles[0]),
                      "order of quantiles");
    of->gap_share = read_finite(in, "share of gaps");
    require_valid(in, of->gap_share >= 0 && of->gap_share <= 1, "share of gaps");
}

static double read_share(reader *in, double step) {
    double share = 0;
    read_short_values(in, &share, 1, step);
    require_valid(in, !signbit(share) && share <= 1, "share");
    return share;
}

static void read_usual(reader *in, const schema *table, profile *known) {
    known->counted_rows = read_u32(in);
    require_valid(in, known->counted_rows > 0, "number of counted rows");
    for (size_t index = 0; index < known->count && job_ok(in->work); index++) {
        column_profile *of = &known->each[index];
        of->importance = read_share(in, 0);
        of->usual.gaps = read_share(in, SHARE_STEP);
        of->usual.unfamiliar = read_share(in, SHARE_STEP);
        of->usual.leeway = read_share(in, SHARE_STEP);
        double *at_most = of->usual.at_most;
        for (size_t q = 0; q < PROFILE_QUANTILES && !column_has_levels(&table->column[of->column]);
             q++) {
            at_most[q] = read_share(in, SHARE_STEP);
            require_valid(in, q == 0 || at_most[q] >= at_most[q - 1], "order of shares");
        }
    }
}

void profile_read(sections *all, const schema *table, basis_model *model) {
    if (!open_required(all, "PROF"))
        return;
    reader *in = &all->body;
    profile *known = &model->training;
    read_doubles_into(in, known->shares, MEMBER_ROLES, "shares");
    known->error_width = model_error_width(model);
    known->held_out_errors = memory_doubles(in->work, known->error_width, 1);
    for (size_t r = 0; r < known->error_width && job_ok(in->work); r++)
        known->held_out_errors[r] = read_error(in);
    size_t count = read_count(in, model_scores(model) * sizeof(double));
    require_valid(in, count <= table->columns, "number of profiles");
    known->each = memory_new(in->work, count, 1, sizeof *known->each);
    while (known->count < count && job_ok(in->work)) {
        column_profile *of = &known->each[known->count++];
        of->column = read_below(in, table->columns, "column");
        require_valid(in, of == known->each || of->column > of[-1].column, "order of profiles");
        const column_schema *column = &table->column[of->column];
        if (!column_has_levels(column))
            read_quantiles(in, of);
        of->means = read_doubles(in, model_scores(model), 1, "mean contributions");
        of->errors = read_doubles(in, profile_slots(column), known->error_width, "standard errors");
    }
    if (open_optional(all, "USUL"))
        read_usual(in, table, known);
}
