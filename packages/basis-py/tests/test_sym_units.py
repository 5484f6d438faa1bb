"""Units: consistent formulas, and the units of their constants."""

import re

import numpy as np
import pandas as pd
import pytest
import wlearn
from classic_tables import PUROMYCIN
from numpy.testing import assert_allclose
from sklearn.base import clone

import wlearn_basis.sklearn
from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 5, (220, 4)), RNG.normal(1, 0.01, 220)
A, B, C, D = X.T
QUICK = {"generations": 6, "population": 64}


def in_other_units(model, index, rows, column_factors, y_factor, factors):
    """The formula's JSON evaluated after a change of units, which `factors` has by symbol."""
    units, values = iter(model.constant_units(index).values()), []
    fitted = [value for value, _ in model.constants(index).values()]
    for node in model.formula("json", index)["nodes"]:
        operands = [values[node[side]] for side in ("left", "right") if node[side] >= 0]
        if node["op"] == "var":
            values.append(rows[:, node["feature"]] * column_factors[node["feature"]])
        elif node["op"] == "const":
            listed = bool(fitted) and node["value"] == fitted[0]
            unit = next(units) if listed and fitted.pop(0) else "1"
            values.append(node["value"] * eval(unit.replace("^", "**"), dict(factors)))
        else:
            names = {"sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative"}
            name = (names | {"pow": "power"}).get(node["op"], node["op"])
            values.append(getattr(np, name)(*operands))
    return values[-1] / y_factor


@pytest.mark.parametrize(
    "y",
    [A * np.log(B) + np.sin(C), A * B / C + D, (A + B + C) * NOISE, A * B],
    ids=["functions of quantities", "unlike terms", "noisy", "no factor"],
)
def test_no_formula_depends_on_the_choice_of_units(y):
    model = SymbolicRegressor(units=["m", "s", "kg", "m", "kg*m/s"], **QUICK).fit(X[:60], y[:60])
    m, s, kg = 3.0, 7.0, 0.2
    for entry in model.frontier():
        changed = in_other_units(
            model, 1 + entry["index"], X[:60], [m, s, kg, m], kg * m / s, {"m": m, "s": s, "kg": kg}
        )
        assert_allclose(changed, model.select(entry["index"]).predict(X[:60]), 1e-7)


def test_an_exact_factor_of_one_still_has_its_unit():
    model = SymbolicRegressor(units=["m", "s", "1", "1", "kg"], **QUICK).fit(X, A * B)
    assert model.formula("text") == "x0*x1"
    assert model.constant_units() == {"c0": "kg/(m*s)"}


def test_twenty_noisy_rows_give_a_law_without_constants():
    law = A * np.exp(-B * C / D / 5)
    frame = pd.DataFrame({"n": A, "force": B, "height": C / 5, "kT": D})
    units = {"n": "1/m^3", "force": "N", "height": "m", "kT": "J", "density": "m**-3"}
    model = SymbolicRegressor(units=units).fit(frame[:20], (law * NOISE)[:20])
    assert model.constants() == {}
    assert_allclose(model.predict(frame), law)


@pytest.mark.parametrize(
    "units, y, unit, value",
    [
        ("kg m/s 1 1 J", 0.5 * A * B**2, "1", 0.5),
        ("g km/h 1 1 J", 0.5e-3 * A * (B / 3.6) ** 2, "h^2*J/(g*km^2)", 0.5e-3 / 3.6**2),
        ("m m/s^2 1 1 s", 2 * np.pi * np.sqrt(A / B), "1", 2 * np.pi),
        ("kg kg m 1 N", 6.674e-11 * A * B / C**2, "m^2*N/kg^2", 6.674e-11),
        ("apples USD/apples 1 1 USD", 1.2 * A * B, "1", 1.2),
    ],
)
def test_a_constants_unit_is_in_the_callers_symbols(units, y, unit, value):
    fitted = SymbolicRegressor(units=units.split(), **QUICK).fit(X[:30], (y * NOISE)[:30])
    model = wlearn.load(fitted.save())
    assert model.constant_units() == {"c0": unit}
    assert model.constants()["c0"].value == pytest.approx(value, rel=0.01)


