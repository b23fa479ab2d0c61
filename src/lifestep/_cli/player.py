"""What the keys of `lifestep watch` control: the pace of the run, and the part that is shown."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from math import floor

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._base.boxes import Box, box_at, contains, extent
from lifestep._kernel.workers import workers_for
from lifestep._pictures.text import draw_screen
from lifestep._storage.universe import Universe

LEAST_FPS, MOST_FPS = 0.01, 1000
_MOST_LAG = 0.2  # Up to this many seconds of delay are made up, by not drawing some frames.
_NEAREST_ZOOM, _FARTHEST_ZOOM = -3, 62


class Player:
    """It advances a universe by `every` generations a frame, at `fps` frames a second."""

    def __init__(self, universe: Universe, generations: int, every: int, fps: float) -> None:
        self.every, self.fps, self.paused = every, fps, False
        self._universe = universe
        self._chosen_fps = fps
        self._until_end = generations  # This and the next count the generations still to run.
        self._until_frame = 0
        self._frame_time = time.monotonic()  # when the present frame was due
        self._key_pressed = asyncio.Event()

    def pause(self) -> None:
        """Pause, or go on."""
        self._frame_time = time.monotonic()
        self._change(paused=not self.paused)

    def step(self) -> None:
        """Pause, and go on by one frame. Presses that come during a step add up."""
        unfinished = self._until_frame if self.paused else 0
        self._change(paused=True, until_frame=unfinished + self.every)

    def faster(self) -> None:
        if self.fps < self._chosen_fps:
            self.fps *= 2
        else:
            self.every = min(2 * self.every, MAX_GENERATIONS)
        self._change(self.paused)

    def slower(self) -> None:
        if self.every > 1:
            self.every //= 2
        elif self.fps >= 2 * LEAST_FPS:
            self.fps /= 2
        self._change(self.paused)

    def _change(self, paused: bool, until_frame: int = 0) -> None:
        self.paused, self._until_frame = paused, until_frame
        self._key_pressed.set()

    async def play(self, redraw: Callable[[], None]) -> None:
        """Return when the last generation has had its time on the screen."""
        with workers_for(self._universe.settings) as workers:
            while True:
                wanted = min(self._until_frame, self._until_end)
                seconds_left = self._frame_time + 1 / self.fps - time.monotonic()
                if wanted:
                    # This returns after a short time, so that keys are heard during a long step.
                    done = self._universe.advance(wanted, workers)
                    self._until_frame -= done
                    self._until_end -= done
                    if done == wanted:
                        redraw()
                    await asyncio.sleep(0)
                elif self.paused or seconds_left > 0:
                    await self._wait_for_key(None if self.paused else seconds_left)
                elif self._until_end:
                    lag = min(-seconds_left, _MOST_LAG)
                    self._frame_time = time.monotonic() - lag
                    self._until_frame = self.every
                else:
                    return

    async def _wait_for_key(self, seconds: float | None) -> None:
        self._key_pressed.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._key_pressed.wait(), seconds)


class View:
    """The part of a universe that is on the screen. It follows the pattern until it is moved."""

    def __init__(self, universe: Universe) -> None:
        self.zoom = 0  # A character is 2**zoom cells wide, and twice that tall.
        self._universe = universe
        self._size = 1, 1  # lines and columns
        self._row = self._column = Fraction(0)  # the cell in the middle
        self._is_following = True

    def lines(self, size: tuple[int, int]) -> list[str]:
        was_resized = size != self._size
        self._size = size
        if self._is_following and (was_resized or self._has_lost(self._universe.box())):
            self.fit()
        return draw_screen(self._universe, self._corner(), size, self.zoom)

    def fit(self) -> None:
        """Show all of the world, and go on doing so."""
        box = self._universe.box()
        self._is_following = True
        self._row, self._column = (Fraction(span.start + span.stop, 2) for span in box)
        self.zoom = 0
        while self.zoom < _FARTHEST_ZOOM and not self._shows(box):
            self.zoom += 1

    def pan(self, down: int, across: int) -> None:
        """Move by this many quarters of the screen."""
        (lines, columns), (height, width) = self._size, self._character()
        self._is_following = False
        self._row += down * max(1, lines // 4) * height
        self._column += across * max(1, columns // 4) * width

    def zoom_out(self, times: int) -> None:
        self._is_following = False
        self.zoom = min(max(_NEAREST_ZOOM, self.zoom + times), _FARTHEST_ZOOM)

    def _character(self) -> tuple[Fraction, Fraction]:
        """A character's height and width, in cells."""
        width = Fraction(2) ** self.zoom
        return 2 * width, width

    def _corner(self) -> tuple[int, int]:
        """The place of the first character, among characters that tile the plane."""
        (lines, columns), (height, width) = self._size, self._character()
        top = floor(self._row / height - Fraction(lines - 1, 2))
        left = floor(self._column / width - Fraction(columns - 1, 2))
        return top, left

    def _on_screen(self) -> Box:
        """The cells that are shown. Only a view that follows asks, and it is never magnified."""
        (top, left), (lines, columns) = self._corner(), self._size
        height, width = map(int, self._character())
        return box_at(top * height, left * width, lines * height, columns * width)

    def _shows(self, box: Box) -> bool:
        return not all(box) or contains(self._on_screen(), box)

    def _has_lost(self, box: Box) -> bool:
        """The view keeps still until the pattern leaves it, or shrinks to a small part of it."""
        spans = zip(box, self._on_screen(), strict=True)
        is_small = all(4 * extent(live) < extent(shown) for live, shown in spans)
        return (is_small and self.zoom > 0) or not self._shows(box)
