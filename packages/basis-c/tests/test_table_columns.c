/* What a schema makes of typed columns, and how it reads them again. */
#include "data/inference.h"
#include "data/levels.h"
#include "data/table.h"
#include "model/model.h"
#include "table_support.h"

#define MAP "method: rff gamma: 0.2 n_components: 16"
#define LINEAR "method: rvfl scale: 1e-9 n_components: 1 alpha: 1e-9"

static basis_status try_map(const basis_matrix *x, const char *params) {
    return try_fit(BASIS_TRANSFORMER, params, (basis_data){.x = x}, NULL);
}

static dataset inferred(basis_data data) {
    dataset rows;
    schema *found = schema_new(test_job, data.x->cols);
    CHECK(dataset_open_rows(test_job, &data, &rows) &&
          infer_schema(test_job, found, &(parameters){0}, &rows) &&
          dataset_read_groups(test_job, &rows, data.groups));
    return rows;
}

/* Without its levels. */
static column_schema column_of(const basis_matrix *x) {
    dataset rows = inferred((basis_data){.x = x});
    column_schema found = rows.schema->column[0];
    schema_release((schema *)rows.schema);
    return found;
}

static void test_inputs(void) {
    size_t count;
    basis_column columns[] = {number_column("n", (double[]){1, NAN, 5, 2, 9, 3, 4}),
                              split_column("c", "b| a|a|~| |once|b|", &count),
                              split_column("id", "p|q|r|s|t|u|v|", &count)};
    dataset rows = inferred((basis_data){.x = table_of(columns, 3, count)});
    const double third = 1. / 3,
                 expected[7][5] = {{1, 0, 0, 0, 1}, {3, 1, 0, 1, 0}, {5, 0, 0, 1, 0},
                                   {2, 0, 1, 0, 0}, {9, 0, 1, 0, 0}, {3, 0, third, third, third},
                                   {4, 0, 0, 0, 1}};
    double inputs[5], cells[3];
    CHECK(rows.inputs == 5);
    for (size_t row = 0; row < count; row++) {
        dataset_inputs(&rows, row, inputs);
        for (size_t j = 0; j < 5; j++)
            CHECK(inputs[j] == expected[row][j] && dataset_input(&rows, row, j) == inputs[j]);
    }
    dataset_cells(&rows, 1, cells);
    CHECK(isnan(cells[0]) && cells[1] == 1 && isnan(cells[2]));
    schema_release((schema *)rows.schema);
}

static unsigned cycles_of(size_t count, double step) {
    dense seconds = zeros(count, 1);
    for (size_t i = 0; i < count; i++)
        seconds.at[i] = 1.7e9 + step * (double)i;
    basis_column times = number_column(NULL, seconds.at);
    times.type = BASIS_TIMES;
    return column_of(table_of(&times, 1, count)).cycles;
}

static void test_kinds(void) {
    CHECK(column_of(split_table("2024-01-05|~| 2024-02-01T10:00Z||")).kind == COLUMN_TIME);
    CHECK(column_of(split_table("1|2|1|2|NA|")).kind == COLUMN_NUMBER);
    CHECK(column_of(split_table("~| ||")).levels == 0);
    basis_column mixed = split_table("1|~|~|x|x|")->columns[0],
                 blank = split_table(" |~|~|")->columns[0];
    mixed.data = blank.data = (double[]){0, 1, 1, 0, 0};
    mixed.stride = blank.stride = sizeof(double);
    CHECK(column_of(table_of(&mixed, 1, 5)).levels == 2);
    CHECK(column_of(table_of(&blank, 1, 3)).kind == COLUMN_NUMBER);
    CHECK(cycles_of(100, 3600) == 1 << CYCLE_DAY);
    CHECK(cycles_of(100, 86400) == 1 << CYCLE_WEEK);
    CHECK(cycles_of(100, 30 * 86400) == 1 << CYCLE_YEAR);
    CHECK(cycles_of(100, 365 * 86400) == 0);
    CHECK_OK(try_map(split_table("p|q|r|"), ""));
}