def test_a_templates_constants_get_theirs():
    frame = PUROMYCIN.assign(run=["a", "b"] * 6)
    model = wlearn_basis.sklearn.SymbolicRegressor(
        template="vmax[run]*conc^2/(km^2 + 2*conc^2)", units={"conc": "µM", "y": "counts/min"}
    )
    found = clone(model).fit(frame, frame.rate).constant_units()
    assert found == {"vmax[a]": "counts/min", "vmax[b]": "counts/min", "km": "µM"}


def test_an_unknown_function_keeps_to_them():
    model = SymbolicRegressor(template="x0*f(x1)", units=["kg", "m/s", "1", "1", "J"], **QUICK)
    assert model.fit(X, 0.5 * A * B**2).constant_units() == {"c0": "1"}


@pytest.mark.parametrize(
    "template, units",
    [("k*(x0 + x1)", "m s"), ("k*(x0 + x1)", "m km"), ("k*log(x0)", "m s"), ("x0*x1", "m s")],
)
def test_an_inconsistent_template_is_refused(template, units):
    with pytest.raises(ValidationError, match="no units of its constants make it consistent"):
        SymbolicRegressor(template=template, units=[*units.split(), "kg"]).fit(X[:, :2], A)


@pytest.mark.parametrize(
    "first, second",
    [
        ("N*m", "J"),
        ("kWh/h", "kV*A"),
        ("mmol/L", "mM"),
        ("1/(Ω*F)", "Hz"),
        ("(m^3)^(1/3)", " m "),
        ("T*m^2/s", "V"),
        ("mbar", "hPa"),
        ("H/ohm", "Wb*S/A"),
        ("C*V", "kg*m**2*s^-2"),
    ],
)
def test_equal_units_may_be_added(first, second):
    model = SymbolicRegressor(template="k*(x0 + x1)", units=[first, second, first])
    assert model.fit(X[:, :2], A + B).constant_units() == {"k": "1"}


@pytest.mark.parametrize(
    "units, words",
    [
        ("kg", "units must be a list or a mapping of texts"),
        (["kg", 1], "units must be a list or a mapping of texts"),
        (["kg"], "units must list 2"),
        ({"x0": "kg"}, "units lacks y's"),
        ({"y": "kg"}, "units lacks the column 'x0'"),
        ({"mass": "kg", "y": "J"}, "the keys 'mass' and 'y'"),
        *(
            ([text, "J"], "cannot be read")
            for text in ["", "kg m", "m²", "m^", "(m", "2*m", "m^1e9"]
        ),
        (["(" * 99 + "m", "J"], "cannot be read"),
    ],
)
def test_bad_units_are_named_and_change_nothing(units, words):
    model = SymbolicRegressor(template="k*x0").fit(X[:, :1], A)
    with pytest.raises(ValidationError, match=re.escape(words)):
        model.set_params(units=units).fit(X[:, :1], B)
    assert_allclose(model.predict(X[:, :1]), A)
    with pytest.raises(ValidationError, match="only if the fit was given units"):
        model.constant_units()


def test_only_a_tree_regressor_takes_them():
    for model in (SymbolicRegressor(strategy="family"), SymbolicClassifier()):
        with pytest.raises(ValidationError, match="units has no meaning"):
            model.set_params(units=["m", "m"]).fit(X[:, :1], A > 2)


@pytest.mark.parametrize(
    "rows, params",
    [
        (np.c_[A, B - 3, np.round(C - 3), D], {"loss": "huber", "validation_fraction": 0.2}),
        (np.c_[A, B, 1e6 + C, D**0], {"complexity_penalty": 1e-3}),
    ],
    ids=["signs and zeros", "far and constant"],
)
def test_columns_that_cannot_be_divided_by_or_do_not_vary(rows, params):
    y = 3 * rows[:, 0] * rows[:, 1]
    model = SymbolicRegressor(units=["m", "s", "s", "m", "m*s"], **QUICK | params).fit(rows, y)
    assert_allclose(model.predict(rows), y)


def test_threads_change_nothing():
    one, many = (
        SymbolicRegressor(units=["m", "m", "s", "s", "m/s"], n_jobs=jobs, generations=3)
        .fit(X, (A + B) / C * NOISE)
        .save()
        for jobs in (1, 3)
    )
    assert one == many
