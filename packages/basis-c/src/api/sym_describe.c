#include "api/sym_describe.h"

#include "api/describe.h"
#include "base/json.h"
#include "symbolic/model/formula_json.h"
#include "symbolic/model/legacy_params.h"
#include "symbolic/model/reports.h"

/* No range is in the target's units, and every sample passes the parameter rules. */
/* clang-format off */
static const char *const SELECTION_SPACE = JSON(
    "strategy": {"type": "categorical", "values": ["tree", "family"]},
    "backend": {"type": "categorical", "values": ["c"]});
static const char *const SHARED_SPACE = JSON(
    "population": {"type": "int_uniform", "low": 64, "high": 256},
    "generations": {"type": "int_uniform", "low": 20, "high": 120},
    "operator_set": {"type": "categorical", "values": ["basic", "smooth", "full"]});
static const char *const ESTIMATOR_SPACE = JSON(
    "max_nodes": {"type": "int_uniform", "low": 7, "high": 63, "condition": {"strategy": "tree"}},
    "final_selector": {"type": "categorical", "values": ["objective", "loss"], "condition": {"strategy": "tree"}},
    "terms": {"type": "int_uniform", "low": 2, "high": 12, "condition": {"strategy": "family"}},
    "ridge": {"type": "log_uniform", "low": 1e-8, "high": 0.01, "condition": {"strategy": "family"}},
    "islands": {"type": "categorical", "values": [1, 2, 4], "condition": {"strategy": "family"}},
    "mutation_rate": {"type": "uniform", "low": 0.35, "high": 0.9, "condition": {"strategy": "family"}},
    "crossover_rate": {"type": "uniform", "low": 0.15, "high": 0.55, "condition": {"strategy": "family"}},
    "immigrant_rate": {"type": "categorical", "values": [0.0, 0.1, 0.2, 0.3], "condition": {"strategy": "family"}});
static const char *const REGRESSOR_SPACE = JSON(
    "loss": {"type": "categorical", "values": ["auto", "mse", "mae"], "condition": {"strategy": "tree"}});
static const char *const TRANSFORMER_SPACE = JSON(
    "max_nodes": {"type": "int_uniform", "low": 7, "high": 63},
    "final_selector": {"type": "categorical", "values": ["objective", "loss"]},
    "top_k": {"type": "int_uniform", "low": 2, "high": 16});
static const char *const PORTFOLIO = JSON([{"strategy": "tree"}, {"strategy": "family"}]);
/* clang-format on */

static void describe_rule(writer *out, sym_strategy strategy, const param_rule *rule) {
    json_raw(out, STRATEGY_NAMES[strategy], "{");
    json_setting(out, "default", rule, rule->initial);
    json_allowed(out, rule, rule_choice_count(rule));
    write_text(out, "}");
}

static void describe_param(writer *out, sym_param id, basis_kind kind) {
    if (!sym_rule(id, STRATEGY_TREE, kind) && !sym_rule(id, STRATEGY_FAMILY, kind))
        return;
    json_raw(out, NULL, "{");
    json_text(out, "name", sym_any_rule(id)->name);
    json_text(out, "type", PARAM_TYPE_NAMES[sym_any_rule(id)->type]);
    json_raw(out, "strategies", "{");
    for (sym_strategy strategy = STRATEGY_TREE; strategy <= STRATEGY_FAMILY; strategy++)
        if (sym_rule(id, strategy, kind))
            describe_rule(out, strategy, sym_rule(id, strategy, kind));
    write_text(out, "}}");
}

void sym_describe_kind(writer *out, basis_kind kind) {
    bool transformer = kind == BASIS_TRANSFORMER;
    write_text(out, "{\"params\":[");
    for (sym_param id = 0; id < SYM_PARAM_COUNT; id++)
        describe_param(out, id, kind);
    write_text(out, "],\"refused\":[");
    for (size_t i = 0; SYM_REFUSED[i][0]; i++)
        json_text(out, NULL, SYM_REFUSED[i][0]);
    write_text(out, "],\"search_space\":{");
    if (!transformer)
        json_raw(out, NULL, SELECTION_SPACE);
    json_raw(out, NULL, SHARED_SPACE);
    json_raw(out, NULL, transformer ? TRANSFORMER_SPACE : ESTIMATOR_SPACE);
    if (kind == BASIS_REGRESSOR)
        json_raw(out, NULL, REGRESSOR_SPACE);
    write_text(out, "}");
    json_raw(out, "portfolio", transformer ? "[]" : PORTFOLIO);
    write_text(out, "}");
}

void sym_describe_model(writer *out, const basis_sym_model *model) {
    write_text(out, "{");
    json_text(out, "kind", KIND_NAMES[model->kind]);
    json_selection(out, model->selected);
    json_boolean(out, "legacy", model->legacy);
    json_count(out, "n_features", model->inputs);
    json_count(out, "n_outputs", model->outputs);
    json_count(out, "n_formulas", sym_formula_count(model));
    json_count(out, "n_frontier", sym_frontier_length(model));
    json_labels(out, "classes", model->classes, model->class_count);
    describe_names(out, model->schema);
    json_convergence(out, model);
    write_text(out, "}");
}

void sym_describe_search(writer *out, const basis_sym_search *search) {
    const sym_settings *set = &search->settings;
    write_text(out, "{");
    json_selection(out, set->selected);
    json_count(out, "n_features", search->problem.inputs);
    json_count(out, "heads", sym_head_count(search->problem.class_count));
    json_real(out, "progress", search->progress);
    json_count(out, "rows", search->problem.rows);
    json_count(out, "train_rows", search->problem.train_rows);
    json_text(out, "loss", SYM_LOSS_NAMES[sym_size(set, SYM_LOSS)]);
    if (set->selected.strategy == STRATEGY_TREE) {
        json_real(out, "huber_delta", set->values[SYM_HUBER_DELTA]);
    } else {
        json_count(out, "terms", sym_size(set, SYM_TERMS));
        json_real(out, "ridge", set->values[SYM_RIDGE]);
        json_count(out, "batch_size", sym_size(set, SYM_BATCH_SIZE));
        json_setting(out, "scorer_dtype", sym_any_rule(SYM_SCORER_DTYPE),
                     set->values[SYM_SCORER_DTYPE]);
    }
    json_raw(out, "batch", search->pending ? "{" : "null");
    if (search->pending) {
        json_count(out, "id", search->batch);
        json_count(out, "head", search->head);
        json_boolean(out, "standardised",
                     search->strategy->targets(search->state) != search->problem.targets);
        json_count(out, "candidates", search->pending);
        json_count(out, "results", search->pending * search_result_width(search));
        write_text(out, "}");
    }
    write_text(out, "}");
}
