"""Recovery from a few noisy rows: laws with and without their units, and laws of one column.

The laws with units guided the price of a constant that has a dimension, so they are a development
set. The curves of one column guided nothing.
"""

import argparse
import zlib
from typing import Any, NamedTuple

import numpy as np

from symbolic_contenders import predictions_of
from symbolic_laws import LAWS, USUAL, Law
from symbolic_problems import COLUMNS, FUNCTIONS
from wlearn_basis.sym import SymbolicRegressor

NEW_ROWS = 500

# The columns' units and then y's, for laws of symbolic_laws.py.
PURE_CONSTANTS = {
    "kinetic energy": "kg m/s J",
    "pendulum": "m m/s^2 s",
    "poiseuille": "Pa m Pa*s m m^3/s",
    "parallel resistors": "ohm ohm ohm",
    "hill": "mM/s mM mM mM/s",
    "inhibition": "mM/s mM mM uM uM mM/s",
    "lorentzian": "W/s^2 Hz Hz Hz W",
    "impedance": "ohm Hz H F ohm",
    "final speed": "m/s m/s^2 m m/s",
    "ring field": "A m m A/m",
    "disc field": "V/m m m V/m",
    "charging": "V s ohm F V",
    "fermi": "eV eV eV 1",
    "shannon": "Hz W W Hz",
    "coaxial": "F/m m m F/m",
    "projectile": "m/s rad m/s^2 m",
    "relativistic mass": "kg m/s m/s kg",
    "kinetic energy in space": "kg m/s m/s m/s J",
    "adding velocities": "m/s m/s m/s m/s",
    "centre of mass": "kg kg m m m",
    "oscillator energy": "kg Hz Hz m J",
    "lens": "m m 1 m",
    "larmor": "C m/s^2 F/m m/s W",
    "doppler": "m/s m/s Hz Hz",
    "atmosphere": "1/m^3 kg m/s^2 m J 1/m^3",
    "planck oscillator": "J*s Hz J/K K J",
    "bound charge": "C V/m kg Hz Hz m",
    "magnetisation": "1/m^3 J/T T J/K K A/m",
    "diode": "A C V J/K K A",
    "compton": "J kg m/s rad J",
    "waveguide": "Hz m/s m 1/m",
}
# These have a constant with a dimension, which the units cannot foresee.
HIDDEN_CONSTANTS = {
    "gravitation": "kg kg m N",
    "michaelis-menten": "mM/s mM mM/s",
    "bernoulli": "Pa kg/m^3 m/s m Pa",
    "resonance": "m/s^2 Hz Hz m",
    "decay": "Bq s Bq",
    "arrhenius": "Hz J/mol K Hz",
    "antoine": "K Pa",
    "water waves": "1/m m Hz",
}
CURVES = [
    Law("reaction rate", "4e9*exp(-7200/a)", ((280, 420),)),
    Law("viscosity", "0.002*exp(1800/a)", ((270, 370),)),
    Law("thermistor", "0.02*exp(3950/a)", ((240, 400),)),
    Law("absorption", "80*exp(-0.9*a)", ((0.2, 8),)),
    Law("growth", "12*exp(0.35*a)", ((1, 20),)),
    Law("adsorption", "6*a/(1+1.5*a)", ((0.05, 6),)),
    Law("second-order reaction", "1/(0.5+0.8*a)", ((0.1, 12),)),
    Law("stopping speed", "sqrt(4+6*a)", ((0.1, 9),)),
]


class Suite(NamedTuple):
    name: str
    laws: list[tuple[Law, list[str] | None]]
    rows: int


def with_units(table: dict[str, str]) -> list[tuple[Law, list[str] | None]]:
    return [(law, table[law.name].split()) for law in LAWS if law.name in table]


SUITES = [
    Suite("Pure constants", with_units(PURE_CONSTANTS), 20),
    Suite("A constant with a dimension", with_units(HIDDEN_CONSTANTS), 20),
    Suite("One column", [(law, None) for law in CURVES], 12),
]


def is_found(law: Law, columns: int, rows: int, seed: int, noise: float, **params: Any) -> bool:
    """Within the noise on 95% of new rows."""
    rng = np.random.default_rng([zlib.crc32(law.name.encode()), seed])
    low, high = np.transpose((law.ranges + (USUAL,) * columns)[:columns])
    x = rng.uniform(low, high, (rows + NEW_ROWS, columns))
    y = eval(law.formula, FUNCTIONS | dict(zip(COLUMNS, x.T, strict=False)))
    model = SymbolicRegressor(seed=seed, n_jobs=1, **params)
    model.fit(x[:rows], y[:rows] * rng.normal(1, noise, rows))
    return bool(np.mean(np.abs(predictions_of(model, x[rows:]) / y[rows:] - 1) < noise) >= 0.95)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="tables for each law")
    parser.add_argument("--noise", type=float, default=0.01, help="as a share of each value")
    parser.add_argument("--only", default="", help="a part of a suite's name")
    options = parser.parse_args(arguments)
    print("| Laws | Rows | Tables | Found | Found with units |\n|" + " --- |" * 5)
    for suite in (each for each in SUITES if options.only in each.name):
        plain, helped = [], []
        for law, units in suite.laws:
            for seed in range(options.seeds):
                table = law, len(units) - 1 if units else 1, suite.rows, seed, options.noise
                plain.append(is_found(*table))
                helped += [is_found(*table, units=units)] if units else []
        counts = f"{len(plain)} | {sum(plain)} | {sum(helped) if helped else ''}"
        print(f"| {suite.name} | {suite.rows} | {counts} |", flush=True)


if __name__ == "__main__":
    main()
