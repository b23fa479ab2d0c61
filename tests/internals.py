"""Ways to steer lifestep down one route, so that a test can then watch it through public names."""

from lifestep import World
from lifestep._base import sizes
from lifestep._storage.tiled import Tiled
from lifestep._storage.tree import Tree
from lifestep._world import universe_of, world_of


def storage_of(world):
    """For the few facts that no public name shows, such as the work that a run took."""
    with universe_of(world) as universe:
        return universe


def in_tree(**settings):
    """An empty open world that never leaves the quadtree."""
    return world_of(Tree(storage_of(World.empty(edges="open", **settings)).settings))


def in_tiles(**settings):
    """An empty open world that never leaves its tiles."""
    return world_of(Tiled(storage_of(World.empty(edges="open", **settings)).settings))


def in_rectangle(**settings):
    """An empty open world that is neither tiles nor a tree, to compare those with."""
    return World.empty(edges="open", skip=False, **settings)


def cut_work_at(size, monkeypatch):
    """Make every piece, share and slice of work this small."""
    for name in filter(str.isupper, dir(sizes)):
        monkeypatch.setattr(sizes, name, size)


def use_threads_from(packed_bytes, monkeypatch):
    """Give threads to work this small. One generation of any array gets them too."""
    monkeypatch.setattr(sizes, "THREADED_BYTES", packed_bytes)
    monkeypatch.setattr(sizes, "SHARE_BYTES", 1)


def use_no_quick_proof(monkeypatch):
    monkeypatch.setattr("lifestep._analysis.classifier.has_tiles", lambda _: False)
