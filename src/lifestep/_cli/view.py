"""The part of a world that `lifestep watch` shows."""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from lifestep._base.boxes import Box, extent
from lifestep._pictures import glyphs
from lifestep._storage.universe import Universe

_NEAREST, _FARTHEST = -3, 62


@dataclass
class View:
    universe: Universe
    size: tuple[int, int] = 1, 1  # lines and columns
    zoom: int = 0  # a character is 2**zoom cells wide, and twice that tall
    centre: tuple[Fraction, ...] = Fraction(0), Fraction(0)
    following: bool = True

    def lines(self, size: tuple[int, int]) -> list[str]:
        was_resized, self.size = size != self.size, size
        if self.following and (was_resized or self._has_lost(self.universe.box())):
            self.fit()
        return glyphs.draw(self.universe, self._corner(), size, self.zoom)

    def fit(self) -> None:
        """Show all of the world, and go on doing so."""
        box, self.following, self.zoom = self.universe.box(), True, 0
        self.centre = tuple(Fraction(span.start + span.stop, 2) for span in box)
        while self.zoom < _FARTHEST and not self._shows(box):
            self.zoom += 1

    def pan(self, down: int, across: int) -> None:
        """By quarters of the screen."""
        self.following = False
        self.centre = tuple(
            at + quarters * max(1, length // 4) * cells
            for at, quarters, length, cells in zip(
                self.centre, (down, across), self.size, self._character(), strict=True
            )
        )

    def zoom_out(self, times: int) -> None:
        self.following, self.zoom = False, min(max(_NEAREST, self.zoom + times), _FARTHEST)

    def _character(self) -> tuple[Fraction, Fraction]:
        """Its height and width in cells."""
        return Fraction(2) ** (self.zoom + 1), Fraction(2) ** self.zoom

    def _corner(self) -> tuple[int, int]:
        top, left = (
            floor(at / cells - Fraction(length - 1, 2))
            for at, length, cells in zip(self.centre, self.size, self._character(), strict=True)
        )
        return top, left

    def _shows(self, box: Box) -> bool:
        return not all(box) or all(
            first * cells <= span.start and span.stop <= (first + length) * cells
            for span, first, length, cells in zip(
                box, self._corner(), self.size, self._character(), strict=True
            )
        )

    def _has_lost(self, box: Box) -> bool:
        """The view keeps still until the pattern leaves it, or shrinks to a small part of it."""
        is_small = self.zoom > 0 and all(
            4 * extent(span) < length * cells
            for span, length, cells in zip(box, self.size, self._character(), strict=True)
        )
        return is_small or not self._shows(box)
