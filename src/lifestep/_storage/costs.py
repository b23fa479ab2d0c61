"""Keeping account of what the open plane costs, to tell when the other storage would be cheaper.

The rectangle pays for its busy area, and the tree for what is new to it, at ten times the price.
Only trying the tree shows how much that is. So the tree runs until it falls too far behind what the
rectangle would have cost, and the rectangle until another trial would be a small part of the whole.

Work is timed, but never counts for more than it could have cost, so that a busy machine misleads
nothing. All costs are in seconds.
"""

from lifestep._base.boxes import Box, area, extent
from lifestep._hashlife.nodes import LEAF_SIDE

_NODE = 400e-9  # the most to work out a node of Life
_VECTOR = 2.5e-9  # the same for a vector of the rectangle; other rules raise both
_WARMING = 1e-6  # for each leaf, until a new tree shows its worth
_MOVE, _MOVED_CELL = 200e-6, 0.3e-9  # to change storage, and for each cell of the box
_TRIAL_SHARE = 16  # the rectangle runs for this many times the cost of a trial


class Ledger:
    def __init__(self, vector_cells: int) -> None:
        self._vector_cells = vector_cells
        # Of the rectangle:
        self._spent = 0.0
        self._trial_at = 0.0  # the tree is not tried again until so much is spent
        self._lately = 1e-9, 1e-9  # its recent cost, and what that would be if nothing slept
        # Of the tree:
        self._debt = 0.0  # how far it has fallen behind
        self._allowance = _MOVE  # how far it may
        self._leaves = 0  # at the start of its trial
        self._was_crowded = False

    def _full_price(self, box: Box) -> float:
        """Of one generation on the rectangle, margins included."""
        return _VECTOR * (extent(box[0]) + 64) * ((extent(box[1]) + 64) // self._vector_cells + 1)

    def _price(self, box: Box) -> float:
        return self._full_price(box) * self._lately[0] / self._lately[1]

    def charge_rectangle(self, seconds: float, generations: int, stored: Box) -> None:
        full = generations * self._full_price(stored)
        self._spent += (seconds := min(seconds, full))
        self._lately = self._lately[0] / 2 + seconds, self._lately[1] / 2 + full

    def is_trial_due(self, generations: int, stored: Box) -> bool:
        """With so many generations still to take."""
        if self._trial_at:
            return self._spent >= self._trial_at
        return self._spent + generations * self._price(stored) > 2 * _cost_of_moving(stored)

    def is_hopeless(self, box: Box, population: int) -> bool:
        """A crowded pattern is most likely a young soup, and is spared its first trial."""
        cells = area(box)
        if self._trial_at or population < max(cells // 8, 5000):
            return False
        self._allowance, self._was_crowded = _WARMING * cells / LEAF_SIDE**2, True
        return True

    def postpone_trial(self, box: Box) -> None:
        self._trial_at = self._spent + _TRIAL_SHARE * (self._allowance + _cost_of_moving(box))
        self._debt, self._allowance = 0, 2 * self._allowance

    def start_trial(self, box: Box, leaves: int) -> bool:
        """Return whether the tree might well lose."""
        self._leaves, warming = leaves, _WARMING * leaves
        self._debt, self._allowance = 0, _MOVE + warming + self._spent / _TRIAL_SHARE
        return warming > 16 * self._price(box)

    def charge_tree(self, seconds: float, nodes: int) -> bool:
        """Return whether the debt is now worth reviewing."""
        self._debt += min(seconds, nodes * _NODE)
        return self._debt > _MOVE / 8

    def charge_fingerprint(self, is_tree: bool) -> None:
        """A rectangle has to be made into a tree for that, so it counts in the tree's favour."""
        cost = _MOVE + _WARMING / 8 * self._leaves
        if is_tree:
            self._debt = max(0, self._debt - cost)
        else:
            self._spent += cost

    def has_tree_lost(self, box: Box, done: int, in_hand: int, wanted: int) -> bool:
        """Given the generations that it has just done, is working on, and has yet to do in all."""
        self._debt = max(0, self._debt - done * self._price(box))
        rows, columns = (range(extent(span) + in_hand // 4) for span in box)  # gliders widen it
        hope = in_hand * self._price((rows, columns))
        if not self._was_crowded:  # a machine may need many periods to repeat itself
            hope += wanted * self._price(box) / _TRIAL_SHARE
        return self._debt > self._allowance + hope + _MOVED_CELL * area(box)


def _cost_of_moving(box: Box) -> float:
    return _MOVE + _MOVED_CELL * area(box)
