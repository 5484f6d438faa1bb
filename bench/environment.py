"""The conditions of a benchmark: the variables to run under, and a record of what then runs."""

import json
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from typing import TypedDict

PACKAGES = {
    "wlearn-basis",
    "numpy",
    "scipy",
    "scikit-learn",
    "hpelm",
    "swimnetworks",
    "catboost",
    "lightgbm",
    "xgboost-cpu",
}

# Inherited settings that would hold either side below its best.
HANDICAPS = {
    "BASIS_ISA",
    "NPY_DISABLE_CPU_FEATURES",
    "OMP_NUM_THREADS",
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "OPENBLAS_NUM_THREADS",
}
ISAS = {
    "best": {},
    "avx2": {
        "BASIS_ISA": "avx2",
        "OPENBLAS_CORETYPE": "Haswell",
        # NumPy has its own vector cos, exp and tanh. Version 2.4 renamed their targets.
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_ICL AVX512_SPR",
    },
}


class Environment(TypedDict):
    processor: str
    cores: int
    system: str
    isa: str
    blas: list[str]
    versions: dict[str, str]


def variables(isa: str = "best") -> dict[str, str]:
    """Libraries read these as they load, so measurements run in child processes."""
    return {name: value for name, value in os.environ.items() if name not in HANDICAPS} | ISAS[isa]


def record(env: dict[str, str]) -> Environment:
    """What a process started with these variables really uses."""
    found: Environment = json.loads(subprocess.check_output([sys.executable, __file__], env=env))
    return found


def describe(found: Environment) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in found["versions"].items())
    return (
        f"{found['processor']}, {found['cores']} cores, {found['system']}. "
        f"Our kernels: {found['isa']}. BLAS: {'; '.join(found['blas'])}. {versions}."
    )


def _this_process() -> Environment:
    import scipy.linalg  # noqa: F401  (loads both NumPy's and SciPy's BLAS)
    from threadpoolctl import threadpool_info

    from wlearn_basis._native import ffi, lib

    if lib.basis_isa() == ffi.NULL:
        sys.exit(f"This processor lacks {os.environ['BASIS_ISA']}.")
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = {d.name: d.version for d in distributions() if d.name in PACKAGES}
    return {
        "processor": models[0] if models else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "system": f"{platform.system()} {platform.machine()}",
        "isa": ffi.string(lib.basis_isa()).decode(),
        "blas": sorted(
            f"{pool['internal_api']} {pool['version']}, {pool.get('architecture')} kernel, "
            f"{pool['num_threads']} threads"
            for pool in threadpool_info()
        ),
        "versions": {"Python": platform.python_version(), **dict(sorted(versions.items()))},
    }


if __name__ == "__main__":
    json.dump(_this_process(), sys.stdout)
