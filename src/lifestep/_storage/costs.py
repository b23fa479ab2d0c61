"""Deciding from counts of work whether tiles or the tree should hold the open plane.

Tiles pay for each tile that is awake, so their cost is easy to foresee. The tree pays for each node
that is new to it, and only trying it shows how many those are. So the tree gets *trials*. It stays
for as long as it falls no further behind tiles than the trial's *allowance*. That is small beside
the cost of tiles, so a pattern that never repeats loses little by it.

All costs are in passes of one tile, and a *price* is what one generation costs tiles. No clock is
read, so a run makes the same choices every time.
"""

from math import inf

from lifestep._base.boxes import area
from lifestep._storage.tree import Tree
from lifestep._storage.universe import Universe
from lifestep._tiles.tiles import Tiles

_NODE = 2  # to work out one node of the tree
_LEAST_TRIAL = 6000  # to make a small tree, and run its first slices
_COPYING = 30  # for each tile, to move it into a tree that remembers nothing about it
_LEARNING = 2000  # for each tile, in a first trial: a machine repays only once its parts are known

_WORTHWHILE = 8  # no trial starts unless the whole run would cost tiles so many times as much
_WAITING = 16  # after a lost trial, tiles run for so many times the loss
_BOLDER = 4  # but they need not, if the next allowance would be so many times the loss
# An allowance is at least these shares of what tiles have cost so far, and of what is to come.
_PAST_SHARE = 1 / 64
_FUTURE_SHARE = 1 / 256
_FUTURE_SHARE_IF_GROWING = 1 / 8  # the present price then understates what is to come

_LEAST_SLICE = 1024  # nodes to work out before the tree is judged
_SHORT_JUMP = 128  # generations, in the last chance that a losing tree is given
_LAST_CHANCE = 9 / 8  # of the allowance

_SOUP_LOSS = 4 * _COPYING  # for each tile; a soup is taken to have lost a first trial already
_LEAST_SOUP = 64  # live cells
_SOUP_DENSITY = 1 / 8
_SOUP_LIFETIME = 8192  # generations in which most of a large soup settles
_EXPLOSION = 8  # a soup whose price grows so many times is not going to settle
_USUAL_POPULATION = 20  # of a tile
_TILE_AREA = 28 * 28


class Costs:
    def __init__(self) -> None:
        self.is_new = True  # the pattern has not been looked at yet
        self._young_until = 0  # there is no trial before this generation
        self._loss = 0.0  # of the last trial, or 0 before the first
        # Of the trial under way, or else of the last:
        self._allowance = self._behind = 0.0
        self._price = inf  # when it began; the tree is credited with this for each generation
        self._price_per_cell = 0.0  # of live ones, to guess how the price has grown since
        self._is_last_chance = False

    def notice_soup(self, universe: Universe) -> bool:
        """Look at a new pattern. A crowded one is most likely a soup, which soon gets cheaper."""
        population, cells = _population(universe), area(universe.box())
        is_soup = population >= max(_LEAST_SOUP, _SOUP_DENSITY * cells)
        if is_soup:
            self._young_until = universe.generation + min(16 * population, _SOUP_LIFETIME)
            self._loss = _SOUP_LOSS * cells / _TILE_AREA
            self._price = _price_of_area(cells)
        self.is_new = False
        return is_soup

    def start_trial(self, tiles: Tiles, wanted: int) -> bool:
        """Start one if it is due, and worthwhile with so many generations still wanted."""
        price, past = tiles.awake / 2, tiles.passes
        least = _LEAST_TRIAL + _COPYING * tiles.used
        if past + price * wanted < _WORTHWHILE * least:
            return False
        is_young = tiles.generation < self._young_until and price < _EXPLOSION * self._price
        if is_young or not price:
            return False
        allowance = self._share_of_future(price, wanted)
        if past < _WAITING * self._loss and allowance < _BOLDER * self._loss:
            return False
        self._price_per_cell = price / max(1, tiles.population())
        self._allow(max(allowance, _PAST_SHARE * past), tiles.used, price, past + price * wanted)
        return True

    def assume_trial(self, tree: Tree, wanted: int) -> None:
        """For a pattern that is in the tree for another reason. Its tiles can only be guessed."""
        self._price_per_cell = 1 / (2 * _USUAL_POPULATION)
        price = self._guess_price(tree)
        allowance = max(self._share_of_future(price, wanted), self._loss)
        self._allow(allowance, 2 * price, price, price * wanted)

    def _allow(self, allowance: float, tiles: float, price: float, whole_run: float) -> None:
        """Begin a trial with at least this allowance."""
        if not self._loss:
            allowance = max(allowance, min(_LEARNING * tiles, whole_run / _WORTHWHILE))
        self._allowance = max(allowance, _LEAST_TRIAL, _COPYING * tiles)
        self._price, self._behind, self._is_last_chance = price, 0, False

    def _share_of_future(self, price: float, wanted: int) -> float:
        is_growing = price > 2 * self._price
        return price * wanted * (_FUTURE_SHARE_IF_GROWING if is_growing else _FUTURE_SHARE)

    def _guess_price(self, tree: Tree) -> float:
        return min(_price_of_area(area(tree.box())), self._price_per_cell * _population(tree))

    def slice_nodes(self) -> int:
        """How many nodes the tree may work out before it is judged again."""
        return max(_LEAST_SLICE, int((self._allowance - self._behind) / _NODE))

    def has_tree_lost(self, tree: Tree, nodes: int, done: int, wanted: int) -> bool:
        """Charge the tree for a slice of work, which took `done` of the generations wanted."""
        self._behind = max(0, self._behind + _NODE * nodes - done * self._price)
        if self._behind <= self._allowance:
            return False
        # The pattern may have grown. That earns the tree nothing, as it may have grown only ash.
        grown_allowance = self._share_of_future(self._guess_price(tree), wanted - done)
        self._allowance = max(self._allowance, grown_allowance)
        if self._behind <= self._allowance:
            return False
        if not self._is_last_chance:
            # One long jump earns nothing until it ends. Short ones collect what it has worked out.
            tree.longest = min(tree.longest, _SHORT_JUMP)
            self._allowance *= _LAST_CHANCE
            self._is_last_chance = True
            return False
        jump_in_hand = self._price * min(tree.longest, wanted - done)
        return self._behind > self._allowance + jump_in_hand

    def end_trial(self) -> None:
        """Each loss counts for at least twice the last, so that trials get ever rarer."""
        self._loss = max(self._behind, 2 * self._loss, _LEAST_TRIAL)

    def hold_back_tree(self, generation: int) -> None:
        """The tree has run out of room, so let tiles see whether the pattern settles."""
        self._young_until = generation + _SOUP_LIFETIME


def _price_of_area(cells: int) -> float:
    """If every tile that meets a box of so many cells is awake."""
    return (cells // _TILE_AREA + 4) / 2


def _population(universe: Universe) -> int:
    return int(universe.populations()[0])
