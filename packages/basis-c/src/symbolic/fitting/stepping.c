#include "symbolic/fitting/stepping.h"

#include <stdlib.h>

#include "base/memory.h"
#include "data/table.h"
#include "symbolic/family_search/readout.h"
#include "symbolic/family_search/standard_errors.h"
#include "symbolic/files/formats.h"
#include "symbolic/fitting/tree_model.h"
#include "symbolic/model/completion.h"
#include "symbolic/model/inputs.h"
#include "symbolic/model/units.h"
#include "symbolic/problem/faint.h"

static bool is_family(const basis_sym_search *search) {
    return search->settings.selected.strategy == STRATEGY_FAMILY;
}

/* The run's own count of threads comes before n_jobs. */
static void adopt_threads(job *work, const sym_settings *set) {
    if (work->run.threads == 0 && !isnan(set->values[SYM_N_JOBS]))
        work->run.threads = (int)set->values[SYM_N_JOBS];
}

static void read_units(job *work, basis_sym_search *search, const entry *params,
                       column_names columns, const bool *needed) {
    const entry *given = sym_given(params, SYM_UNITS);
    if (given && job_ok(work))
        search->settings.units = search->units = units_read(work, given, columns, needed);
}

/* Parses the template, if there is one, since that decides how X is read. */
static const basis_matrix *read_inputs(job *work, basis_sym_search *search, const entry *params,
                                       const basis_data *data, const schema *table) {
    const entry *text = sym_given(params, SYM_TEMPLATE);
    column_names columns = column_names_of(work, table, table->columns);
    if (!text) {
        read_units(work, search, params, columns, NULL);
        return table_as_numbers(work, table, data->x);
    }
    formula_template *parsed = &search->parsed;
    search->settings.given_template = parsed;
    search->strategy = &TEMPLATE_STRATEGY;
    bool *is_number = scratch_new(work, table->columns, 1, sizeof *is_number);
    if (!job_ok(work) || !template_parse(work, text->text, columns, parsed))
        return NULL;
    template_mark_numbers(parsed, is_number);
    read_units(work, search, params, columns, is_number);
    const basis_matrix *x = template_inputs(work, table, data, is_number, &parsed->constants);
    return x && template_check_size(work, parsed) ? x : NULL;
}

static basis_sym_search *open_search(job *work, const sym_settings *set, const entry *params,
                                     const basis_data *data, const schema *table) {
    basis_sym_search *search = memory_new(work, 1, 1, sizeof *search);
    if (!search)
        return NULL;
    search->settings = *set;
    search->strategy = is_family(search) ? &FAMILY_STRATEGY : &TREE_STRATEGY;
    adopt_threads(work, set);
    basis_data numbers = *data;
    numbers.x = read_inputs(work, search, params, data, table);
    if (!numbers.x || !problem_open(work, set, params, &numbers, &search->problem)) {
        search_free(search);
        return NULL;
    }
    complete_for_table(&search->settings, search->problem.inputs);
    return search;
}

basis_sym_search *search_new(job *work, basis_kind kind, const entry *params,
                             const basis_data *data, const schema *table) {
    sym_settings set;
    return sym_settings_read(work, kind, params, &set)
               ? open_search(work, &set, params, data, table)
               : NULL;
}

static void drop_batch(basis_sym_search *search) {
    memory_free(search->sizes);
    memory_free(search->candidates);
    search->sizes = search->candidates = NULL;
    search->pending = search->candidate_values = 0;
}

void search_free(basis_sym_search *search) {
    if (!search)
        return;
    if (search->state)
        search->strategy->stop(search->state);
    drop_batch(search);
    problem_free(&search->problem);
    memory_free(search->units);
    free(search->found.outputs.bytes);
    free(search->found.frontier.bytes);
    memory_free(search);
}

size_t search_result_width(const basis_sym_search *search) {
    return is_family(search) ? sym_size(&search->settings, SYM_TERMS) + 3 : 2;
}

