/* Dates, letter case, and the spellings of numbers and dates that are not guessed at. */
#include "base/sizes.h"
#include "data/dates.h"
#include "data/levels.h"
#include "data/spellings.h"
#include "support.h"

static double iso(const char *text) {
    return time_of_iso(slice_of(text));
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
    const char *noon[] = {"2024-03-01T12:00",         "2024-03-01 12:00:00",
                          "2024-03-01T12:00:00.000Z", "2024-03-01T13:30+01:30",
                          "2024-03-01T07:00-0500",    "2024-03-02T00:00:00+12",
                          "2024-03-01 12:00:00 UTC"};
    for (size_t i = 0; i < COUNT_OF(noon); i++)
        CHECK(iso(noon[i]) == 1709294400);
    CHECK(iso("2024-03") == 1709251200 && iso("2024-03-01T12:00:00.25") == 1709294400.25);
    CHECK(iso("09:30") == 34200 && iso("09:30:15") == 34215);
    const char *others[] = {"",
                            "2024",
                            "2024-13",
                            "2024-1-5",
                            "2024-03-01T",
                            "2024-03-01T12",
                            "2024-03-01T24:00",
                            "2024-03-01x",
                            "2024-03-011",
                            "20240301",
                            "2024-03-01T12:00+1",
                            "12:60",
                            "9:30",
                            "12:30 PM"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        CHECK(isnan(iso(others[i])));
}

static void test_spellings(void) {
    const char *numbers[] = {"3.5",       "-.5",  "1,234.50", "1.234,5", "1 234,5", "1'234",
                             "12,34,567", "12%",  "12 %",     "$5",      "-$5.20",  "5 €",
                             "5€",        "(12)", "12 kg",    "12kg",    "1.2M",    "1e-5",
                             "<0.5",      "−3",   "90 km/h",  "１２．５"};
    const char *dates[] = {
        "01/02/2024",     "1/2/24",     "31.12.2024",          "2024/1/5",
        "2024-1-5 10:00", "3 Jan 2024", "March 3rd, 2024",     "Monday, 1 JULY 2024",
        "03-Jan-24",      "Jan-24",     "3. März 2024",        "01/2024",
        "2024-Q1",        "9:30 PM",    "２０２４－０１－０２"};
    const char *neither[] = {"17-000003",
                             "A12",
                             "id-7",
                             "12A",
                             "3e5f",
                             "1.2.3",
                             "10.0.0.1",
                             "555-123-4567",
                             "(555) 123-4567",
                             "12 Main Street",
                             "12 May Street",
                             "May",
                             "?",
                             "-",
                             "$",
                             "18-24"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        record_check(reads_as_number(slice_of(numbers[i])), __FILE__, __LINE__, numbers[i], NAN);
    for (size_t i = 0; i < COUNT_OF(dates); i++)
        record_check(reads_as_date(slice_of(dates[i])), __FILE__, __LINE__, dates[i], NAN);
    for (size_t i = 0; i < COUNT_OF(neither); i++)
        record_check(!reads_as_number(slice_of(neither[i])) && !reads_as_date(slice_of(neither[i])),
                     __FILE__, __LINE__, neither[i], NAN);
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
    test_spellings();
    test_finding_levels();
    test_utf8();
}
