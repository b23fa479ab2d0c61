"""Deciding from counts of work whether tiles or the tree should hold the open plane.

Tiles pay for each tile that is awake, so their cost is easy to foresee. The tree pays for each node
that is new to it, and only trying it shows how many those are. So the tree gets *trials*. It stays
for as long as it falls no further behind tiles than the trial's *allowance*. That is small beside
the cost of tiles, so a pattern that never repeats is slowed little. How far behind the tree was
when it lost is the trial's *loss*, and the greater that is, the longer the next trial is put off.

All costs are in passes of one tile, and a *price* is what one generation costs tiles. No clock is
read, so a run makes the same choices every time.
"""

from math import inf
from typing import TYPE_CHECKING

from lifestep._base.boxes import area
from lifestep._storage.universe import Universe
from lifestep._tiles.tiles import Tiles

if TYPE_CHECKING:
    from lifestep._storage.tree import Tree

_NODE_COST = 2  # The tree pays this for each node that it works out.
_LEAST_TRIAL_COST = 6000  # Making a small tree and running its first slices costs this.
_COPYING_COST = 30  # Moving one tile into a new tree costs this.

# A trial starts only if it could lose no more than this share of the whole run's cost in tiles.
_SHARE_AT_RISK = 1 / 8
# After a lost trial, the next waits until tiles have cost this multiple of the loss,
_WAIT_PER_LOSS = 16
# or until its allowance would be this multiple of the loss, which gives it a better chance.
_ALLOWANCE_PER_LOSS = 4

# An allowance is at least these shares of what tiles have cost so far, and of what is to come.
_PAST_SHARE = 1 / 64
_FUTURE_SHARE = 1 / 256
_FUTURE_SHARE_IF_GROWING = 1 / 8  # The present price then understates what is to come.
# A first trial is allowed this for each tile, as a machine repays only once its parts are known.
_FIRST_ALLOWANCE = 2000

_LEAST_SLICE = 1024  # The tree works out at least this many nodes between two judgements.
# A tree that has used up its allowance gets a last chance: a little more, to spend on short jumps.
_LAST_CHANCE_FACTOR, _SHORT_JUMP = 9 / 8, 128

_SOUP_POPULATION, _SOUP_DENSITY = 64, 1 / 8  # A new pattern that reaches both is taken for a soup.
_SOUP_LOSS = 4 * _COPYING_COST  # A soup starts as if a trial had lost this for each of its tiles.
_SOUP_LIFETIME = 8192  # Most of a large soup settles within this many generations.
_EXPLOSION_FACTOR = 8  # A soup whose price has grown by this factor is not going to settle.
_TILE_POPULATION = 20  # A tile usually holds about this many live cells.
_TILE_AREA = 28 * 28
_ENDLESS = 1 << 32  # Nobody would wait for tiles to take this many generations.