static void test_ambiguity(void) {
    CHECK_REFUSED(try_map(split_table("1,234|12|999|7|"), MAP), "'1,234' at row 0 is 1234 if");
    CHECK_REFUSED(try_map(split_table("3.5|4.5|<1|7|8|"), MAP), "'<1' at row 2; convert it");
    CHECK_REFUSED(try_map(split_table("2024-01-05|2024-01-06|07/01/2024|"), MAP),
                  "'07/01/2024' at row 2 is 2024-01-07 with the day first");
    CHECK_OK(try_map(split_table("3.5|4.5|<1|7|8|"), MAP " categorical: [0]"));
    CHECK_OK(try_map(split_table("17-000003|17-000004|17-000005|A12|"), MAP));
    CHECK_REFUSED(try_map(split_table("a|"), MAP " categorical: [1]"), "X has 1 columns");
    CHECK_REFUSED(try_map(draw_sales(9).x, MAP " categorical: [Price]"),
                  "'Price', which is not a column");
    CHECK_REFUSED(try_map(draw_sales(9).x, MAP " categorical: [0.5]"), "each item of categorical");
}

static void test_a_zone_is_checked(void) {
    basis_column times = number_column(NULL, (double[]){1.7e9, 1.8e9});
    times.type = BASIS_TIMES;
    times.zone_changes = 2;
    times.zone = (double[]){3600, 1e9, 7200, 2e9, 3600};
    dataset rows = inferred((basis_data){.x = table_of(&times, 1, 2)});
    CHECK(dataset_cell(&rows, 0, 0) == 1.7e9 + 7200);
    schema_release((schema *)rows.schema);
    times.zone = (double[]){3600, 2e9, 7200, 1e9, 3600};
    CHECK_REFUSED(try_map(table_of(&times, 1, 2), MAP), "in ascending order");
}

static const basis_matrix *record(double price, const char *region, const char *day) {
    dense cell = zeros(1, 1);
    cell.at[0] = price;
    basis_column columns[] = {text_column("day", &day, 1), text_column("extra", &day, 1),
                              number_column("price", cell.at), text_column("region", &region, 1)};
    return table_of(columns, 4, 1);
}

static double predict_record(const basis_model *model, double price, const char *region) {
    return predict_table(model, record(price, region, "2024-01-10")).at[0];
}

static basis_status try_predict(const basis_model *model, const basis_matrix *x) {
    return basis_evaluate(model, BASIS_PREDICTIONS, x, NULL, zeros(x->rows, 1).at);
}

static void test_records(void) {
    basis_data sales = draw_sales(210);
    basis_model *model = fit_table(BASIS_REGRESSOR, LINEAR, sales);
    double north = predict_record(model, 0, "North");
    CHECK_BELOW(fabs(predict_record(model, 0, "East") - north - 4), 0.2);
    CHECK_BELOW(fabs(predict_record(model, NAN, "North") - north - 3), 0.2);
    CHECK(predict_record(model, 0, " north") == north);
    double mean =
        (north + predict_record(model, 0, "South") + predict_record(model, 0, "East")) / 3;
    CHECK_BELOW(fabs(predict_record(model, 0, "West") - mean), 1e-9);
    CHECK(predict_record(model, 0, NULL) == predict_record(model, 0, "West"));
    CHECK(predict_table(model, record(0, "North", "2024-01-13")).at[0] > north + 0.5);

    CHECK_REFUSED(try_predict(model, record(INFINITY, "North", NULL)),
                  "infinity at row 0, column 'price'");
    CHECK_REFUSED(try_predict(model, record(0, "North", "10/01/2024")),
                  "'10/01/2024' at row 0, column 'day'");
    basis_column columns[4];
    memcpy(columns, record(0, "North", "2024-01-10")->columns, sizeof columns);
    CHECK_REFUSED(try_predict(model, table_of(columns, 3, 1)),
                  "fitted on: 'region'; it has 'day', 'extra', 'price'");
    columns[1].name = "day";
    CHECK_REFUSED(try_predict(model, table_of(columns, 4, 1)), "repeated column names: 'day'");
    columns[0] = number_column("unused", (double[]){1.7e12});
    columns[2].type = BASIS_TIMES;
    CHECK_REFUSED(try_predict(model, table_of(columns, 4, 1)), "a time at row 0, column 'price'");
    columns[2] = text_column("price", (const char *[]){"3.5.1"}, 1);
    CHECK_REFUSED(try_predict(model, table_of(columns, 4, 1)), "'3.5.1' at row 0, column 'price'");
    columns[1] = number_column("day", (double[]){1.7e12});
    columns[2] = (basis_column){.name = "price", .type = BASIS_TIMES};
    CHECK_REFUSED(try_predict(model, table_of(columns, 4, 1)), "a number at row 0, column 'day'");
    basis_model_free(model);
}

