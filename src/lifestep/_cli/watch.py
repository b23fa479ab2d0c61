"""``lifestep watch``: playing a world on the whole terminal, with its keys and status line."""

import random
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prompt_toolkit import Application
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import HSplit, Layout, UIContent, UIControl, Window

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._cli.console import handling, say, standard_output
from lifestep._cli.player import LEAST_FPS, MOST_FPS, Player, View
from lifestep._cli.worlds import only_board, starting_worlds, summary
from lifestep._storage.universe import Universe
from lifestep._world import universe_of

_STATUS_LINES = 2
_KEYS = "q quit  space pause  n step  +/- speed  arrows pan  i/o zoom in/out  f fit"
_SHORTEST_FRAME, _LONGEST_FRAME = 1 / 60, 1  # seconds


def watch(options: Namespace) -> int:
    if not LEAST_FPS <= options.fps <= MOST_FPS:
        raise ValueError(f"--fps is {options.fps}; it must be from {LEAST_FPS} to {MOST_FPS}")
    if not standard_output().isatty():
        raise ValueError("watch needs a terminal; for a file, use: lifestep run FILE -o NAME.gif")
    # With something piped in, it is more likely that "-" was forgotten than that a soup is wanted.
    is_piped = sys.stdin and not sys.stdin.isatty()
    about_seed = ""
    if options.file is None and options.soup is None and not is_piped:
        options.soup = random.SystemRandom().randrange(10**6)
        about_seed = f"; from --soup {options.soup}"
    columns, lines = shutil.get_terminal_size()
    screenful = 2 * max(1, lines - _STATUS_LINES), columns
    world = only_board(starting_worlds(options, screenful).worlds, "watch")
    generations = MAX_GENERATIONS if options.generations is None else options.generations
    with universe_of(world) as universe:
        _Screen(universe, Player(universe, generations, options.every, options.fps)).run()
    say(summary([world]) + about_seed)
    return 0


class _Screen:
    def __init__(self, universe: Universe, player: Player) -> None:
        self._universe, self._player, self._view = universe, player, View(universe)
        self._drawing_since = 0.0
        cells = Window(_Lines(self._view.lines))
        status = Window(_Lines(self._status), height=_STATUS_LINES, style="reverse")
        self._app: Application[None] = Application(
            Layout(HSplit([cells, status])),
            full_screen=True,
            max_render_postpone_time=None,
            refresh_interval=_LONGEST_FRAME,
            before_render=self._before_drawing,
            after_render=self._after_drawing,
            input=create_input(always_prefer_tty=True),  # Standard input may have held the pattern.
        )
        self._app.key_bindings = self._keys()

    def run(self) -> None:
        """Take over the terminal until the run ends or the user quits."""

        def start() -> None:
            self._app.create_background_task(self._play())

        with handling(["SIGTERM", "SIGHUP", "SIGQUIT"], self._on_signal), suppress(EOFError):
            self._app.run(start, set_exception_handler=False)

    async def _play(self) -> None:
        try:
            await self._player.play(self._app.invalidate)
        except Exception as error:
            self._quit(error)
        self._quit()

    def _quit(self, error: BaseException | None = None) -> None:
        """Restore the terminal, and have `run` raise the error. EOFError is a normal end."""
        if self._app.is_running and not self._app.is_done:
            self._app.exit(exception=error or EOFError)

    def _on_signal(self, number: int, frame: object) -> None:
        ending = SystemExit(128 + number)
        if not self._app.loop:
            raise ending
        # An exception from a signal handler could break the event loop, and leave it hanging.
        self._app.loop.call_soon_threadsafe(self._quit, ending)

    def _keys(self) -> KeyBindings:
        player, view = self._player, self._view
        actions: dict[str, Callable[[], None]] = {
            "q c-c c-\\ <sigint>": self._quit,
            "c-z": self._app.suspend_to_background,
            "space": player.pause,
            "n": player.step,
            "+ =": player.faster,
            "-": player.slower,
            "up": partial(view.pan, -1, 0),
            "down": partial(view.pan, 1, 0),
            "left": partial(view.pan, 0, -1),
            "right": partial(view.pan, 0, 1),
            "i": partial(view.zoom_out, -1),
            "o": partial(view.zoom_out, 1),
            "f": view.fit,
        }
        bindings = KeyBindings()
        for keys, action in actions.items():
            for key in keys.split():
                bindings.add(key)(lambda event, action=action: action())
        return bindings

    def _before_drawing(self, app: Application[None]) -> None:
        self._drawing_since = time.monotonic()

    def _after_drawing(self, app: Application[None]) -> None:
        """Space the frames out, so that at least a third of the time is left for stepping."""
        drawing_time = time.monotonic() - self._drawing_since
        app.min_redraw_interval = max(_SHORTEST_FRAME, 1.5 * drawing_time)

    def _status(self, size: tuple[int, int]) -> list[str]:
        universe, player, zoom = self._universe, self._player, self._view.zoom
        pace = "paused" if player.paused else f"{player.fps:.3g} fps"
        if zoom < 0:
            scale = f"{2**-zoom}:1"
        else:
            scale = f"1:{2**zoom}" if zoom < 14 else f"1:2^{zoom}"
        counts = f"gen {universe.generation:,}  pop {universe.populations().item():,}"
        return [f"{counts}  step {player.every:,}  {pace}  zoom {scale}", _KEYS]


class _Lines(UIControl):
    """Text that is made anew for each frame, to fit this many lines and columns."""

    def __init__(self, make: Callable[[tuple[int, int]], list[str]]) -> None:
        self._make = make

    def create_content(self, width: int, height: int) -> UIContent:
        lines = self._make((height, width))
        return UIContent(lambda row: [("", lines[row])], len(lines), show_cursor=False)
