"""The command line of the benchmarks."""

import argparse
from pathlib import Path

from benchmarks import golly, manual, study
from benchmarks.peers import PEERS
from benchmarks.targets import Group, all_groups
from benchmarks.timing import DisagreementError


def choose(names: list[str], groups: list[Group]) -> list[Group]:
    """Each name is that of a group, or of a page of them."""
    known = dict.fromkeys(name for group in groups for name in (group.page, group.name))
    if unknown := set(names) - set(known):
        raise SystemExit(f"no group or page {min(unknown)!r}; they are {', '.join(known)}")
    return [group for group in groups if group.name in names or group.page in names]


def run_targets(names: list[str], with_peers: bool) -> None:
    groups = all_groups()
    for group in choose(names, groups) if names else groups:
        group.run(with_peers)


def refresh(names: list[str], skipped: list[str]) -> None:
    groups = all_groups()
    wanted, unwanted = (
        choose([n for n in each if n != "study"], groups) for each in (names, skipped)
    )
    for group in wanted if names else groups:
        if group not in unwanted:
            manual.refresh(group, groups)
    if ("study" in names or not names) and "study" not in skipped:
        study.run_study(manual.FOLDER)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _sides(text: str) -> list[int]:
    if not all(side.isdecimal() and int(side) > 0 for side in _names(text)):
        raise argparse.ArgumentTypeError("give whole numbers above 0, like 25,256")
    return sorted(set(map(int, _names(text))))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser(
        "targets", help="time each speed target beside its rival"
    ).add_argument
    add("names", nargs="*", help="only these groups, or pages of them")
    add("--no-peers", action="store_true", help="leave out the array libraries")
    add = commands.add_parser("study", help="compare every implementation").add_argument
    add("--quick", action="store_true", help="only check that they all agree")
    add(
        "--only",
        type=_names,
        default=[],
        metavar="NAME,...",
        help="race lifestep against these peers alone; 'mine' is the function step in mine.py",
    )
    add("--sides", type=_sides, default=study.SIDES, metavar="N,...", help="of the boards")
    add("--out", type=Path, default=Path("build/study"), help="folder for results")
    add = commands.add_parser(
        "refresh", help="measure, and rewrite the manual's figures"
    ).add_argument
    add("names", nargs="*", help="only these groups, pages, or 'study'")
    add("--skip", nargs="+", default=[], metavar="NAME", help="keep the figures of these")
    commands.add_parser("pages", help="rewrite the manual's figures from the last measurements")
    arguments = parser.parse_args()

    missing = [peer.name for peer in PEERS.values() if not peer.present]
    if missing := missing + ["Golly (bgolly)"] * (not golly.PRESENT):
        print("Missing, so left out:", ", ".join(missing))
    if arguments.command == "study" and arguments.quick:
        study.check_agreement(arguments.only)
    elif arguments.command == "study":
        study.run_study(arguments.out, arguments.only, arguments.sides)
    elif arguments.command == "pages":
        manual.write_pages()
    elif not PEERS["numba_bytes"].present:
        raise SystemExit('the targets are ratios to Numba code; pip install ".[bench]"')
    elif arguments.command == "refresh":
        refresh(arguments.names, arguments.skip)
    else:
        run_targets(arguments.names, not arguments.no_peers)


if __name__ == "__main__":  # Dask workers import this module again
    try:
        main()
    except DisagreementError as error:
        raise SystemExit(f"{error}; lifestep.testing.check_solution can show why") from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
