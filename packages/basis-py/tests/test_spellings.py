"""Numbers, dates and durations as text give the model of the typed table, or a clear refusal."""

import io
import json
import string

import numpy as np
import pandas as pd
import polars as pl
import pytest
import wlearn
from samples import make
from table_samples import sales

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicRegressor

X, Y = sales(120)
X["size"] = (X["size"] * 100).round() * 7.25 - 500
GERMAN = str.maketrans(",.", ".,")


def fit(table, y=None, **params):
    rows = len(next(iter(dict(table).values())))
    return make("regressor", **params).fit(table, np.sin(np.arange(rows)) if y is None else y)


def kind_of(cells):
    return fit({"v": cells}).report()["columns"][0]["kind"]


def sizes(spell, gap=""):
    return X["size"].map(lambda size: gap if np.isnan(size) else spell(size))


def german(number):
    return f"{number:,.2f}".translate(GERMAN)


def as_text(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)), dtype=str, keep_default_na=False)


def test_a_table_of_nothing_but_text_gives_the_same_file():
    random = np.random.default_rng(0)
    table = X.assign(
        fine=random.normal(size=len(X)) * 10.0 ** random.integers(-9, 9, len(X)),
        count=random.integers(0, 4, len(X)),
        wait=pd.to_timedelta(random.integers(-9999, 200_000_000, len(X)), "ms"),
    )
    text = as_text(table.assign(y=Y, weight=1 + table["count"] / 4))
    y, weights = text.pop("y"), text.pop("weight")
    typed = BasisRegressor(effort="fast").fit(table, Y, sample_weight=1 + table["count"] / 4)
    assert BasisRegressor(effort="fast").fit(text, y, sample_weight=weights).save() == typed.save()
    assert np.array_equal(typed.predict(text), typed.predict(table))
    assert np.array_equal(*(typed.explain(each[:9]).data for each in (text, table)), equal_nan=True)
    assert typed.score(text, y) == typed.score(table, Y)


SPELT = {
    "thousands": ("size", sizes("{:,.2f}".format)),
    "german": ("size", sizes(german)),
    "decimal comma": ("size", sizes(lambda size: str(size).replace(".", ","), "-")),
    "french": ("size", sizes(lambda size: german(size).replace(".", "\u202f") + "\xa0€")),
    "swiss": ("size", sizes(lambda size: f"CHF {size:,.2f}".replace(",", "\u2019"))),
    "percent": ("size", sizes("{:.0%}".format, "?")),
    "accounts": ("size", sizes(lambda size: f"${size:,}" if size > 0 else f"(${-size:,})", "n/a")),
    "unit": ("size", sizes("{} kg".format, "NULL")),
    "exponent": ("size", sizes("{:.8E}".format, "#DIV/0!")),
    "booleans": ("member", X.member.map({True: "TRUE", False: "false"})),
    **{
        form: ("day", X.day.dt.strftime(form))
        for form in [
            *("%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%y", "%A, %B %d, %Y"),
            *("%Y年%m月%d日", "%Y%m%dT%H%M%SZ", "%Y-%m-%dT%H", "%G-W%V-%u", "%Y-%j"),
        ]
    },
}


@pytest.mark.parametrize(("name", "column"), SPELT.values(), ids=SPELT)
def test_a_spelling_gives_the_typed_model_and_stays_in_the_file(name, column):
    spelt, expected = X.assign(**{name: column}), fit(X, Y).predict(X)
    model = wlearn.load(fit(spelt, Y).save())
    assert np.array_equal(model.predict(X), expected)
    alone = [model.predict([record])[0] for record in spelt[:25].to_dict("records")]
    assert alone == pytest.approx(expected[:25], abs=1e-12)
    if name == "size":
        known = X["size"].notna()
        assert np.array_equal(*(fit(X[known], y[known]).predict(X) for y in (column, X["size"])))


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1", "2", "NA"], "number"),
        (["01", "07", "12"], "number"),
        (["02139", "10001", "94110"], "category"),
        ([str(2**60), str(2**60 + 1)], "category"),
        (["NA", "none", "-"], "category"),
        (["yes", "no"], "category"),
        (["1 room", "2 rooms", "3 rooms"], "category"),
        (["2008-09", "2012-13"], "category"),
        (["2008-09", "2009-10", "2010-11"], "category"),
        (["2008-09", "2008-10"], "time"),
        ([f"{year}-{(year + 1) % 100:02}" for year in range(1980, 2020)], "category"),
        ([*map(str, range(1, 23)), "X", "Y"], "category"),
        ([*map(str, range(3000, 3060)), "A/5 21171", "PC 17599", "LINE"], "category"),
        ([f"{code / 10}" for code in range(2500, 2700)] + [f"V{n}" for n in range(9)], "category"),
        ([f"{house} {street}" for house in range(1, 9) for street in "ABCDEFG"], "category"),
        ([f"1.{minor}.{patch}" for minor in range(4) for patch in range(14)], "category"),
        (["9:30 AM", "12:05 pm", "4 PM"], "time"),
        (["2024Q1", "2024Q2"], "time"),
        (["0:51:08", "26:00:00"], "duration"),
        (["20240301", "20240302"], "number"),
    ],
)
def test_kinds(cells, kind):
    assert kind_of(cells * 2) == kind


