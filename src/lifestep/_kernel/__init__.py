"""Finding the engines that this installation and this CPU can run."""

import os
import time
import warnings
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import cast

from lifestep._kernel.interface import Engine
from lifestep._kernel.layout import choose_layout
from lifestep._rules.codes import LIFE

IN_CELL = "in-cell"


def engines() -> list[str]:
    """The names of the engines that can run here, the default first.

    All engines give identical results. The default is the fastest, unless the environment variable
    ``LIFESTEP_ENGINE`` names another.

    Examples
    --------
    >>> "python" in engines()
    True
    """
    return sorted(installed(), key=lambda name: name != default_name())


def _module_name(name: str) -> str:
    return f"{__name__}.{name.replace('-', '_')}"


@cache
def installed() -> tuple[str, ...]:
    """The usable engines, fastest first."""
    vector = []
    if find_spec(_module_name("cpu")):
        vector = import_module(_module_name("cpu")).instruction_sets()
    names = [
        name for name in (*vector, "scalar", IN_CELL, "python") if find_spec(_module_name(name))
    ]
    if names[:2] == ["neon-sha3", "neon"]:
        # Some cores run the SHA3 instructions on one pipe only, and no feature flag says which.
        names[:2] = sorted(names[:2], key=_trial_time)
    return tuple(names)


def _trial_time(name: str) -> float:
    engine = load(name)
    sheets = engine.Sheets(choose_layout(1, 64, 1024, engine.VECTOR_BYTES), LIFE, 0, False)
    times = []
    for _ in range(9):
        start = time.perf_counter()
        sheets.advance(8)
        times.append(time.perf_counter() - start)
    return min(times)


@cache
def load(name: str) -> Engine:
    """An engine's module. Of the interface, `in-cell` has only `try_step`."""
    return cast(Engine, import_module(_module_name(name)))


def built_for(source: str, engine_name: str) -> ModuleType | None:
    """A module that is compiled once for each instruction set, if it was built for this engine."""
    module = f"{source}_{engine_name.replace('-', '_')}"
    return import_module(module) if find_spec(module) else None


def _checked(name: object, source: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"{source} must be a name from lifestep.engines(), not {name!r}")
    if name not in installed():
        raise ValueError(f"{source} is {name!r}; the engines here are {', '.join(installed())}")
    return name


@cache
def default_name() -> str:
    if name := os.environ.get("LIFESTEP_ENGINE"):
        return _checked(name, "LIFESTEP_ENGINE")
    return fastest_packed_name()


@cache
def fastest_packed_name() -> str:
    name = next(name for name in installed() if name != IN_CELL)
    if name == "python":
        warnings.warn(
            "lifestep was installed without its compiled engines and is using the slow "
            "pure-Python fallback; reinstall it with a C compiler, or set LIFESTEP_ENGINE=python "
            "to silence this",
            RuntimeWarning,
            stacklevel=2,
        )
    return name


def default_kernel() -> Engine:
    """The default engine if it is a compiled kernel, and otherwise the fastest that is."""
    for name in engines():
        if name not in (IN_CELL, "python"):
            return load(name)
    raise ImportError("lifestep was installed without its compiled engines")


def resolve_name(name: str | None) -> str:
    return default_name() if name is None else _checked(name, "engine")
