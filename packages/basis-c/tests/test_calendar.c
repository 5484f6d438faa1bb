/* The calendar against counting the days one by one. */
#include "data/calendar.h"
#include "support.h"

/* From Monday, 1 January 1900. Easter fell on 23 April in 2000, and on 31 March in 2024. */
void run_tests(void) {
    static const int LENGTHS[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int passed = 0, wrong = 0;
    for (int year = 1900; year < 2200; year++)
        for (int month = 0, start = 0; month < 12;
             start += LENGTHS[month] + (month == 1), month++) {
            int days =
                LENGTHS[month] + (month == 1 && year % 4 == 0 && (year % 100 || year % 400 == 0));
            for (int day = 0; day < days; day++, passed++) {
                calendar_day found = calendar_day_of(86400.0 * (passed - 25567) + 86399);
                bool easter = (year == 2000 && month == 3 && day == 22) ||
                              (year == 2024 && month == 2 && day == 30);
                wrong += found.weekday != passed % 7 || found.year_day != start + day ||
                         found.month != month || found.month_day != (day + 1 == days ? 30 : day) ||
                         (found.after_easter % 7 == 0) != (passed % 7 == 6) ||
                         (easter && found.after_easter != 0);
            }
        }
    CHECK(wrong == 0);
}
