"""Conway's Game of Life, advanced in place."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lifestep._base.errors import LimitError, RangeError
from lifestep._kernel import engines
from lifestep._rules.rule import Rule
from lifestep._step import game_of_life, step
from lifestep._step.soup import soup
from lifestep._world import Cycle, World

if TYPE_CHECKING:
    from lifestep._analysis import Identity, census, identify, objects
    from lifestep._files import animate, dumps, loads, read, show, write

__all__ = [
    "Cycle",
    "Identity",
    "LimitError",
    "RangeError",
    "Rule",
    "World",
    "animate",
    "census",
    "dumps",
    "engines",
    "game_of_life",
    "identify",
    "loads",
    "objects",
    "read",
    "show",
    "soup",
    "step",
    "write",
]
__version__ = "0.4.0"

_SUBMODULES = "capi", "distributed", "testing"

# Pickles and tracebacks then name the public path, which outlives any rearrangement inside.
for _class in Cycle, LimitError, RangeError, Rule, World:
    _class.__module__ = __name__


def __getattr__(name: str) -> Any:
    """The layers around the centre are imported when they are first used."""
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in __all__:
        layer = "_analysis" if name in ("Identity", "census", "identify", "objects") else "_files"
        return getattr(import_module(f"{__name__}.{layer}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """The public names, loaded or not, and none that this file imports for its own use."""
    return [*__all__, *(name for name in globals() if name in _SUBMODULES or name[:2] == "__")]
