"""``lifestep watch``."""

import random
import shutil
import sys
from argparse import Namespace

from lifestep._base.arguments import MAX_GENERATIONS
from lifestep._cli.messages import output, say, summary
from lifestep._cli.start import only_board, starting_worlds


def watch(options: Namespace) -> int:
    # Imported here, or the other commands would take twice as long to start.
    from lifestep._cli.player import FASTEST, SLOWEST, Player
    from lifestep._cli.screen import STATUS_LINES, play
    from lifestep._cli.view import View

    if not SLOWEST <= options.fps <= FASTEST:
        raise ValueError(f"--fps is {options.fps}; it must be from {SLOWEST} to {FASTEST}")
    if not output().isatty():
        raise ValueError("watch needs a terminal; for a file, use: lifestep run FILE -o NAME.gif")
    is_piped = sys.stdin and not sys.stdin.isatty()  # then a forgotten "-" is more likely
    if is_chosen := options.file is None and options.soup is None and not is_piped:
        options.soup = random.SystemRandom().randrange(10**6)
    columns, lines = shutil.get_terminal_size()
    screenful = 2 * max(1, lines - STATUS_LINES), columns
    world = only_board(starting_worlds(options, screenful).worlds, "watch")
    generations = MAX_GENERATIONS if options.generations is None else options.generations
    universe = world._universe
    play(View(universe), Player(universe, generations, options.every, options.fps))
    say(summary([world]) + f"; from --soup {options.soup}" * is_chosen)
    return 0