@pytest.mark.parametrize(
    ("cells", "says"),
    [
        (["01/02/2024", "01/03/2024"], "2024-02-01 with the day first, or 2024-01-02 with the mon"),
        (["24-01-15", "24-02-28"], "2015-01-24 with the day first, or 2024-01-15 with the year"),
        (["999", "1,234"], "'1,234' at row 1 is 1234 if commas.* or 1.234 with a decimal comma"),
        (["999", "1.250"], "1.25 with a decimal point, or 1250 if points group thousands"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "dates.*'01/15/2024' at row 2"),
        (["13/01/48", "14/01/51", "15/01/60"], "dates.*'15/01/60'"),
        (["1.5", "2.5", "3,5"], "numbers.*'3,5' at row 2"),
        (["5 kg", "7 kg", "900 g"], "numbers.*'900 g' at row 2"),
        ([*map(str, range(50)), "see note"], "numbers.*'see note' at row 50"),
        ([*map(str, range(50)), "ask", "sold", "tbd"], "numbers.*'ask' at row 50"),
        ([*(f"{n}.5" for n in range(300)), *"abcdefgh"], "numbers.*'a' at row 300"),
        ([*(f"{n}.5" for n in range(12)), "broken"], "numbers.*'broken' at row 12"),
        ([f"{n}.5" for n in range(50)] + ["<0.5"], "numbers.*'<0.5' at row 50"),
        (["51:08", "48:30", "62:11"], "'51:08' at row 0"),
    ],
)
def test_a_real_ambiguity_is_refused_with_its_remedy(cells, says):
    with pytest.raises(ValidationError, match=f"column 'v' of X is ambiguous.*{says}.*categorical"):
        fit({"v": cells})
    assert fit({"v": cells}, categorical=["v"]).is_fitted


@pytest.mark.parametrize(
    ("cells", "beside", "typed"),
    [
        (["1,234", "2,500"], ["0,5", "7"], [1.234, 2.5]),
        (["1,234", "2,500"], ["0.5", "7"], [1234, 2500]),
        (["1.234", "2.500"], ["0,5", "7"], [1234, 2500]),
        (["1.234", "2.500"], ["a", "b"], [1.234, 2.5]),
        (["$1,234", "$2,500"], ["a", "b"], [1234, 2500]),
        (["01/02/2024", "01/03/2024"], ["01/13/2024"] * 2, ["2024-01-02", "2024-01-03"]),
    ],
)
def test_other_columns_decide_what_one_cannot(cells, beside, typed):
    plain = {"v": typed, "beside": beside}
    assert np.array_equal(fit(plain | {"v": cells}).predict(plain), fit(plain).predict(plain))
    if not isinstance(typed[0], str):
        other = {"beside": beside}
        assert np.array_equal(*(fit(other, y).predict(other) for y in (cells, typed)))


@pytest.mark.parametrize(
    ("trained", "accepted", "refused"),
    [
        ([1, 2], {"15000": 15000, "1.234": 1.234, "3,5": 3.5, "$2": 2}, ["1,234", "5%", "inf"]),
        (["1,5", "2"], {"1,234": 1.234, "3.5": 3.5}, ["1.234", "1,234.5"]),
        (["1.000,5", "2"], {"1.234": 1234, "3.5": 3.5}, ["1,234.5"]),
        (["1,000.5", "2"], {"1,234": 1234}, ["3,5"]),
        (["1 kg", "2 kg"], {"3kg": 3, "3": 3}, ["3 lb", "$3"]),
        (["9%", "12%"], {"15 %": 0.15, "0": 0}, ["15", "0.5", 15]),
        (["2024-01-01", "2024-03-01"], {"13/02/2024": "2024-02-13"}, ["01/02/2024", "45000"]),
        (["13/01/2024", "01/03/2024"], {"01/02/2024": "2024-02-01"}, ["02/13/2024"]),
    ],
)
def test_a_cell_is_read_as_its_column_was_in_training(trained, accepted, refused):
    model = wlearn.load(fit({"v": trained}).save())
    assert np.array_equal(
        *(model.predict({"v": [*each]}) for each in (accepted, accepted.values()))
    )
    for cell in refused:
        with pytest.raises(ValidationError, match="at row 0, column 'v'"):
            model.predict({"v": [cell]})


