"""Conway's Game of Life, advanced in place."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lifestep._base.errors import LimitError, RangeError
from lifestep._kernel import engines
from lifestep._rules.rule import Rule
from lifestep._step import game_of_life, step
from lifestep._step.soup import soup

if TYPE_CHECKING:
    from lifestep._analysis import Identity, census, identify, objects
    from lifestep._files import animate, dumps, loads, read, show, write
    from lifestep._world import Cycle, World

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
_LAYERS = {
    "_world": ("Cycle", "World"),
    "_files": ("animate", "dumps", "loads", "read", "show", "write"),
    "_analysis": ("Identity", "census", "identify", "objects"),
}

# Pickles and tracebacks then name the public path, which outlives any rearrangement inside.
for _class in LimitError, RangeError, Rule:
    _class.__module__ = __name__


def __getattr__(name: str) -> Any:
    """The layers around the centre are imported when they are first used."""
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    for layer, names in _LAYERS.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{layer}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    """The public names, loaded or not, and none that this file imports for its own use."""
    return [*__all__, *(name for name in globals() if name in _SUBMODULES or name[:2] == "__")]