class Costs:
    """What one pattern has cost so far in each storage."""

    def __init__(self) -> None:
        self.is_new = True  # `notice_soup` has not looked at the pattern yet.
        self.stuck_at: int | None = None  # The generation at which it last moved for want of room.
        self._has_filled_tree = False
        self._young_until = 0  # There is no trial before this generation.
        self._loss = 0.0  # It is 0 until a trial has been lost.
        self._is_trial_on = self._is_last_chance = False
        # The rest describe the trial that is under way, or else the last one.
        self._allowance = self._behind = 0.0
        self._price = inf  # The price when it began. The tree earns this for each generation.
        self._price_per_cell = 0.0  # With the population, this shows how the price has grown.

    def notice_soup(self, universe: Universe) -> bool:
        """Look at a new pattern. A crowded one is most likely a soup, which soon gets cheaper."""
        population, cells = universe.populations().item(), area(universe.box())
        is_soup: bool = population >= max(_SOUP_POPULATION, _SOUP_DENSITY * cells)
        if is_soup:
            self._young_until = universe.generation + min(16 * population, _SOUP_LIFETIME)
            self._loss = _SOUP_LOSS * cells / _TILE_AREA
            self._price = _price_of_area(cells)
        self.is_new = False
        return is_soup

    def start_trial(self, tiles: Tiles, wanted: int) -> bool:
        """Start one if it is due and worthwhile, given the generations that are still wanted."""
        self._is_trial_on = False
        price, past = tiles.awake / 2, tiles.passes
        whole_run = past + price * wanted
        if _SHARE_AT_RISK * whole_run < _LEAST_TRIAL_COST + _COPYING_COST * tiles.used:
            return False
        is_young = tiles.generation < self._young_until and price < _EXPLOSION_FACTOR * self._price
        if is_young or not price:
            return False
        allowance = self._share_of_future(price, wanted)
        if past < _WAIT_PER_LOSS * self._loss and allowance < _ALLOWANCE_PER_LOSS * self._loss:
            return False
        self._price_per_cell = price / max(1, tiles.population())
        self._allow(max(allowance, _PAST_SHARE * past), tiles.used, price, whole_run)
        return True

    def _allow(self, allowance: float, tiles: float, price: float, whole_run: float) -> None:
        """Begin a trial with at least this allowance."""
        if not self._loss:
            allowance = max(allowance, min(_FIRST_ALLOWANCE * tiles, _SHARE_AT_RISK * whole_run))
        self._allowance = max(allowance, _LEAST_TRIAL_COST, _COPYING_COST * tiles)
        self._price, self._behind = price, 0
        self._is_trial_on, self._is_last_chance = True, False

    def _share_of_future(self, price: float, wanted: int) -> float:
        is_growing = price > 2 * self._price
        return price * wanted * (_FUTURE_SHARE_IF_GROWING if is_growing else _FUTURE_SHARE)

    def _guess_price(self, tree: "Tree") -> float:
        by_population: float = self._price_per_cell * tree.populations().item()
        return min(_price_of_area(area(tree.box())), by_population)

    def slice_nodes(self) -> int:
        """How many nodes the tree may work out before it is judged again."""
        return max(_LEAST_SLICE, int((self._allowance - self._behind) / _NODE_COST))

    def has_tree_lost(self, tree: "Tree", nodes: int, done: int, wanted: int) -> bool:
        """Charge the tree for the nodes that `done` generations took, with more still `wanted`."""
        if not self._is_trial_on:  # It was loaded there, or needs the room, so guess at its tiles.
            self._price_per_cell = 1 / (2 * _TILE_POPULATION)
            price = self._guess_price(tree)
            allowance = max(self._share_of_future(price, wanted), self._loss)
            self._allow(allowance, 2 * price, price, price * wanted)
            return False
        self._behind = max(0, self._behind + _NODE_COST * nodes - done * self._price)
        if self._behind <= self._allowance:
            return False
        # A grown pattern gets a larger allowance, but the same price, as the growth may be ash.
        grown_allowance = self._share_of_future(self._guess_price(tree), wanted)
        self._allowance = max(self._allowance, grown_allowance)
        if self._behind <= self._allowance:
            return False
        if not self._is_last_chance:
            # One long jump earns nothing until it ends. Short ones collect what it has worked out.
            tree.longest = min(tree.longest, _SHORT_JUMP)
            self._allowance *= _LAST_CHANCE_FACTOR
            self._is_last_chance = True
        elif self._behind > self._allowance + self._price * min(tree.longest, wanted):
            self.end_trial()  # Not even the jump that is under way would make up for it.
        return not self._is_trial_on

    def end_trial(self) -> None:
        """Each loss counts for at least twice the last, so that trials get ever rarer."""
        if self._is_trial_on:
            self._loss = max(self._behind, 2 * self._loss, _LEAST_TRIAL_COST)
            self._is_trial_on = False

    def is_hopeless(self, generation: int, wanted: int) -> bool:
        """A storage has no room. Say whether the other has just failed too, or would never end."""
        is_endless = False
        if self._is_trial_on:  # The tree is full, so tiles get time to see if the pattern settles.
            is_endless = self._has_filled_tree and wanted > _ENDLESS
            self._has_filled_tree, self._young_until = True, generation + _SOUP_LIFETIME
            self.end_trial()
        return is_endless or self.stuck_at == generation


def _price_of_area(cells: int) -> float:
    """The price if every tile is awake that meets a box with this many cells."""
    return (cells // _TILE_AREA + 4) / 2