def test_marks_among_levels_are_gaps():
    marks = ["NA", "N/A", " null", "", "-", "#N/A"]
    gaps = pd.Series(marks * 20).where(np.arange(120) % 5 == 0)
    clean = X.assign(region=X.region.astype(object).where(gaps.isna()))
    marked = X.assign(region=clean.region.fillna(gaps))
    model = BasisRegressor(effort="fast").fit(marked, Y)
    assert model.save() == BasisRegressor(effort="fast").fit(clean, Y).save()
    assert np.array_equal(model.predict(marked), model.predict(clean))
    assert model.check(X.assign(region="NA")) == model.check(X.assign(region=None))


@pytest.mark.parametrize(
    "cells", [["EU", "NA", "AS"], ["+", "-"], ["mild", "none"], ["LAB", "NAT"], ["Cl", "Na"]]
)
def test_a_code_that_looks_like_a_mark_is_a_level(cells):
    table = {"v": [*cells, None] * 3}
    assert fit(table).report()["columns"][0]["levels"] == len(cells) + 1


@pytest.mark.parametrize("other", ["yes", " Yes", "YES\t"])
def test_labels_that_differ_only_in_case_or_spaces_are_refused(other):
    with pytest.raises(ValidationError, match="'Yes' at row 0 and .* at row 2, which differ only"):
        BasisClassifier().fit([[0], [1], [2]], ["Yes", "No", other])


def test_an_alphabet_has_both_cases():
    letters = list(string.ascii_letters)
    assert len(make("classifier").fit(np.eye(52), letters).classes_) == 52


def test_a_gap_in_y_is_named():
    with pytest.raises(ValidationError, match=r"y has '\?' at row 2"):
        fit({"v": [1, 2, 3]}, ["1,5", "2", "?"])


@pytest.mark.parametrize("stream", [BasisRegressor, lambda: make("regressor")])
def test_a_later_y_has_the_decimal_mark_of_the_first(stream):
    rows = {"v": np.arange(40.0)}
    model = wlearn.load(stream().partial_fit(rows, ["1.000,5", "2.000"] * 20).save())
    assert model.score(rows, ["1.001", "2.000"] * 20) == model.score(rows, [1001, 2000] * 20)
    model.partial_fit(rows, ["1.500"] * 40)
    assert model.predict(rows).mean() == pytest.approx(1500, rel=0.1)  # and not 750


def test_durations_keep_their_unit():
    minutes = np.arange(60.0)
    table = pd.DataFrame({"wait": pd.to_timedelta(minutes, "min")})
    model = wlearn.load(BasisRegressor(effort="fast").fit(table, minutes).save())
    assert model.effect("wait").kind == "duration"
    expected = model.predict(table)
    assert expected == pytest.approx(minutes, abs=0.5)
    for records in (
        json.loads(table.to_json(orient="records", date_format="iso")),
        json.loads(pl.from_pandas(table).write_json()),
        table.astype(str),
        {"wait": [str(wait.to_pytimedelta()) for wait in table.wait]},
    ):
        assert np.array_equal(model.predict(records), expected)
    for bare in (3060000, "51"):
        with pytest.raises(ValidationError, match="column 'wait'.*a bare number has no unit"):
            model.predict([{"wait": bare}])


def test_a_model_of_seconds_still_takes_durations():
    model = fit({"wait": [30, 60, 90]})
    assert model.predict({"wait": [pd.Timedelta(1, "min")]}) == model.predict({"wait": [60]})


def test_a_stream_keeps_its_spellings_through_a_checkpoint():
    spelt = X.assign(size=sizes(german, "NA"), day=X.day.dt.strftime("%d/%m/%Y"))
    first = int(np.argmax(X["size"].isna() & (X.day.dt.day > 12)))  # its size tells no kind
    streams = [BasisRegressor(effort="fast") for _ in range(2)]
    for stream, table in zip(streams, (X, spelt), strict=True):
        for rows in (slice(first, first + 1), slice(0, 60), slice(60, 61), slice(61, 120)):
            stream.partial_fit(table[rows], Y[rows])
    assert np.array_equal(streams[1].predict(spelt), streams[0].predict(X))
    late = {"region": "East", "size": "1.234", "day": "01/02/2024", "member": True}
    resumed = wlearn.load(streams[1].save()).partial_fit([late] * 40, [0.0] * 40)
    typed = late | {"size": 1234, "day": "2024-02-01"}
    assert resumed.predict([late]) == resumed.predict([typed])


def test_a_formula_reads_numbers_as_text():
    x = np.arange(1, 41) / 4
    cells = {"x": [str(value).replace(".", ",") for value in x]}
    model = SymbolicRegressor(template="a*x").fit(cells, [f"${3 * value}" for value in x])
    assert model.predict({"x": ["2.5", "1,5"]}) == pytest.approx([7.5, 4.5])
    with pytest.raises(ValidationError, match="column 'x' of X has units"):
        model.predict({"x": ["2 kg", "3 kg"]})
