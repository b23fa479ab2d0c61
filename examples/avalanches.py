"""The sizes of the avalanches that follow when one cell is added to settled ash.

An avalanche's size is the number of changes until its board is quiet again. Comparing states two
generations apart leaves the blinkers out. Saves avalanches.png, and needs Matplotlib.
"""

import matplotlib.pyplot as plt
import numpy as np

import lifestep

BOARDS, SIDE, ROUNDS, LONGEST = 128, 64, 15, 2000
rng = np.random.default_rng(0)
world = lifestep.World(lifestep.soup((BOARDS, SIDE, SIDE), rng=rng)).step(LONGEST)
boards = np.arange(BOARDS)

sizes = []
for _ in range(ROUNDS):
    # A board with a slower oscillator, such as a pulsar, is never quiet, and is not measured.
    was_quiet = world.changes(2, lag=2)[0] == 0

    # The new cell goes diagonally beside a live one, since in empty space it would only die.
    chosen = (world[...] * rng.random(world.shape)).reshape(BOARDS, -1).argmax(axis=1)
    rows, columns = np.divmod(chosen, SIDE)
    world[boards, np.minimum(rows + 1, SIDE - 1), np.minimum(columns + 1, SIDE - 1)] = 1

    activity = world.changes(LONGEST, lag=2)
    is_quiet = activity[-1] == 0
    sizes.extend(activity.sum(axis=0)[was_quiet & is_quiet])

sizes = np.array([size for size in sizes if size])
print(f"{len(sizes)} avalanches: the median has {np.median(sizes):.0f} changes", end=", ")
print(f"and the largest {sizes.max():,}")

figure, axes = plt.subplots()
distinct, counts = np.unique(sizes, return_counts=True)
share_as_large = counts[::-1].cumsum()[::-1] / len(sizes)
axes.loglog(distinct, share_as_large, ".")
axes.set(
    title=f"{len(sizes):,} avalanches on {SIDE} x {SIDE} boards",
    xlabel="size, in changes of a cell",
    ylabel="share of avalanches at least this large",
)
figure.savefig("avalanches.png")