static void test_default_model_and_derivatives(void) {
    basis_data sales = draw_sales(150), fresh = draw_sales(60);
    basis_model *model = fit_table(BASIS_REGRESSOR, "n_components: 60", sales);
    double score, shares[3], slopes[3], cells[] = {0.3, 1705000000};
    CHECK_OK(basis_score(model, &fresh, NULL, &score));
    CHECK_BELOW(1 - score, 0.05);
    CHECK_OK(basis_feature_importances(model, fresh.x, NULL, shares));
    CHECK(fabs(shares[0] + shares[1] + shares[2] - 1) < 1e-12 && shares[1] > 0.1);
    basis_column columns[] = {number_column("price", cells),
                              text_column("region", (const char *[]){"East"}, 1),
                              number_column("day", cells + 1)};
    columns[2].type = BASIS_TIMES;
    const basis_matrix *x = table_of(columns, 3, 1);
    CHECK_OK(basis_evaluate(model, BASIS_GRADIENTS, x, NULL, slopes));
    CHECK(slopes[1] == 0);
    for (size_t i = 0; i < 2; i++) {
        double step = i ? 1 : 1e-5, before = predict_table(model, x).at[0];
        cells[i] += step;
        CHECK_BELOW(fabs((predict_table(model, x).at[0] - before) / step / slopes[2 * i] - 1),
                    1e-2);
        cells[i] -= step;
    }
    basis_model_free(model);
}

static payload fitted_bytes(basis_data data) {
    basis_model *model = fit_table(BASIS_REGRESSOR, MAP " alpha: 0.1", data);
    payload saved = save(model, true);
    basis_model_free(model);
    return saved;
}

static void test_what_does_not_count(void) {
    const basis_matrix *y = view_of(draw_matrix(5, 1)), *x = split_table("a|b|a|b|secret|");
    payload plain = fitted_bytes((basis_data){.x = x, .y = y});
    CHECK(!payload_has(plain, "secret"));
    basis_column reordered = {
        .codes = (int32_t[]){3, 0, 3, 0, 2}, .texts = "b\0unused\0other\0a", .text_count = 4};
    CHECK(same_bytes(plain, fitted_bytes((basis_data){.x = table_of(&reordered, 1, 5), .y = y})));
    reordered.text_count = 3;
    CHECK_REFUSED(try_map(table_of(&reordered, 1, 5), MAP), "the code 3 at row 0");

    basis_matrix fewer = *y;
    fewer.rows = 4;
    dense weights = dense_of((double[]){1, 1, 1, 1, 0}, 5, 1);
    CHECK(
        same_bytes(fitted_bytes((basis_data){split_table("a|a|b|c|b|"), y, view_of(weights), NULL}),
                   fitted_bytes((basis_data){.x = split_table("a|a|b|c|"), .y = &fewer})));
}

