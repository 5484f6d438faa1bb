"""Raw tables: every kind of column, form of table and spelling of a cell, in every runtime."""

from unicodedata import normalize

import numpy as np
import pytest

from conformance.cases import BAD_TABLES, MODELS
from conformance.compare import assert_close

CASE = MODELS["table-default"]
HOUSE = dict(zip(CASE.columns, [55, "North", 20, True, "2024-06-03T00:00", "id-1"], strict=True))
SPELLINGS = {
    "level": ("region", ["North", " north", "NORTH\u00a0", "\uff2eorth"]),
    "greek-level": ("region", ["Δέλτα", "δέλτα ", normalize("NFD", "Δέλτα")]),
    "new-level": ("region", ["West", "Centre"]),
    "missing-level": ("region", [None, "", {"real": "NaN"}, "NA", "n/a"]),
    "code": ("zone", [30, 30.0, "30"]),
    "boolean": ("garden", [False, 0, "FALSE"]),
    "number": ("area", [60.5, "60.5", " 6.05e1", "60,5"]),
    "time": (
        "sold",
        [
            "2025-01-03",
            "2025-01-03 00:00:00",
            "3 January 2025",
            "2025-W01-5",
            "20250103T01+01[Europe/Paris]",
            "2025-01-02T19:00:00.000-05:00",
            {"time": "2025-01-03T09:00+09:00"},
        ],
    ),
    "missing-time": ("sold", [None, "", 0]),
    "missing-number": ("area", [None, {"real": "NaN"}, " ", "n/a"]),
    "id": ("id", ["id-1", "id-2", "never seen", None]),
}


def scored(runtime, bundle, X):
    return runtime.load(bundle, {"X_test": X}).accepted().seen["predict"]


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_of_a_cell(name, runtime, reference):
    column, spellings = SPELLINGS[name]
    bundle = reference.fit(CASE.training).accepted().bundle
    records = [HOUSE | {column: cell} for cell in spellings]
    expected = scored(reference, bundle, records[:1])
    assert_close(scored(runtime, bundle, records), expected * len(records), CASE.loaded_tolerance)
    assert_close(scored(runtime, bundle, records[-1:]), expected, CASE.loaded_tolerance)
    assert (expected == scored(reference, bundle, [HOUSE])) == (name in ("level", "id"))


@pytest.mark.parametrize("form", ["records", "records without their gaps", "columns", "times"])
def test_forms_of_a_table(form, runtime):
    training = MODELS["table-rff"].training
    records = [dict(zip(training["columns"], row, strict=True)) for row in training["X"]]
    columns = {name: [record[name] for record in records] for name in training["columns"]}
    X = {
        "records": records,
        "records without their gaps": records[:1]
        + [{key: cell for key, cell in each.items() if cell is not None} for each in records[1:]],
        "columns": columns,
        "times": columns | {"sold": [at and {"time": f"{at}+00:00"} for at in columns["sold"]]},
    }[form]
    reply = runtime.fit(training | {"X": X, "columns": None}).accepted()
    assert reply.bundle == runtime.fit(training).accepted().bundle


def test_what_is_wrong_with_a_record(runtime, reference):
    bundle = reference.fit(CASE.training).accepted().bundle
    observe = {"X_test": [HOUSE | {"area": 1e6, "zone": 99, "sold": "2071-01-01"}]}
    found, expected = (each.load(bundle, observe).accepted().seen for each in (runtime, reference))
    assert found["check"] == expected["check"]
    kinds = [note["kind"] for note in found["check"]["notes"]]
    assert kinds == ["out_of_range", "new_levels", "far_dates"]


def test_what_is_wrong_with_a_table(runtime):
    y = [10 + row * 7 % 60 for row in range(60)]
    X = [{"cents": 100 * price, "shop": "a"} for price in y]
    training = {"kind": "regressor", "params": {"effort": "fast"}, "y": [*y, sum(y)]}
    reply = runtime.fit(training | {"X": [*X, {"shop": "Total"}]}, {"X_test": X[:1]}).accepted()
    assert [(note["kind"], note["column"]) for note in reply.seen["report"]["notes"]] == [
        ("leak", "cents"),
        ("ignored", "shop"),
        ("totals_row", None),
    ]


def test_spellings_and_zones_stay_in_the_file(runtime, reference):
    records = [
        {
            "price": f"{row}.{row:03},5 €",
            "day": f"{row}/02/2024",
            "wait": f"PT{row % 7}M",
            "at": f"2024-02-{row:02}T{5 * row % 24:02}:00-05:00[America/New_York]",
        }
        for row in range(1, 29)
    ]
    params = MODELS["table-rff"].training["params"] | {"categorical": None}
    y = [f"{row % 5},5" for row in range(28)]
    training = {"kind": "regressor", "params": params, "X": records, "y": y}
    spelt = {"price": "1.234", "day": "01/02/2024", "wait": "0 days 00:03:00"}
    plain = {"price": 1234, "day": "2024-02-01", "wait": "PT180S", "at": "2031-07-01T09:00"}
    expected = scored(reference, reference.fit(training).accepted().bundle, [plain])
    instants = ["2031-07-01T13:00Z", {"time": "2031-07-01T15:00+02:00"}]
    for writer, reader in ((runtime, reference), (reference, runtime)):
        bundle = writer.fit(training).accepted().bundle
        for at in instants:
            assert_close(scored(reader, bundle, [spelt | {"at": at}]), expected, 1e-9)


