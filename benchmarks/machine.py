"""What the figures were measured on."""

import os
import platform
import shutil
import subprocess
import sysconfig
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import lifestep

PACKAGES = "numpy scipy opencv-python-headless numba jax cellpylib dask"


def _first_line(*command: str, containing: str = "") -> str:
    if not shutil.which(command[0]):
        return "unknown"
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    lines = (result.stdout + result.stderr).splitlines()
    return next((" ".join(line.split()) for line in lines if containing in line), "unknown")


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def describe() -> dict[str, Any]:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl"
    return {
        "cpu": _first_line("lscpu", containing="Model name").removeprefix("Model name: "),
        "architecture": platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "compiler": _first_line(compiler.split()[0], "--version"),
        "python": platform.python_version(),
        "engines": lifestep.engines(),
        "golly": _first_line("bgolly", containing="bgolly"),
        "versions": {"lifestep": lifestep.__version__}
        | {package: _version(package) for package in PACKAGES.split()},
    }


def summary() -> str:
    machine = describe()
    return (
        f"{machine['cpu']} with lifestep {lifestep.__version__}, engine `{machine['engines'][0]}`, "
        f"Python {machine['python']}"
    )