/* Typed columns in any layout give the model of a plain block. */
static void test_numbers_stay_in_place(void) {
    table drawn = draw_table(30, 3, 1, false);
    basis_column columns[3];
    for (size_t c = 0; c < 3; c++)
        columns[c] = matrix_column(view_of(drawn.x), c);
    basis_data block = *data_of(drawn), typed = {.x = table_of(columns, 3, 30), .y = block.y};
    dataset rows = inferred(typed);
    CHECK(!rows.encoder && !rows.readers && rows.x->data == drawn.x.at);
    schema_release((schema *)rows.schema);
    dense apart = zeros(30, 1);
    dense_assign(apart, as_is(dense_block(drawn.x, 0, 1, 30, 1)));
    columns[1] = number_column(NULL, apart.at);
    typed.x = table_of(columns, 3, 30);
    CHECK(same_bytes(fitted_bytes(block), fitted_bytes(typed)));
}

static void test_many_levels(void) {
    enum { ROWS = 80000, LEVELS = 20000 };
    dense codes = zeros(ROWS, 1);
    for (size_t row = 0; row < ROWS; row++)
        codes.at[row] = (double)(100000 + row * 7 % LEVELS);
    basis_column column = number_column(NULL, codes.at);
    column.type = BASIS_CATEGORIES;
    dataset rows = inferred((basis_data){.x = table_of(&column, 1, ROWS)});
    size_t wrong = 0;
    for (size_t row = 0; row < ROWS; row++)
        wrong += dataset_cell(&rows, row, 0) != codes.at[row] - 100000;
    CHECK(rows.inputs == LEVELS && wrong == 0);
    schema_release((schema *)rows.schema);

    char *long_text =
        memset(scratch_new(test_job, MAX_LEVEL_BYTES + 2, 1, 1), 'x', MAX_LEVEL_BYTES + 1);
    column = text_column("note", (const char *[]){long_text, "a", long_text}, 3);
    CHECK_OK(try_map(table_of(&column, 1, 2), MAP));
    CHECK_REFUSED(try_map(table_of(&column, 1, 3), MAP),
                  "column 'note' of X has a text of 1048577 bytes");
}

static void test_fills_are_medians(void) {
    for (size_t count = 1; count < 60; count++) {
        dense values = zeros(count, 1);
        for (size_t i = 0; i < count; i++)
            values.at[i] = (double)draw_size(0, count);
        double fill = column_of(view_of(values)).fill;
        size_t below = 0, above = 0;
        for (size_t i = 0; i < count; i++)
            below += (size_t)(values.at[i] < fill), above += (size_t)(values.at[i] > fill);
        CHECK(2 * below < count && 2 * above <= count);
    }
}

static void test_groups(void) {
    basis_data data = {.x = view_of(draw_matrix(7, 1)), .groups = split_table("gone|z|~|a| z||a|")};
    data.weights = view_of(dense_of((double[]){0, 1, 1, 1, 1, 1, 1}, 7, 1));
    dataset rows = inferred(data);
    const size_t expected[] = {0, 1, 2, 0, 3, 2};
    CHECK(rows.group_count == 4);
    for (size_t row = 0; row < 6; row++)
        CHECK(dataset_group(&rows, row) == expected[row]);
    schema_release((schema *)rows.schema);
    data.groups = split_table("a|b|");
    CHECK_REFUSED(try_fit(BASIS_TRANSFORMER, MAP, data, NULL), "groups has 2 rows, but X has 7");
}

void run_tests(void) {
    test_inputs();
    test_kinds();
    test_ambiguity();
    test_a_zone_is_checked();
    test_records();
    test_default_model_and_derivatives();
    test_what_does_not_count();
    test_numbers_stay_in_place();
    test_many_levels();
    test_fills_are_medians();
    test_groups();
}