static void publish_batch(job *work, basis_sym_search *search, size_t count) {
    size_t parts = 0;
    for (size_t i = 0; i < count; i++)
        parts += search->strategy->flatten(search->state, i, NULL);
    search->sizes = memory_doubles(work, count, 1);
    search->candidates = memory_doubles(work, parts, PART_VALUES);
    if (!job_ok(work))
        return;
    for (size_t i = 0; i < count; i++) {
        size_t size = search->strategy->flatten(search->state, i,
                                                search->candidates + search->candidate_values);
        search->sizes[i] = (double)size;
        search->candidate_values += size * PART_VALUES;
    }
    search->pending = count;
    search->batch = search->batch % UINT32_MAX + 1;
}

/* Leaves a batch pending, or moves on to the next head. */
static void advance(job *work, basis_sym_search *search) {
    size_t heads = sym_head_count(search->problem.class_count);
    if (!search->state) {
        problem_aim(&search->problem, search->settings.selected.strategy, search->head);
        search->state = search->strategy->start(work, &search->settings, &search->problem);
    }
    size_t count = job_ok(work) ? search->strategy->propose(work, search->state) : 0;
    if (!job_ok(work))
        return;
    double share = count ? search->strategy->progress(search->state) : 1;
    search->progress = fmax(search->progress, ((double)search->head + share) / (double)heads);
    if (count) {
        publish_batch(work, search, count);
        return;
    }
    search->found.outputs.work = search->found.frontier.work = work;
    search->strategy->collect(work, search->state, &search->found);
    search->strategy->stop(search->state);
    search->state = NULL;
    if (++search->head == heads)
        search->stage = SEARCH_ENDED;
}

static bool require_alive(job *work, const basis_sym_search *search) {
    return search->stage != SEARCH_FAILED ||
           job_reject(work, "the search has failed or was cancelled, and can only be freed");
}

uint32_t search_propose(job *work, basis_sym_search *search) {
    if (!require_alive(work, search) || !job_ok(work))
        return 0;
    adopt_threads(work, &search->settings);
    scratch_mark mark = scratch_top(work);
    while (!search->pending && search->stage == SEARCH_RUNNING && job_ok(work)) {
        advance(work, search);
        scratch_release(work, mark);
    }
    if (!job_ok(work))
        search->stage = SEARCH_FAILED;
    return search->pending ? search->batch : 0;
}

bool search_require_pending(job *work, const basis_sym_search *search) {
    return require_alive(work, search) &&
           (search->pending || job_reject(work, "no batch is pending"));
}

static bool check_count(job *work, const basis_sym_search *search, const char *name, size_t count,
                        size_t width) {
    return search_require_pending(work, search) &&
           (count == search->pending * width ||
            job_reject(work, "the batch needs %zu %s, %zu for each of its %zu candidates; got %zu",
                       search->pending * width, name, width, search->pending, count));
}

void search_score(job *work, basis_sym_search *search, double *results, size_t count) {
    adopt_threads(work, &search->settings);
    if (check_count(work, search, "results", count, search_result_width(search)))
        search->strategy->score(work, search->state, results);
}

void search_solve(job *work, const basis_sym_search *search, const double *factors,
                  size_t factor_count, double *results, size_t count) {
    if (!is_family(search)) {
        job_reject(work, "only strategy 'family' has a readout to solve");
        return;
    }
    size_t terms = sym_size(&search->settings, SYM_TERMS), columns = terms + 1;
    size_t width = search_result_width(search), factor_width = columns + columns * columns;
    check_count(work, search, "factors", factor_count, factor_width);
    check_count(work, search, "results", count, width);
    for (size_t i = 0; i < search->pending && job_ok(work); i++) {
        const double *means = factors + i * factor_width;
        centred_factor factor = {columns, columns, means, means + columns};
        family_formula formula = {.count = terms};
        readout_solve(work, &factor, search->settings.values[SYM_RIDGE], &formula);
        for (size_t t = 0; t < terms; t++)
            results[i * width + t] = formula.terms[t].coefficient;
        results[i * width + terms] = formula.bias;
    }
}

