"""Starts the runtimes, and prints the matrix."""

import pytest

pytest.register_assert_rewrite("conformance")

from conformance.edits import SABOTAGE  # noqa: E402
from conformance.matrix import Result, tables  # noqa: E402
from conformance.runtime import COMMANDS, REFERENCE, Runtime  # noqa: E402

RESULTS = pytest.StashKey[dict[str, Result]]()
STARTED = pytest.StashKey[dict[str, Runtime]]()


def pytest_addoption(parser):
    parser.addoption("--sabotage", choices=SABOTAGE, help="spoil every file that Node writes")


def pytest_configure(config):
    config.stash[RESULTS], config.stash[STARTED] = {}, {}


@pytest.fixture(scope="session")
def start(pytestconfig):
    started = pytestconfig.stash[STARTED]
    sabotage = SABOTAGE.get(pytestconfig.getoption("sabotage"))

    def start(name):
        if name not in started:
            started[name] = Runtime(name, sabotage if name == "node" else None)
        greeting = started[name].greeting
        assert greeting, f"the {name} runtime did not start"
        if "skip" in greeting:
            pytest.skip(greeting["skip"])
        return started[name]

    yield start
    for runtime in started.values():
        runtime.close()


@pytest.fixture(params=COMMANDS)
def runtime(request, start):
    """The runtime that is being judged."""
    return start(request.param)


@pytest.fixture(params=COMMANDS)
def writer(request, start):
    """The runtime that fitted and saved the model."""
    return start(request.param)


@pytest.fixture
def reference(start):
    return start(REFERENCE)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    params = item.callspec.params if hasattr(item, "callspec") else {}
    if "runtime" in params and (report.when == "call" or not report.passed):
        item.config.stash[RESULTS][item.nodeid] = Result(
            check=item.originalname.removeprefix("test_").replace("_", " "),
            model=params.get("model"),
            writer=params.get("writer"),
            runtime=params["runtime"],
            outcome=report.outcome,
        )
    return report


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section("conformance: checks passed / checks")
    for line in tables(list(config.stash[RESULTS].values())):
        terminalreporter.line(line, red="FAILED" in line)
    for name, runtime in config.stash[STARTED].items():
        terminalreporter.line(f"{name}: {next(iter(runtime.greeting.values()), 'did not start')}")
