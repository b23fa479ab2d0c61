"""The command line of the benchmarks."""

import argparse
import inspect
import json
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NamedTuple

from benchmarks import manual, study
from benchmarks.targets import Result

PAGES = "step", "open-plane", "world", "embedding"


class Group(NamedTuple):
    """A function in the `GROUPS` of a `*_targets.py`. Its docstring and its file's are shown."""

    name: str
    page: str
    introduction: str
    races: Callable[[], Iterator[Result]]

    def run(self) -> list[Result]:
        """The results, or none if a rival's module, program or file is missing."""
        start = time.monotonic()
        try:
            results = list(self.races())
        except (ModuleNotFoundError, FileNotFoundError) as error:
            print(f"\n### {self.name} is left out: {error}", flush=True)
            return []
        table = manual.table(results, with_targets=True)
        print(f"\n### {self.name}, in {time.monotonic() - start:.0f} s\n\n{table}", flush=True)
        return results


def all_groups() -> Iterator[Group]:
    for page in PAGES:
        module = import_module(f"benchmarks.{page.replace('-', '_')}_targets")
        for races in module.GROUPS:
            yield Group(races.__name__, page, inspect.getdoc(module), races)


def publish(group: Group, results: list[Result], groups: list[Group]) -> None:
    record = manual.read(manual.RECORD)
    record[group.name] = {
        "page": group.page,
        "introduction": group.introduction,
        "note": inspect.getdoc(group.races),
        "measured": manual.machine(),
        "results": [result._asdict() for result in results],
    }
    in_order = {each.name: record[each.name] for each in groups if each.name in record}
    manual.RECORD.write_text(json.dumps(in_order, indent=1, ensure_ascii=False) + "\n", "utf-8")
    manual.write_pages()


def measure(names: list[str], publishing: bool) -> None:
    groups = list(all_groups())
    known = [*PAGES, *["study"] * publishing, *(group.name for group in groups)]
    if unknown := set(names) - set(known):
        raise SystemExit(f"no group or page {min(unknown)!r}; they are {', '.join(known)}")
    wanted, left_out = set(names or known), []
    for group in groups:
        if wanted & {group.name, group.page}:
            if not (results := group.run()):
                left_out.append(group.name)
            elif publishing:
                publish(group, results, groups)
    if "study" in wanted:
        study.refresh()
    if left_out:
        raise SystemExit(f"not measured: {', '.join(left_out)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    commands = parser.add_subparsers(dest="command", required=True)
    targets = commands.add_parser("targets", help="print each race beside its target")
    targets.add_argument("names", nargs="*", help="only these groups or pages")
    refresh = commands.add_parser("refresh", help="measure, and rewrite the manual's figures")
    refresh.add_argument("names", nargs="*", help="only these groups, pages, or 'study'")
    commands.add_parser("pages", help="rewrite the manual's figures from the last measurements")
    arguments = parser.parse_args()
    if arguments.command == "pages":
        manual.write_pages()
    else:
        measure(arguments.names, publishing=arguments.command == "refresh")


if __name__ == "__main__":  # The processes of a race and of Dask import this module again.
    try:
        main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
