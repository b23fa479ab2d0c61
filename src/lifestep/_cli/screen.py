"""The screen and the keys of `lifestep watch`."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from prompt_toolkit import Application
from prompt_toolkit.input import create_input
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import HSplit, Layout, UIContent, UIControl, Window

from lifestep._cli.player import Player
from lifestep._cli.signals import handling
from lifestep._cli.view import View

STATUS_LINES = 2

_KEYS = "q quit  space pause  n step  +/- speed  arrows pan  i/o zoom in/out  f fit"
_SHORTEST_FRAME, _LONGEST_FRAME = 1 / 60, 1  # in seconds


class _Lines(UIControl):
    """Text that is made anew for each frame, to fit so many lines and columns."""

    def __init__(self, make: Callable[[tuple[int, int]], list[str]]) -> None:
        self._make = make

    def create_content(self, width: int, height: int) -> UIContent:
        lines = self._make((height, width))
        return UIContent(lambda row: [("", lines[row])], len(lines), show_cursor=False)


def play(view: View, player: Player) -> None:
    """Take over the terminal until the run ends or the user quits."""
    status = _Lines(lambda size: [_status(view, player), _KEYS])
    windows = Window(_Lines(view.lines)), Window(status, height=STATUS_LINES, style="reverse")
    app: Application[None] = Application(
        Layout(HSplit(windows)),
        key_bindings=(keys := KeyBindings()),
        full_screen=True,
        max_render_postpone_time=None,
        refresh_interval=_LONGEST_FRAME,
        input=create_input(always_prefer_tty=True),  # standard input may have held the pattern
    )

    _ration_drawing(app)

    def leave(error: BaseException | None = None) -> None:
        if app.is_running and not app.is_done:
            app.exit(exception=error or EOFError)

    actions: dict[str, Callable[[], None]] = {
        "q c-c c-\\ <sigint>": leave,
        "c-z": app.suspend_to_background,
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
    for names, action in actions.items():
        for name in names.split():
            keys.add(name)(lambda event, action=action: action())

    async def run() -> None:
        try:
            await player.play(app.invalidate)
        except Exception as error:
            leave(error)
        leave()

    def start() -> None:
        app.create_background_task(run())

    def signalled(number: int, frame: object) -> None:
        """An exception from here could strike the event loop itself, and leave it hanging."""
        if not app.loop:
            raise SystemExit(128 + number)
        app.loop.call_soon_threadsafe(leave, SystemExit(128 + number))

    with handling(SIGTERM=signalled, SIGHUP=signalled, SIGQUIT=signalled), suppress(EOFError):
        app.run(start, set_exception_handler=False)


def _ration_drawing(app: Application[None]) -> None:
    """Leave at least a third of the time for stepping."""
    drawing_since = 0.0

    def before_drawing(app: Application[None]) -> None:
        nonlocal drawing_since
        drawing_since = time.monotonic()

    def after_drawing(app: Application[None]) -> None:
        app.min_redraw_interval = max(_SHORTEST_FRAME, 1.5 * (time.monotonic() - drawing_since))

    app.before_render += before_drawing
    app.after_render += after_drawing


def _status(view: View, player: Player) -> str:
    universe, zoom = view.universe, view.zoom
    pace = "paused" if player.paused else f"{player.fps:.3g} fps"
    cells = 2**zoom if zoom < 14 else f"2^{zoom}"
    scale = f"{2**-zoom}:1" if zoom < 0 else f"1:{cells}"
    return (
        f"gen {universe.generation:,}  pop {universe.populations().item():,}  "
        f"step {player.every:,}  {pace}  zoom {scale}"
    )
