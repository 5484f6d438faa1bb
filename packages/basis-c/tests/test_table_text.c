/* Numbers, dates and durations as text, and finding levels. */
#include <stdlib.h>
#include <time.h>

#include "base/sizes.h"
#include "data/dates.h"
#include "data/durations.h"
#include "data/levels.h"
#include "data/numerals.h"
#include "data/timestamps.h"
#include "support.h"

static double iso(const char *text) {
    return time_of_iso(slice_of(text));
}

static double clock_of(const char *text, spelling_form form) {
    timestamp stamp;
    return timestamp_of(slice_of(text), &stamp) ? timestamp_clock(&stamp, form) : NAN;
}

static void check_value(const char *text, double found, double expected) {
    record_check(found == expected || (isnan(found) && isnan(expected)), __FILE__, __LINE__, text,
                 found);
}

/* Against a calendar that is walked day by day. 1896 began on a Wednesday. */
static void test_every_day(void) {
    double seconds = -2335219200;
    int wrong = 0;
    for (int year = 1896, weekday = 2; year < 2105; year++) {
        bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        const int lengths[] = {31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
        for (int month = 0, passed = 0; month < 12; month++)
            for (int day = 1; day <= lengths[month] + 1; day++) {
                char text[40];
                sprintf(text, "%d-%02d-%02dT06:00", year, month + 1, day);
                if (day > lengths[month]) {
                    wrong += !isnan(iso(text));
                    break;
                }
                double at = seconds + 6 * 3600;
                char other[40];
                struct tm parts = {.tm_year = year - 1900,
                                   .tm_mon = month,
                                   .tm_mday = day,
                                   .tm_wday = (weekday + 1) % 7,
                                   .tm_yday = passed};
                sprintf(other, "%d-%03dT06", year, passed + 1);
                wrong += iso(other) != at;
#ifndef _WIN32 /* whose older C library lacks ISO weeks */
                strftime(other, sizeof other, "%GW%V%uT0600", &parts);
                wrong += iso(other) != at;
#endif
                strftime(other, sizeof other, "%a, %d %b %Y 6:00 AM", &parts);
                wrong += clock_of(other, FORM_PLAIN) != at;
                wrong += iso(text) != at || time_phase(at, CYCLE_DAY) != 0.25 ||
                         fabs(time_phase(at, CYCLE_WEEK) - (weekday + 0.25) / 7) > 1e-12 ||
                         fabs(time_phase(at, CYCLE_YEAR) - (passed + 0.25) / (365 + leap)) > 1e-12;
                seconds += 86400, passed++, weekday = (weekday + 1) % 7;
            }
    }
    CHECK(wrong == 0);
    for (time_cycle cycle = 0; cycle < CYCLE_COUNT; cycle++)
        for (double at = 1e-300; isfinite(at); at *= -1e7)
            CHECK(time_phase(at, cycle) >= 0 && time_phase(at, cycle) < 1);
}

static void test_iso_forms(void) {
    const char *noon[] = {"2024-03-01T12:00",
                          "2024-03-01 12:00:00",
                          "2024-03-01T12:00:00.000Z",
                          "2024-03-01T13:30+01:30",
                          "2024-03-01T07:00-0500",
                          "2024-03-02T00:00:00+12",
                          "2024-03-01 12:00:00 UTC",
                          "20240301T120000Z",
                          "2024-03-01T12",
                          "2024-03-01T11.5-00:30",
                          "2024-061T12:00",
                          "2024-W09-5T12Z",
                          "2024-02-29T24:00-12",
                          "2024-03-01T13:00+01:00[Europe/Paris]"};
    for (size_t i = 0; i < COUNT_OF(noon); i++)
        CHECK(iso(noon[i]) == 1709294400);
    CHECK(iso("2024-03") == 1709251200 && iso("2024-03-01T12:00:00.25") == 1709294400.25);
    CHECK(iso("09:30") == 34200 && iso("09:30:15") == 34215);
    const char *others[] = {"",
                            "2024",
                            "2024-13",
                            "2024-1-5",
                            "2024-03-01T",
                            "2024-03-01T24:01",
                            "2024-03-01T12:00[Europe/Paris]",
                            "2023-366",
                            "2024-W53",
                            "2024-03-01x",
                            "2024-03-011",
                            "20240301",
                            "2024-03-01T12:00+1",
                            "12:60",
                            "9:30"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(isnan(iso(others[i])));
}

static void test_numerals(void) {
    const struct {
        const char *text;
        double by_point, by_comma;
    } cases[] = {{"3.5", 3.5, NAN},
                 {"-.5", -0.5, NAN},
                 {"5.", 5, NAN},
                 {"1,234", 1234, 1.234},
                 {"0,234", NAN, 0.234},
                 {"1,234.50", 1234.5, NAN},
                 {"1.234.567,5", NAN, 1234567.5},
                 {"1 234,5", NAN, 1234.5},
                 {"1'234", 1234, 1234},
                 {"1,12,34,567", 11234567, NAN},
                 {"12.3 %", 0.123, NAN},
                 {"%5", 0.05, 0.05},
                 {"-$5.20", -5.2, NAN},
                 {"$ (30)", -30, -30},
                 {"5,5€", NAN, 5.5},
                 {"(12)", -12, -12},
                 {"12.50-", -12.5, NAN},
                 {"90 km/h", 90, 90},
                 {"1,5E-05", NAN, 1.5e-5},
                 {"−3", -3, -3},
                 {"１２．５", 12.5, NAN},
                 {"٣٤", 34, 34},
                 {"True", 1, 1},
                 {"\u200E-6.2\x1A", -6.2, NAN},
                 {"-inf", -INFINITY, -INFINITY},
                 {"1e99999999999", INFINITY, INFINITY}};
    numeral found;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(numeral_of(slice_of(cases[i].text), &found));
        check_value(cases[i].text, found.by_point, cases[i].by_point);
        check_value(cases[i].text, found.by_comma, cases[i].by_comma);
    }
    const char *others[] = {"17-000003",
                            "A12",
                            "id-7",
                            "12A",
                            "3e5f",
                            "1.2.3",
                            "10.0.0.1",
                            "555-123-4567",
                            "(555) 123-4567",
                            "12 Main Street",
                            "May",
                            "?",
                            "-",
                            "$",
                            "18-24",
                            "1935-",
                            "1,23,4",
                            "1,234,56",
                            "1,234,56,789",
                            "1234,567,890",
                            "1 234'567",
                            "(-3)",
                            "$5%",
                            "EUR5",
                            ".",
                            "",
                            "0x10",
                            "1_000",
                            "5,"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        record_check(!numeral_of(slice_of(others[i]), &found) &&
                         !looks_like_date(slice_of(others[i])),
                     __FILE__, __LINE__, others[i], NAN);
}

static void test_decimals_are_rounded_as_by_strtod(void) {
    int wrong = 0;
    for (int i = 0; i < 20000; i++) {
        char text[LONGEST_SPELLING];
        double scale =
            pow(10, i % 2 ? (double)draw_size(0, 600) - 320 : (double)draw_size(0, 20) - 10);
        snprintf(text, sizeof text, i % 3 ? "%.*g" : "%.*f", (int)draw_size(1, 19),
                 draw_matrix(1, 1).at[0] * scale);
        wrong += number_of_text(slice_of(text), &(spelling){0}) != strtod(text, NULL);
    }
    CHECK(wrong == 0);
}

static void test_dates(void) {
    const struct {
        const char *text;
        spelling_form form;
        const char *iso;
    } cases[] = {{"01/02/2024", FORM_PLAIN, ""},
                 {"01/02/2024", FORM_DAY_FIRST, "2024-02-01"},
                 {"1/2/24 12:05 am", FORM_MONTH_FIRST, "2024-01-02T00:05"},
                 {"99.01.02", FORM_YEAR_FIRST, "1999-01-02"},
                 {"13/02/2024", FORM_MONTH_FIRST, ""},
                 {"31.12.2024, 9:30:15", FORM_PLAIN, "2024-12-31T09:30:15"},
                 {"2024/1/5", FORM_DAY_FIRST, "2024-01-05"},
                 {"March 3rd, 2024 at 4pm", FORM_PLAIN, "2024-03-03T16"},
                 {"Monday, 1 JULY 2024", FORM_PLAIN, "2024-07-01"},
                 {"03-Jan-24", FORM_DAY_FIRST, "2024-01-03"},
                 {"03JAN2024", FORM_PLAIN, "2024-01-03"},
                 {"10/Oct/2000:13:55:36", FORM_PLAIN, "2000-10-10T13:55:36"},
                 {"3. März 2024", FORM_PLAIN, "2024-03-03"},
                 {"1 de enero de 2024", FORM_PLAIN, "2024-01-01"},
                 {"1er févr. 2024", FORM_PLAIN, "2024-02-01"},
                 {"1 jui 2024", FORM_PLAIN, ""},
                 {"Jan-24", FORM_PLAIN, "2024-01"},
                 {"Jan 24", FORM_PLAIN, ""},
                 {"01/2024", FORM_PLAIN, "2024-01"},
                 {"Q3 2024", FORM_PLAIN, "2024-07"},
                 {"2024-Q2", FORM_PLAIN, "2024-04"},
                 {"9:30 PM", FORM_PLAIN, "21:30"},
                 {"2021年1月2日 10:00", FORM_PLAIN, "2021-01-02T10"},
                 {"2021년 1월 2일", FORM_PLAIN, "2021-01-02"},
                 {"２０２４－０１－０２", FORM_PLAIN, "2024-01-02"},
                 {"30/02/2024", FORM_DAY_FIRST, ""},
                 {"1/2-2024", FORM_DAY_FIRST, ""},
                 {"13/1/2024 10:00 EST", FORM_PLAIN, ""},
                 {"24:00", FORM_PLAIN, ""},
                 {"3/-9/1848", FORM_MONTH_FIRST, ""},
                 {"Mon Jan 15 2024 10:00:00 GMT+0100 (CET)", FORM_PLAIN, "2024-01-15T10"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_value(cases[i].text, clock_of(cases[i].text, cases[i].form), iso(cases[i].iso));
    CHECK(looks_like_date(slice_of("3 października 2024")) &&
          looks_like_date(slice_of("2023-02-29")));
}

static void test_durations(void) {
    const struct {
        const char *text;
        double seconds;
    } cases[] = {{"P0DT0H51M0S", 3060},
                 {"PT3068.5S", 3068.5},
                 {"-P1W", -604800},
                 {"P-1DT23H", -3600},
                 {"PT0,5H", 1800},
                 {"P0Y0M1D", 86400},
                 {"0 days 00:51:08", 3068},
                 {"-1 days +23:59:59.25", -0.75},
                 {"1 day, 0:00:01", 86401},
                 {"2 days", 172800},
                 {"-100:00:00", -360000},
                 {"P1M", NAN},
                 {"P", NAN},
                 {"PT", NAN},
                 {"PD", NAN},
                 {"P1H", NAN},
                 {"51:08", NAN},
                 {"51", NAN},
                 {"1:60:00", NAN},
                 {"2 days ago", NAN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check_value(cases[i].text, duration_of_text(slice_of(cases[i].text)), cases[i].seconds);
}

/* Under the sanitizers, this finds any read past a text's end. */
static void test_any_text_is_survived(void) {
    const char *pieces[] = {"1", "12",  "2024", "-",    "/",        ".", ",",     ":",  " ", "T",
                            "W", "Q",   "P",    "e",    "(",        ")", "[",     "]",  "+", "$",
                            "%", "jan", "年",   "\xFF", "\xE2\x80", "Z", " days", "pm", "ΐ"};
    int disagreements = 0;
    for (int i = 0; i < 50000; i++) {
        char whole[64] = "";
        for (size_t count = draw_size(1, 9); count-- > 0;)
            strcat(whole, pieces[draw_size(0, COUNT_OF(pieces) - 1)]);
        size_t length = strlen(whole);
        char *exact = malloc(length);
        slice text = {memcpy(exact, whole, length), length};
        numeral number;
        disagreements += !numeral_of(text, &number) && !isnan(number_of_text(text, &(spelling){0}));
        disagreements += !looks_like_date(text) && !isnan(time_of_iso(text));
        disagreements += isinf(duration_of_text(text)) != 0;
        free(exact);
    }
    CHECK(disagreements == 0);
}

static void test_finding_levels(void) {
    const char *texts[] = {"0",    "02139", "1.5",    "AB",     "Ab", "Straße",
                           "true", "Łódź",  "Αθήνας", "Москва", "Ấn"};
    slice slices[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        slices[i] = slice_of(texts[i]);
    level_set *levels = level_set_new(test_job, slices, COUNT_OF(texts));
    const struct {
        const char *text;
        double level;
    } cases[] = {{"FALSE", 0},    {"-0.0", 0},
                 {"2139", 1},     {"+1.50", 2},
                 {"AB", 3},       {"\tAb\xC2\xA0", 4},
                 {"ab", NAN},     {"STRASSE", 5},
                 {"1", 6},        {"łÓDŹ", 7},
                 {"ΑΘΉΝΑΣ", 8},   {"МОСКВА", 9},
                 {"ấN", 10},      {"A\u0302\u0301n", 10},
                 {"An", NAN},     {"ＴＲＵＥ", 6},
                 {"２１３９", 1}, {"21390", NAN},
                 {"", NAN},       {"\xFF", NAN}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double level = level_set_find(test_job, levels, slice_trimmed(slice_of(cases[i].text)));
        record_check(level == cases[i].level || (isnan(level) && isnan(cases[i].level)), __FILE__,
                     __LINE__, cases[i].text, level);
    }
    level_set_free(levels);
    char room[NUMBER_TEXT];
    CHECK(slice_is(level_text((scalar){SCALAR_NUMBER, 0.1f, NULL}, room), "0.1"));
    CHECK(slice_is(level_text((scalar){SCALAR_NUMBER, -2139, NULL}, room), "-2139"));
}

static void test_utf8(void) {
    CHECK(slice_is_utf8(slice_of("a\xC0\x80\xED\xA0\x80\xF0\x9F\x98\x80")));
    const char *broken[] = {
        "\x80", "\xC3", "\xC1\x81", "\xE0\x80\x80", "\xF4\x90\x80\x80", "\xF8\x88\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        CHECK(!slice_is_utf8(slice_of(broken[i])));
    CHECK(slice_compare(slice_of("a\xC0\x80"), slice_of("a\x01")) < 0);
}

void run_tests(void) {
    test_every_day();
    test_iso_forms();
    test_numerals();
    test_decimals_are_rounded_as_by_strtod();
    test_dates();
    test_durations();
    test_any_text_is_survived();
    test_finding_levels();
    test_utf8();
}
