"""The command line of the benchmarks."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks import golly, machine
from benchmarks.peers import PEERS
from benchmarks.targets import table


def run_targets(names: list[str], with_peers: bool) -> None:
    modules = sorted(path.stem for path in Path(__file__).parent.glob("*_targets.py"))
    groups = {
        group.__name__: group
        for module in modules
        for group in import_module(f"benchmarks.{module}").GROUPS
    }
    if unknown := set(names) - set(groups):
        raise SystemExit(f"no group {min(unknown)!r}; the groups are {', '.join(groups)}")
    for name in names or groups:
        results = [target.measure(with_peers) for target in groups[name]()]
        print(f"\n### {name}\n\n{table(results) if results else 'Left out.'}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(dest="command", required=True)
    targets = commands.add_parser("targets", help="time each speed target beside its rival")
    targets.add_argument("groups", nargs="*", help="only these groups of targets")
    targets.add_argument("--no-peers", action="store_true", help="leave out the array libraries")
    commands.add_parser("limits", help="measure this machine's limits, and the share reached")
    study = commands.add_parser("study", help="compare every implementation on the same boards")
    study.add_argument("--quick", action="store_true", help="only check that they all agree")
    study.add_argument("--out", type=Path, default=Path("build/study"), help="folder for results")
    arguments = parser.parse_args()

    missing = [peer.name for peer in PEERS.values() if not peer.present]
    if missing := missing + ["Golly (bgolly)"] * (not golly.PRESENT):
        print("Missing, so left out:", ", ".join(missing))
    if arguments.command == "study":
        from benchmarks.study import check_agreement, run_study

        check_agreement() if arguments.quick else run_study(arguments.out)
    elif arguments.command == "limits":
        machine.report_limits()
    elif PEERS["numba_bytes"].present:
        run_targets(arguments.groups, not arguments.no_peers)
    else:
        raise SystemExit('the targets are ratios to Numba code; pip install ".[bench]"')


if __name__ == "__main__":  # Dask workers import this module again
    main()
