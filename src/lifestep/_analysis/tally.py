"""What a census has found."""

from collections import Counter
from collections.abc import Iterable


class Tally:
    def __init__(self, patterns: int = 0) -> None:
        self.patterns = patterns  # that are accounted for
        self.counts: Counter[str] = Counter()
        self.firsts: dict[str, int] = {}  # the earliest pattern in the input to leave each object

    def count(self, codes: Iterable[str], times: int, first: int) -> None:
        for code in codes:
            self.counts[code] += times
            self.firsts[code] = min(first, self.firsts.get(code, first))

    def add(self, other: "Tally") -> None:
        self.patterns += other.patterns
        for code, times in other.counts.items():
            self.count([code], times, other.firsts[code])

    def commonest_first(self) -> list[tuple[str, int]]:
        """With ties in the order of their codes, however the work was shared."""
        return sorted(self.counts.items(), key=lambda item: (-item[1], item[0]))