def test_levels_match_in_any_letter_case_and_unicode_form(runtime, reference):
    # Azerbaijani, Hausa, Armenian, Georgian, Arabic, Bengali, Tamil, Greek, Korean and Adlam.
    names = ["gəncə", "ƙano", "երևան", "თბილისი", "أسوان", "নোয়াখালী", "கோவை", "ᾠδή", "서울", "𞤢𞤣"]
    y = list(range(len(names)))
    X = [[name] for name in names]
    training = {"kind": "regressor", "params": {"effort": "fast"}, "X": X * 10, "y": y * 10}
    bundle = reference.fit(training).accepted().bundle
    for form in ("NFC", "NFD"):
        others = [[normalize(form, name.upper())] for name in names]
        assert_close(scored(runtime, bundle, others), y, 0.01)


def test_ids_that_float64_would_confuse(runtime, reference):
    records = [{"id": {"integer": str(each)}} for each in (2**60 + 1, 2**64 - 2, 2**64 - 1)]
    params = {"categorical": ["id"], "effort": "fast"}
    training = {"kind": "regressor", "params": params, "X": records * 10, "y": [0, 1, 2] * 10}
    for writer, reader in ((runtime, reference), (reference, runtime)):
        bundle = writer.fit(training).accepted().bundle
        assert_close([scored(reader, bundle, [each])[0] for each in records], [0, 1, 2], 0.01)


@pytest.mark.parametrize("trained_on", ["float32", "json"])
def test_a_float32_level_is_known_with_the_ten_decimals_of_pandas(trained_on, runtime):
    doses = np.float32([0.1, -2.7, 31.4, 0.0123]).tolist()
    forms = {"float32": doses, "json": [round(dose, 10) for dose in doses]}
    params = {"categorical": [0], "effort": "fast"}
    X = [[dose] for dose in forms[trained_on]] * 10
    training = {"kind": "regressor", "params": params, "X": X, "y": [0, 1, 2, 9] * 10}
    bundle = runtime.fit(training).accepted().bundle
    for form in forms.values():
        assert_close(scored(runtime, bundle, [[dose] for dose in form]), [0, 1, 2, 9], 0.01)
    assert_close(scored(runtime, bundle, [[31.400001]]), scored(runtime, bundle, [[5.5]]), 0)


@pytest.mark.parametrize("name", BAD_TABLES)
def test_bad_table(name, runtime, reference):
    case = BAD_TABLES[name]
    if "column" in case:
        X = [{"given": cell} for cell in case["column"]]
        training = {"kind": "regressor", "params": {}, "X": X, "y": list(range(len(X)))} | case
        reply, expected = runtime.fit(training), reference.fit(training)
    else:
        bundle = reference.fit(CASE.training).accepted().bundle
        observe = case.get("observe") or {"X_test": [HOUSE | case["record"]]}
        reply, expected = runtime.load(bundle, observe), reference.load(bundle, observe)
    assert reply.code == "ERR_VALIDATION", reply
    assert case["says"] in reply.message
    assert reply.message == expected.message


def shop_table():
    """Four years of months for two shops, with a note whose first word matters."""
    rng, animals = np.random.default_rng(0), ["Żółw", "hare"]
    records = [
        {
            "month": f"{2020 + t // 12}-{t % 12 + 1:02}-01",
            "shop": shop,
            "hours": float(rng.integers(4, 9)),
            "note": f"{rng.choice(animals)} no {t}{shop}!",
        }
        for t in range(48)
        for shop in "ab"
    ]
    sizes = [(2 + (each["shop"] == "a")) * (1 + ("hare" in each["note"])) for each in records]
    y = [
        size * each["hours"] * (10 + at / 9)
        for at, (size, each) in enumerate(zip(sizes, records, strict=True))
    ]
    return records, (np.array(y) * rng.uniform(0.98, 1.02, 96)).tolist()


@pytest.mark.parametrize(
    "params",
    [{"time": "month"}, {"loss": "tweedie", "exposure": "hours"}, {"loss": "huber", "time": False}],
    ids=["forecast", "exposure", "robust"],
)
def test_words_forecasts_and_losses(params, runtime, reference):
    records, y = shop_table()
    params = params | {"effort": "fast", "text": ["note"]}
    training = {"kind": "regressor", "params": params, "X": records, "y": y}
    later = {"month": "2024-05-01", "shop": "a", "hours": 6}
    notes = ["HARE", ["no", "hare"], "Z\u0307o\u0301\u0142w \U0001f422", None]
    X = [later | {"note": note} for note in notes] + [later | {"shop": "new", "note": ""}]
    bundle = reference.fit(training).accepted().bundle
    expected = scored(reference, bundle, X)
    assert expected[0] > 1.5 * expected[2]
    assert_close(scored(runtime, bundle, X), expected, 1e-9)
    assert_close(scored(reference, runtime.fit(training).accepted().bundle, X), expected, 1e-2)