static bool check_result(job *work, const basis_sym_search *search, size_t candidate,
                         const double *values) {
    size_t width = search_result_width(search);
    for (size_t i = 0; i < width; i++) {
        const char *fault = !isfinite(values[i])              ? "every result must be finite"
                            : i + 2 >= width && values[i] < 0 ? "a loss cannot be negative"
                            : i + 3 < width && values[i] != to_float32(values[i])
                                ? "a coefficient must be exact in float32"
                                : NULL;
        if (fault)
            return job_reject(work, "result %zu of candidate %zu is %.17g; %s", i, candidate,
                              values[i], fault);
    }
    return search->problem.train_rows < search->problem.rows ||
           values[width - 2] == values[width - 1] ||
           job_reject(work, "the two losses of candidate %zu differ, but no rows are held out",
                      candidate);
}

void search_accept(job *work, basis_sym_search *search, uint32_t batch, const double *results,
                   size_t count) {
    size_t width = search_result_width(search);
    if (search_require_pending(work, search) && batch != search->batch)
        job_reject(work, "the pending batch is %u; got %u", search->batch, batch);
    check_count(work, search, "results", count, width);
    for (size_t i = 0; i < search->pending && job_ok(work); i++)
        check_result(work, search, i, results + i * width);
    if (!job_ok(work))
        return;
    search->strategy->accept(search->state, results);
    drop_batch(search);
}

static basis_sym_model *build_model(job *work, basis_sym_search *search) {
    sym_problem *problem = &search->problem;
    const search_results *found = &search->found;
    if (!is_family(search))
        return tree_model_new(work, &search->settings, problem, found);
    writer out = {.work = work};
    sym2_write_header(&out, &search->settings, problem->inputs, problem->class_count,
                      found->penalty);
    write_bytes(&out, found->outputs.bytes, found->outputs.size);
    basis_sym_model *model = model_from_written(&out, search->settings.selected, problem->classes);
    if (!model)
        return NULL;
    check_faint_columns(work, problem, model);
    model->has_errors = true;
    for (size_t head = 0; head < model->outputs && job_ok(work); head++) {
        problem_aim(problem, STRATEGY_FAMILY, head);
        family_standard_errors(work, problem, &model->heads[head]);
    }
    return sym_model_if_ok(work, model);
}

basis_sym_model *search_finish(job *work, basis_sym_search *search) {
    if (require_alive(work, search) && search->stage != SEARCH_ENDED)
        job_reject(work, search->stage == SEARCH_RUNNING
                             ? "the search has not ended"
                             : "the search has already handed over its model");
    basis_sym_model *model = job_ok(work) ? build_model(work, search) : NULL;
    if (model)
        search->stage = SEARCH_FINISHED;
    return model;
}

static bool check_built_in_scorer(job *work, const sym_settings *set, const entry *params) {
    if (set->selected.backend != BACKEND_C)
        return job_reject(
            work, "backend 'polygrad' needs an outside scorer; the built-in one is backend 'c'");
    return !sym_is(set, SYM_SCORER_DTYPE, SCORER_FLOAT32) ||
           job_reject(work,
                      "%s 'float32' needs an outside scorer; the built-in one works in float64",
                      sym_given(params, SYM_SCORER_DTYPE)->key);
}

basis_sym_model *sym_fit(job *work, basis_kind kind, const entry *params, const basis_data *data,
                         const schema *table) {
    sym_settings set;
    if (!sym_settings_read(work, kind, params, &set) || !check_built_in_scorer(work, &set, params))
        return NULL;
    basis_sym_search *search = open_search(work, &set, params, data, table);
    if (!search)
        return NULL;
    job_stage(work, "searching", 0);
    scratch_mark mark = scratch_top(work);
    while (search_propose(work, search)) {
        size_t count = search->pending * search_result_width(search);
        double *results = scratch_doubles(work, count, 1);
        job_progress(work, search->progress);
        if (job_poll(work))
            search_score(work, search, results, count);
        search_accept(work, search, search->batch, results, count);
        scratch_release(work, mark);
    }
    job_stage(work, NULL, 0);
    basis_sym_model *model = search_finish(work, search);
    search_free(search);
    return model;
}
