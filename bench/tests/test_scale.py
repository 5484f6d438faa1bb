"""The scale harness, on tiny sizes. Nothing here asserts how fast anything is."""

import json
import sys

import pytest

import scale


@pytest.mark.skipif(sys.platform != "linux", reason="the routes read /proc")
@pytest.mark.slow
def test_every_route_runs_and_agrees(tmp_path, capsys):
    output = tmp_path / "scale.json"
    assert scale.main(["--shrink=4000", f"--json={output}"]) == 0
    results, printed = json.loads(output.read_text()), capsys.readouterr()
    runs = {(run["route"], run["rows"]): run for run in results["runs"]}
    assert len(runs) == 6
    assert max(runs[key]["difference"] for key in [("partial_fit", 250), ("dask", 2500)]) < 1e-9
    (dask,), (local,) = (runs[route, 2500]["measured"]["seconds"] for route in ("dask", "fit"))
    assert f"| {dask / local:.2f} " in printed.err
    assert f"| {results['automatic'][1]['measured']['score']:.4f} " in printed.out


def test_difference_is_relative_beyond_one():
    ours, theirs = ({"measured": {"answers": answers}} for answers in ([0.1, 150], [0.0, 100]))
    assert scale.difference(ours, theirs) == 0.5


@pytest.mark.skipif(sys.platform != "linux", reason="the routes read /proc")
def test_a_table_of_levels_is_fitted_nearly_as_well_as_its_noise_allows(capsys):
    assert scale.main(["--levels=narrow", "--shrink=4000", "--routes", "fit"]) == 0
    route, rows, error = capsys.readouterr().out.splitlines()[-1].split(" | ")[:3]
    assert (route, rows) == ("| fit", "500")
    assert 0.05 < float(error) < 0.2
