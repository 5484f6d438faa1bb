"""Laws to recover: a name, a formula in the columns a to e, and the range of each column used.

All of them have guided the design of the search, so none says how it does on laws it has not met.
"""

from typing import NamedTuple

Range = tuple[float, float]


class Law(NamedTuple):
    name: str
    formula: str
    ranges: tuple[Range, ...] = ()  # missing ones are USUAL


USUAL = (1.0, 5.0)
SIGNED = (-3.0, 3.0)
UNIT = (0.1, 0.9)
ANGLE = (0.0, 6.28)
LOW, HIGH = (1.0, 2.0), (3.0, 10.0)

LAWS = [
    Law("kinetic energy", "0.5*a*b**2"),
    Law("gravitation", "6.674*a*b/c**2"),
    Law("pendulum", "2*pi*sqrt(a/b)"),
    Law("poiseuille", "pi*a*b**4/(8*c*d)"),
    Law("nusselt", "0.023*a**0.8*b**0.4"),
    Law("radiative exchange", "5.67*a*(b**4-c**4)"),
    Law("free fall", "a+b*c-4.905*c**2", (SIGNED, SIGNED)),
    Law("bernoulli", "a+0.5*b*c**2+9.81*b*d"),
    Law("lennard-jones", "4*a*((b/c)**12-(b/c)**6)", (USUAL, (0.8, 1.1), (1.0, 2.0))),
    Law("cubic", "a**3-2*a*b+0.7*b**2*c-1.5", (SIGNED, SIGNED, SIGNED)),
    Law("parallel resistors", "a*b/(a+b)"),
    Law("michaelis-menten", "a*b/(2.7+b)"),
    Law("hill", "a*b**2.5/(c**2.5+b**2.5)"),
    Law("van der waals", "8.314*a/(b-0.4)-3.6/b**2"),
    Law("elastic collision", "(a-b)*c/(a+b)", (USUAL, USUAL, SIGNED)),
    Law("inhibition", "a*b/(c*(1+d/e)+b)"),
    Law("lorentzian", "a/((b-c)**2+0.25*d**2)"),
    Law("reflectance", "((a-b)/(a+b))**2"),
    Law("norm", "sqrt(a**2+b**2+c**2)", (SIGNED, SIGNED, SIGNED)),
    Law("impedance", "sqrt(a**2+(b*c-1/(b*d))**2)"),
    Law("final speed", "sqrt(a**2+2*b*c)"),
    Law("ring field", "a*b**2/(2*(b**2+c**2)**1.5)"),
    Law("resonance", "a/sqrt((b**2-c**2)**2+(0.8*c)**2)"),
    Law("disc field", "a*(1-b/sqrt(b**2+c**2))"),
    Law("decay", "a*exp(-0.7*b)"),
    Law("arrhenius", "a*exp(-b/(0.83*c))"),
    Law("charging", "a*(1-exp(-b/(c*d)))"),
    Law("cooling", "a+(b-a)*exp(-0.4*c*d)"),
    Law("logistic growth", "a/(1+exp(-1.3*(b-0.5)))", (USUAL, SIGNED)),
    Law("fermi", "1/(exp((a-b)/c)+1)"),
    Law("maxwell speeds", "a**2*(b/c)**1.5*exp(-b*a**2/(2*c))", (LOW,)),
    Law("morse", "a*(1-exp(-1.2*(b-2)))**2"),
    Law("wave packet", "a*exp(-(b-0.6)**2/1.8)", (USUAL, SIGNED)),
    Law("catenary", "a*(exp(b/a)+exp(-b/a))/2", (USUAL, SIGNED)),
    Law("rocket", "a*log(b/c)-9.81*d"),
    Law("shannon", "a*log(1+b/c)/log(2)"),
    Law("coaxial", "2*pi*a/log(b/c)", (USUAL, HIGH, LOW)),
    Law("mixing entropy", "-b*(a*log(a)+(1-a)*log(1-a))", (UNIT,)),
    Law("antoine", "exp(4.6-7.1/(a+1.3))"),
    Law("projectile", "a**2*sin(2*b)/c", (USUAL, (0.1, 1.4))),
    Law("malus", "a*cos(b)**2", (USUAL, ANGLE)),
    Law("oscillator", "a*cos(b*c+d)", (USUAL, LOW, USUAL, ANGLE)),
    Law("damped wave", "a*exp(-0.3*b)*cos(2.4*b)"),
    Law("incline", "a*9.81*(sin(b)-c*cos(b))", (USUAL, (0.1, 1.4), UNIT)),
    Law("travelling wave", "a*sin(1.7*b-2.3*c)"),
    Law("orbit", "a*(1-b**2)/(1+b*cos(c))", (USUAL, UNIT, ANGLE)),
    Law("water waves", "sqrt(9.81*a*tanh(a*b))", ((0.2, 2.0), (0.2, 2.0))),
    Law("slit", "a*(sin(b*c)/(b*c))**2", (USUAL, (0.5, 2.0), (0.5, 3.0))),
    Law("normal density", "exp(-((a-b)/c)**2/2)/(sqrt(2*pi)*c)", ((1, 3), (1, 3), (1, 3))),
    Law("distance", "sqrt((b-a)**2+(d-c)**2)"),
    Law("relativistic mass", "a/sqrt(1-b**2/c**2)", (USUAL, LOW, HIGH)),
    Law("lorentz force", "a*(b+c*d*sin(e))"),
    Law("kinetic energy in space", "a*(b**2+c**2+d**2)/2"),
    Law("potential difference", "a*b*c*(1/e-1/d)"),
    Law("boosted position", "(a-b*d)/sqrt(1-b**2/c**2)", ((5, 10), LOW, (3, 20), LOW)),
    Law("boosted time", "(d-b*a/c**2)/sqrt(1-b**2/c**2)", (USUAL, LOW, HIGH)),
    Law("adding velocities", "(a+b)/(1+a*b/c**2)"),
    Law("centre of mass", "(a*c+b*d)/(a+b)"),
    Law("oscillator energy", "a*(b**2+c**2)*d**2/4"),
    Law("lens", "1/(1/a+c/b)"),
    Law("two waves", "sqrt(a**2+b**2-2*a*b*cos(c-d))"),
    Law("grating", "a*sin(c*b/2)**2/sin(b/2)**2"),
    Law("larmor", "a**2*b**2/(6*pi*c*d**3)"),
    Law("doppler", "(1+b/a)*c/sqrt(1-b**2/a**2)", (HIGH, LOW)),
    Law("interference", "a+b+2*sqrt(a*b)*cos(c)"),
    Law("adiabatic energy", "b*c/(a-1)", ((2, 5),)),
    Law("atmosphere", "a*exp(-b*c*d/e)", (USUAL, LOW, LOW, LOW)),
    Law("planck oscillator", "a*b/(2*pi)/(exp(a*b/(2*pi*c*d))-1)"),
    Law("isothermal work", "a*b*c*log(e/d)"),
    Law("anharmonic response", "a*(cos(b*c)+d*cos(b*c)**2)", ((1, 3),) * 4),
    Law("dipole field", "3*b*cos(c)*sin(c)/(4*pi*a*d**3)", ((1, 3),) * 4),
    Law("bound charge", "a*b/(c*(d**2-e**2))", ((1, 3), (1, 3), (1, 3), (3, 5), LOW)),
    Law("clausius-mossotti", "1+a*b/(1-a*b/3)", ((0, 1), (0, 1))),
    Law("spin population", "a/(exp(d*e/(b*c))+exp(-d*e/(b*c)))", ((1, 3),) * 5),
    Law("magnetisation", "a*b*tanh(b*c/(d*e))"),
    Law("transition", "sin(2*pi*a*b/c)**2", (LOW, LOW, (1, 4))),
    Law("diode", "a*(exp(b*c/(d*e))-1)", (USUAL, LOW, LOW, LOW, LOW)),
    Law("band energy", "2*a*(1-cos(b*c))"),
    Law("compton", "a/(1+a/(b*c**2)*(1-cos(d)))", ((1, 3),) * 4),
    Law("rutherford", "(a*b/(4*c*sin(d/2)**2))**2", (LOW, LOW, (1, 3), (1, 3))),
    Law("aberration", "(cos(c)-b/a)/(1-b/a*cos(c))", ((4, 6), (1, 3), (1, 3))),
    Law("waveguide", "sqrt(a**2/b**2-pi**2/c**2)", ((4, 6), LOW, (2, 4))),
]
