"""Cycles follow a column's local clock, and its zone stays in the file."""

import datetime
import zoneinfo

import dateutil.tz
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import wlearn
from samples import make

from wlearn_basis import BasisRegressor

NEW_YORK = "America/New_York"


def hours(start, end, zone=NEW_YORK, step="h"):
    return pd.Series(pd.date_range(start, end, freq=step, tz=zone))


def office(stamps):
    return 30.0 * (stamps.dt.hour.between(9, 16) & (stamps.dt.day_of_week < 5)).to_numpy()


def iso(stamps, suffix=""):
    return [stamp.isoformat() + suffix for stamp in stamps]


def naive(stamps):
    return stamps.dt.tz_localize(None)


def fit(cells, stamps):
    return make("regressor").fit({"at": cells}, office(stamps))


def test_a_forecast_keeps_office_hours_past_the_change_of_the_clocks():
    past, future = hours("2024-01-22", "2024-03-04"), hours("2024-03-08", "2024-03-15")
    y = office(past) + np.random.default_rng(0).normal(size=len(past))
    model = wlearn.load(BasisRegressor(effort="fast").fit({"at": past}, y).save())
    predicted = model.predict({"at": future.dt.tz_convert("UTC")})
    assert np.abs(predicted - office(future)).max() < 10
    points = model.effect("at").points
    ends = naive(past.dt.tz_convert("UTC")).to_numpy()[[0, -1]]
    assert np.array_equal(points[[0, -1]], ends)


FORMS = {
    "pandas": lambda stamps: stamps,
    "dateutil": lambda stamps: stamps.dt.tz_convert(dateutil.tz.gettz(NEW_YORK)),
    "polars": pl.from_pandas,
    "arrow": pa.array,
    "pandas on arrow": lambda stamps: stamps.astype(pd.ArrowDtype(pa.timestamp("s", NEW_YORK))),
    "timestamps": list,
    "datetimes": lambda stamps: [
        datetime.datetime.fromtimestamp(stamp.timestamp(), zoneinfo.ZoneInfo(NEW_YORK))
        for stamp in stamps
    ],
    "named in text": lambda stamps: iso(stamps, f"[{NEW_YORK}]"),
    "named without offsets": lambda stamps: iso(naive(stamps), f"[{NEW_YORK}]"),
    "offsets in text": iso,
    "offsets in objects": lambda stamps: list(map(datetime.datetime.fromisoformat, iso(stamps))),
}
SPRING = hours("2024-03-01", "2024-03-20", step="5h")
LATER = hours("2024-11-01", "2036-01-01", step="1001h")


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_of_a_zone_gives_the_model_of_the_local_clock(form):
    expected = fit(naive(SPRING), SPRING).predict({"at": naive(LATER)})
    model = wlearn.load(fit(form(SPRING), SPRING).save())
    utc = LATER.dt.tz_convert("UTC")
    for cells in (form(LATER), utc, iso(utc), LATER.dt.tz_convert("Asia/Tokyo"), naive(LATER)):
        assert np.array_equal(model.predict({"at": cells}), expected)


@pytest.mark.parametrize(
    "zone",
    [
        *("America/Los_Angeles", "America/St_Johns", "Europe/London", "Europe/Athens"),
        *("Australia/Adelaide", "Australia/Sydney", "Pacific/Auckland", "Asia/Kolkata"),
    ],
)
def test_offsets_alone_show_the_rule_of_summer_time(zone):
    year, later = hours("2023-01-01", "2024-01-01", zone, "77h"), hours("2025", "2030", zone, "h")
    later = later[later.dt.day_of_week == 6]
    model, expected = fit(iso(year), year), fit(naive(year), year).predict({"at": naive(later)})
    assert np.array_equal(model.predict({"at": later.dt.tz_convert("UTC")}), expected)


def test_text_from_one_winter_follows_the_offset_of_the_summer():
    winter = hours("2024-01-01", "2024-02-01", step="5h")
    expected = fit(naive(winter), winter).predict({"at": naive(SPRING)})
    assert np.array_equal(fit(iso(winter), winter).predict({"at": iso(SPRING)}), expected)


def test_times_from_several_zones_are_read_in_utc():
    cells = [stamp.tz_convert(f"Etc/GMT+{row % 3}") for row, stamp in enumerate(SPRING)]
    in_utc = fit(naive(SPRING.dt.tz_convert("UTC")), SPRING).save()
    assert fit(cells, SPRING).save() == fit(iso(cells), SPRING).save() == in_utc


def test_a_zone_takes_little_room():
    assert len(fit(SPRING, SPRING).save()) - len(fit(naive(SPRING), SPRING).save()) < 1000


def test_a_stream_keeps_the_zone_of_its_first_batch():
    utc, y = SPRING.dt.tz_convert("UTC"), office(SPRING)
    zoned, local = BasisRegressor(effort="fast"), BasisRegressor(effort="fast")
    for rows, cells in ((slice(40), SPRING), (slice(40, None), utc)):
        zoned.partial_fit({"at": cells[rows]}, y[rows])
        local.partial_fit({"at": naive(SPRING)[rows]}, y[rows])
    expected = local.predict({"at": naive(SPRING)})
    assert np.array_equal(wlearn.load(zoned.save()).predict({"at": utc}), expected)
