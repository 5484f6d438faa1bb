/* Lists the series of an outlook as a forecast member keeps them. */
#ifndef BASIS_FORECAST_SERIES_TABLE_H
#define BASIS_FORECAST_SERIES_TABLE_H

#include "forecast/outlook.h"

/* Fills the state's keys, series, growth, year and unknown. `seasons` may be NULL. */
void tabulate_series(job *work, const training_set *w, series_keys keys, const history *past,
                     const outlook *ahead, const double *seasons, forecast_state *state);

#endif
