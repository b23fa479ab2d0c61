"""An entry is someone's solution: a function, a class, a module, or a file that holds one."""

import builtins
import inspect
import os
import reprlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from lifestep._base.types import Cells

_SOLUTION_NAMES = "step", "game_of_life", "Solution", "gameOfLife"

# LeetCode imports these modules, and the names in them, before it runs a solution.
_GIVEN_MODULES = "typing bisect collections copy functools heapq itertools math operator"


class File(NamedTuple):
    """An entry's file, and the name of the solution in it, if one was given."""

    path: Path
    name: str

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> "File":
        """From ``FILE[:NAME]``. A path may have colons of its own, as after a Windows drive."""
        path, _, name = os.fspath(text).rpartition(":")
        is_named = path and name.replace(".", "_").isidentifier() and not os.path.exists(text)
        file = cls(Path(path), name) if is_named else cls(Path(text), "")
        file.path.open("rb").close()  # A missing file is the caller's mistake, not the entry's.
        return file


class NoSolutionError(ValueError):
    """An entry holds nothing to call."""


@dataclass(frozen=True)
class Entry:
    """A solution, with the ways from cells to the state that it works on, and back."""

    solution: Callable[..., Any]
    count_parameter: inspect.Parameter | None  # `generations`, if it is called once with the count
    prepare: Callable[[Cells], Any] = np.ndarray.tolist
    finish: Callable[[Any], Any] = lambda state: state

    def start(self, cells: Cells) -> Any:
        return self.prepare(cells.copy())

    def advancing(self, generations: int) -> Callable[[Any], Any]:
        """A function that advances a state, and returns the next one, or None if it is the same."""
        solution, parameter = self.solution, self.count_parameter
        if parameter and parameter.kind is parameter.POSITIONAL_ONLY:
            return lambda state: solution(state, generations)
        if parameter:
            return lambda state: solution(state, generations=generations)

        def advance(state: Any) -> Any:
            for _ in range(generations):
                returned = solution(state)
                if returned is not None:
                    state = returned
            return state

        return solution if generations == 1 else advance


def as_source(given: object, what: str) -> Any:
    """What `load` takes. None of the entry's own code runs here."""
    if isinstance(given, str | os.PathLike):
        return File.parse(given)
    if not (callable(given) or any(hasattr(given, name) for name in _SOLUTION_NAMES)):
        raise TypeError(
            f"{what} is {reprlib.repr(given)}; it must be a function of a board, "
            "or a class, module or file that has one"
        )
    return given


def load(source: Any) -> Entry:
    """Find the solution. It, its class or its module may have `prepare` and `finish`."""
    holders = [_run_file(source.path) if isinstance(source, File) else source]
    names = source.name.split(".") if isinstance(source, File) and source.name else []
    while names or inspect.isclass(holders[-1]) or not callable(holders[-1]):
        if inspect.isclass(holders[-1]):
            holders[-1] = holders[-1]()
        else:
            holders.append(_find(holders[-1], (names.pop(0),) if names else _SOLUTION_NAMES))
    ways = {
        name: getattr(holder, name)
        for holder in holders
        for name in ("prepare", "finish")
        if hasattr(holder, name)
    }
    try:
        count_parameter = inspect.signature(holders[-1]).parameters.get("generations")
    except ValueError:  # A compiled function may have no signature.
        count_parameter = None
    return Entry(holders[-1], count_parameter, **ways)


def _find(holder: object, names: tuple[str, ...]) -> Any:
    found = [getattr(holder, name) for name in names if callable(getattr(holder, name, None))]
    if not found:
        raise NoSolutionError(f"has no {' or '.join(names)}")
    # A file may import lifestep's own `step` beside its solution.
    return min(found, key=lambda each: getattr(each, "__module__", "") == "lifestep._step")


def _run_file(path: Path) -> ModuleType:
    """This changes what can be imported, so it is for a process that the file has to itself."""
    module = sys.modules["__entry__"] = ModuleType("__entry__")
    module.__file__ = str(path.resolve())
    for given in map(import_module, _GIVEN_MODULES.split()):
        names = (name for name in dir(given) if name[0] != "_" and not hasattr(builtins, name))
        vars(module).update({name: getattr(given, name) for name in names})
        setattr(module, given.__name__, given)
    sys.path.append(os.path.dirname(module.__file__))
    exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    return module


def raised(error: BaseException) -> str:
    """Describe an entry's exception, with the last line of its own file that led to it."""
    if isinstance(error, NoSolutionError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno) for frame in frames]
    places = [(file, line) for file, line in places if file.parent != Path(__file__).parent]
    places = [(file, line) for file, line in places if file == places[0][0]]
    what = f"{type(error).__name__}({str(error)!r})"
    if isinstance(error, SyntaxError) and error.filename:
        what = f"{type(error).__name__}({error.msg!r})"
        places = [(Path(error.filename), error.lineno)]
    where = f" at line {places[-1][1]} of {places[-1][0].name}" if places else ""
    return f"raised {what}{where}"
