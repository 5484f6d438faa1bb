"""A template's constants are those of the best minimum, in their usual form, or the fit warns."""

import numpy as np
import pytest
import sympy
import wlearn
from numpy.testing import assert_allclose
from scipy import special
from scipy.optimize import curve_fit
from sklearn.exceptions import ConvergenceWarning as SklearnWarning
from sym_samples import rewritten, value_of_text

import wlearn_basis.sklearn
from wlearn_basis.errors import ConvergenceWarning, ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor

pytestmark = pytest.mark.filterwarnings("error")

T = np.linspace(0, 1, 40)
NOISE = np.random.default_rng(0).normal(size=40)
FUNCTIONS = {"tan": np.tan, "atan": np.arctan, "erf": special.erf, "log10": np.log10}


def curve(template, x, values):
    constants = dict(zip("pqrs", values, strict=False), pi=np.pi)
    return value_of_text(template, x[:, None], FUNCTIONS | constants)


def assert_scipys(template, x, truth, noise, **params):
    """SciPy starts from the truth, and we from nothing."""

    def shared(x, *shares):
        return curve(template, x, np.multiply(shares, truth))

    y = curve(template, x, truth) * (1 + noise * NOISE)
    tight = {"ftol": 1e-15, "xtol": 1e-15, "method": "trf", "jac": "3-point"}
    unit = abs(y).max()
    shares, covariance = curve_fit(
        lambda *given: shared(*given) / unit, x, y / unit, np.ones(len(truth)), **tight
    )
    model = SymbolicRegressor(template=template, loss="mse", **params).fit(x[:, None], y)
    values, errors = np.transpose(list(model.constants().values()))
    assert_allclose(values, shares * truth, 1e-4)
    assert_allclose(errors, np.sqrt(np.diag(covariance)) * np.abs(truth), 1e-3)
    assert model.fit_info == {"converged": True}
    return model


@pytest.mark.parametrize("seed, x_unit, y_unit", [(0, 1, 1), (1, 1e5, 1e-12), (2, 1e-7, 1e20)])
def test_a_narrow_curved_valley_is_followed_in_any_units(seed, x_unit, y_unit):
    thermistor = [0.01 * y_unit, 5000 * x_unit, 300 * x_unit]
    assert_scipys("p*exp(q/(x0 + r))", x_unit * (40 + 70 * T), thermistor, 1e-4, seed=seed)
    power = [-900 * y_unit * x_unit**1.25, 30 * x_unit, 0.8]
    assert_scipys("p*(q + x0)^(-1/r)", x_unit * (5 + 6 * T), power, 1e-5, seed=seed)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "template, x, truth",
    [
        ("p*exp(-q*x0) + r*exp(-s*x0)", 4 * T, [5, 0.4, 2, 3]),
        ("p/q*exp(-((x0 - r)/q)^2) + 1", 10 * T, [5, 1.5, 4]),
        ("p*sin(2*pi*x0/q + r) + 9", np.arange(40.0), [3, 11, -2]),
    ],
    ids=["slower term first", "positive width", "no alias"],
)
def test_every_seed_gives_the_usual_one_of_equal_fits(template, x, truth, seed):
    assert_scipys(template, x, truth, 1e-3, seed=seed, population=32)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_that_only_templates_have(name):
    template, x = f"p*{name}(q*x0 + 0.2)", 100 * T
    fitted = assert_scipys(template, x, [3, 0.011], 1e-3, population=32)
    model, X = wlearn.load(fitted.save()), x[:, None]
    expected = curve(template, x, [value for value, _ in model.constants().values()])
    assert_allclose(model.predict(X), expected, 1e-13)
    assert_allclose(value_of_text(model.formula("text"), X, FUNCTIONS), expected, atol=1e-10)
    at_end = model.formula("sympy").subs(sympy.Symbol("x0"), 100)
    assert float(at_end) == pytest.approx(expected[-1], rel=1e-13)

    claims = [
        {"kind": "domain"},
        {"kind": "monotonicity", "feature": 0, "direction": "increasing"},
        {"kind": "range", "high": expected[-1] + 1e-9},
        {"kind": "range", "high": expected[-1] - 1e-3},
    ]
    results = model.verify(claims, bounds=[[0, 100]])["results"]
    assert [each["status"] for each in results] == [*["proved"] * 3, "counterexample"]


def test_tan_is_not_proved_to_rise_across_a_pole():
    model = SymbolicRegressor(template="tan(x0)").fit(T[:, None], T)
    rising = {"kind": "monotonicity", "feature": 0, "direction": "increasing"}
    assert model.verify([rising], bounds=[[1, 2]])["status"] == "counterexample"


def test_polygrad_has_those_functions_in_float64():
    X = np.array([[1e-9, 0.3, 1.4, 3, 5.9, 50, 2e5]]).T
    for template in ("atan(x0) - atan(-x0)", "erf(x0) - erf(-x0)", "tan(x0/1e6) + log10(x0)"):
        model = SymbolicRegressor(template=template).fit(X, X[:, 0])
        assert_allclose(model.predict_polygrad(X), model.predict(X), 1e-13)


def test_a_constant_may_still_be_called_tan():
    model = SymbolicRegressor(template="tan*x0").fit(T[:, None], 2 * T)
    assert model.constants()["tan"].value == pytest.approx(2)


def test_the_first_version_of_sym3_has_none_of_them():
    saved = SymbolicRegressor(template="atan(x0)").fit(T[:, None], T).save()
    with pytest.raises(ValidationError, match="operator must be an integer from 0 to 16"):
        wlearn.load(rewritten(saved, lambda payload: b"SYM3\1" + payload[5:]))


@pytest.mark.parametrize(
    "template, y",
    [
        ("p*x0/(q^2 + x0)", T + T**3),
        ("p*(1 - exp(-q^2*x0))", T + T**2),
        ("p*sqrt(x0 - q)", T - 0.1),
    ],
    ids=["never saturates", "bends the other way", "edge of the domain"],
)
def test_a_fit_without_a_minimum_warns_and_its_file_remembers(template, y):
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        model = SymbolicRegressor(template=template, loss="mse").fit(T[:, None], y)
    assert wlearn.load(model.save()).fit_info == {"converged": False}
    assert wlearn.load(model.select(0).save()).fit_info == {"converged": False}


def test_separated_classes_warn():
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        SymbolicClassifier(template="p*x0 + q").fit(T[:, None], T > 0.5)


def test_the_warning_names_what_is_undetermined_and_is_scikit_learns_too():
    model = wlearn_basis.sklearn.SymbolicRegressor(template="p*q*x0 + r")
    with pytest.warns(SklearnWarning, match="do not determine 'p', 'q';"):
        model.fit(T[:, None], T + 0.1 * NOISE)


@pytest.mark.parametrize("loss", ["auto", "mae", "huber"])
@pytest.mark.parametrize("template", ["p*exp(-q*x0) + r", "p*max(x0, q) + r", "p*abs(x0 - q)"])
def test_a_minimum_at_a_kink_does_not_warn(template, loss):
    y = curve(template, T, [3, 0.6, 1]) + 0.005 * NOISE
    assert SymbolicRegressor(template=template, loss=loss).fit(T[:, None], y).fit_info["converged"]
