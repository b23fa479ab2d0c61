"""The pace at which `lifestep watch` advances a world."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._kernel.workers import workers_for
from lifestep._storage.universe import Universe

SLOWEST, FASTEST = 0.01, 1000  # frames a second
_MOST_LAG = 0.2  # seconds lost to drawing that are made up, with frames that are not drawn


class Player:
    def __init__(self, universe: Universe, generations: int, every: int, fps: float) -> None:
        self.every, self.fps, self.paused = every, fps, False
        self._universe, self._left, self._usual_fps = universe, generations, fps
        self._owed = 0  # generations until the next frame
        self._began = time.monotonic()  # when the present frame was due
        self._changed = asyncio.Event()

    def pause(self) -> None:
        self._began = time.monotonic()
        self._change(not self.paused)

    def step(self) -> None:
        """Pause, and go on by one frame."""
        self._change(True, self._owed * self.paused + self.every)

    def faster(self) -> None:
        if self.fps < self._usual_fps:
            self.fps *= 2
        else:
            self.every = min(2 * self.every, MAX_GENERATIONS)
        self._change(self.paused)

    def slower(self) -> None:
        if self.every > 1:
            self.every //= 2
        elif self.fps >= 2 * SLOWEST:
            self.fps /= 2
        self._change(self.paused)

    def _change(self, paused: bool, owed: int = 0) -> None:
        self.paused, self._owed = paused, owed
        self._changed.set()

    async def play(self, redraw: Callable[[], None]) -> None:
        """Until the last generation has had its time on the screen."""
        with workers_for(self._universe.settings) as workers:
            while True:
                wait = self._began + 1 / self.fps - time.monotonic()
                if self._owed and self._left:  # a slice at a time, so that keys are heard
                    done = self._universe.advance(min(self._owed, self._left), workers)
                    self._owed, self._left = self._owed - done, self._left - done
                    if not (self._owed and self._left):
                        redraw()
                    await asyncio.sleep(0)
                elif self.paused or wait > 0:
                    self._changed.clear()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._changed.wait(), None if self.paused else wait)
                elif self._left:
                    self._began = time.monotonic() + max(wait, -_MOST_LAG)
                    self._owed = self.every
                else:
                    return
