"""Reading and printing rules as Golly spells them, and their well-known names."""

import base64
import re
import reprlib
from functools import cache, lru_cache

import numpy as np

from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Indices, Mask
from lifestep._rules.codes import SURVIVAL, Code
from lifestep._rules.rule import digits
from lifestep._rules.tables import (
    BLOCKS,
    CENTRE,
    HEXAGONAL,
    MOORE,
    SYMMETRIES,
    VON_NEUMANN,
    decode,
    encode,
    from_mask,
    rearranged,
    to_mask,
)

NAMES = {
    "Life": "B3/S23",
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "Coral": "B3/S45678",
    "Day & Night": "B3678/S34678",
    "Diamoeba": "B35678/S5678",
    "DryLife": "B37/S23",
    "Fredkin": "B1357/S02468",
    "Gnarl": "B1/S1",
    "HighLife": "B36/S23",
    "Just Friends": "B2-a/S12",
    "Life without Death": "B3/S012345678",
    "LongLife": "B345/S5",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Morley": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Replicator": "B1357/S1357",
    "Seeds": "B2/S",
    "Serviettes": "B234/S",
    "tlife": "B3/S2-i34q",
}

# Hensel's letters for each count, with one block of each kind. From five, live and dead exchange.
_LETTERS = [
    {"": 0o000},
    {"c": 0o001, "e": 0o002},
    {"a": 0o003, "c": 0o005, "e": 0o012, "i": 0o050, "k": 0o014, "n": 0o104},
    {
        "a": 0o013, "c": 0o105, "e": 0o052, "i": 0o007, "j": 0o016, "k": 0o142, "n": 0o015,
        "q": 0o106, "r": 0o051, "y": 0o141,
    },
    {
        "a": 0o017, "c": 0o505, "e": 0o252, "i": 0o055, "j": 0o152, "k": 0o143, "n": 0o107,
        "q": 0o146, "r": 0o053, "t": 0o151, "w": 0o116, "y": 0o145, "z": 0o154,
    },
]  # fmt: skip
_LETTERS += [{name: MOORE ^ block for name, block in row.items()} for row in _LETTERS[3::-1]]

_SUFFIXES = {"v": VON_NEUMANN, "h": HEXAGONAL}
_MAP_LENGTHS = {6: VON_NEUMANN, 22: HEXAGONAL, 86: MOORE}

_TERM = "([0-9])(-?)([aceijknqrtwyz]*)"
_BIRTH, _SURVIVAL = (f"(?P<{name}>(?:{_TERM})*+)" for name in ("birth", "survival"))
_ORDERS = [
    f"b{_BIRTH}(?:(?:[/_]s?|s){_SURVIVAL})?",
    f"s{_SURVIVAL}(?:(?:[/_]b?|b){_BIRTH})?",
    f"{_SURVIVAL}[/_]b?{_BIRTH}",
    f"{_BIRTH}[/_]s{_SURVIVAL}",
]

_OTHER_FAMILIES = {
    r"r\d+,.*|\d+(,\d+){4}": "a Larger than Life rule",
    r".*(history|super|investigator)": "a multi-state rule, like those named Super",
    r"[^/]*/[^/]*/[cg]?\d+[vh]?|g\d+b\d.*|b\d*s\d*[cg]\d+": "a Generations rule",
    r"w\d+": "one of Wolfram's one-dimensional rules",
    r"[a-z][\w.+&'-]{2,}": "a rule table or other unknown name",
}


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower()).replace("&", "and")


_NAMED = {_squeezed(name): text for name, text in NAMES.items()}


def parse(text: str) -> Code:
    try:
        code = _parse(text)
        if not isinstance(code, int) and text.rstrip().lower().endswith("history"):
            raise ValueError("is a multi-state rule; History's marks are read only on B/S rules")
        return code
    except ValueError as error:
        raise ValueError(f"rule {reprlib.repr(text)} {error}") from None


def _parse(text: str) -> Code:
    written = "".join(text.split())
    if ":" in written:
        raise ValueError("has a grid suffix; leave it out and set edges= instead")
    spelling = written.lower()
    if spelling.startswith("map") and not spelling.endswith(("super", "investigator")):
        return encode(_from_map(written[3:]))
    plain = spelling.removesuffix("history")  # which marks cells, and changes no fate
    plain = _NAMED.get(_squeezed(plain), plain).lower()
    # With a capital, C4 is four states and not a letter and a count.
    for order in () if re.fullmatch(r"B\d*S\d*C\d+", written) else _ORDERS:
        if match := re.fullmatch(order + "(?P<suffix>[vh]?)", plain):
            if re.search(r"[0-9]\s+[0-9]", text):
                raise ValueError("has a gap between digits; write it like 'B3/S23'")
            return _from_terms(match["birth"] or "", match["survival"] or "", match["suffix"])
    # No rule's name is longer, and cutting it keeps the patterns quick on any text.
    for pattern, family in _OTHER_FAMILIES.items():
        if re.fullmatch(pattern, spelling[:200]):
            raise ValueError(
                f"is {family}; only rules for two states on the 3 x 3 block are supported"
            )
    raise ValueError("is not understood; write it like 'B3/S23'")


def _from_terms(birth: str, survival: str, suffix: str) -> Code:
    neighbours = _SUFFIXES.get(suffix, MOORE)
    most, written = neighbours.bit_count(), set(birth + survival)
    if (largest := max(map(int, filter(str.isdigit, written)), default=0)) > most:
        raise ValueError(f"includes {largest}; a cell has 0 to {most} neighbours")
    if all(map(str.isdigit, written)):
        mask = sum(1 << int(digit) for digit in set(birth))
        mask += sum(1 << SURVIVAL + int(digit) for digit in set(survival))
        return encode(from_mask(mask, neighbours)) if suffix else mask
    if suffix:
        raise ValueError(f"has letters, which only rules without {suffix.upper()} may have")
    table = np.zeros(len(BLOCKS), np.bool_)
    table[_blocks_named(birth)] = table[[CENTRE | block for block in _blocks_named(survival)]] = 1
    return encode(table[_examples()])


def _blocks_named(terms: str) -> list[int]:
    """One block of each kind that some counts and letters stand for."""
    for low, high in re.findall("(?=([0-9])-([0-9]))", terms):
        if int(high) > int(low) + 1:  # Golly would leave out the counts between
            raise ValueError(f"has the range {low}-{high}; write out each count")
    chosen: dict[str, list[int]] = {}
    for count, minus, letters in (term.groups() for term in re.finditer(_TERM, terms)):
        known = _LETTERS[int(count)]
        if stray := set(letters).difference(known):
            raise ValueError(
                f"has {count}{min(stray)}; the letters for {count} are {''.join(known) or 'none'}"
            )
        if count in chosen:
            raise ValueError(f"has the count {count} twice; put its letters together")
        names = set(known).difference(letters) if minus or not letters else set(letters)
        chosen[count] = [known[name] for name in names]
    return [block for blocks in chosen.values() for block in blocks]


@cache
def _examples() -> Indices:
    """For each block, the one in _LETTERS that is a turn or flip of it."""
    listed = np.array(
        [block | at for row in _LETTERS for block in row.values() for at in (0, CENTRE)]
    )
    examples = np.empty_like(BLOCKS)
    for turn in SYMMETRIES:
        examples[rearranged(BLOCKS, turn)[listed]] = listed
    return examples


def _blocks_within(neighbours: int) -> Indices:
    """The blocks that a MAP string lists, in its order."""
    # For hexagons alone, Golly starts from the bottom row.
    order = rearranged(BLOCKS, Symmetry(False, neighbours == HEXAGONAL, False))
    return order.compress(order & ~(neighbours | CENTRE) == 0)


def _from_map(text: str) -> Mask:
    match = re.fullmatch("([A-Za-z0-9+/]*?)(?:==)?(?i:history)?", text[:200])
    if not match or len(match[1]) not in _MAP_LENGTHS:
        raise ValueError("is not MAP followed by 86, 22 or 6 characters of base 64")
    neighbours, table = _MAP_LENGTHS[len(match[1])], np.zeros(len(BLOCKS), np.bool_)
    table[_blocks_within(neighbours)] = decode(base64.b64decode(match[1] + "=="))
    return table.take(BLOCKS & (neighbours | CENTRE))


@lru_cache(maxsize=256)
def spell(code: bytes) -> str:
    """The first of these that can say it: V, H, letters, the shortest MAP."""
    table = decode(code)
    for suffix, neighbours in _SUFFIXES.items():
        if (mask := to_mask(table, neighbours)) is not None:
            return f"B{digits(mask, 0)}/S{digits(mask, SURVIVAL)}{suffix.upper()}"
    if np.array_equal(table, table[_examples()]):
        return f"B{_terms(table, 0)}/S{_terms(table, CENTRE)}"
    neighbours = next(
        some
        for some in _MAP_LENGTHS.values()
        if np.array_equal(table, table[BLOCKS & (some | CENTRE)])
    )
    packed = np.packbits(table[_blocks_within(neighbours)]).tobytes()
    return "MAP" + base64.b64encode(packed).decode().rstrip("=")


def _terms(table: Mask, centre: int) -> str:
    terms = ""
    for count, known in enumerate(_LETTERS):
        present = [name for name, block in known.items() if table[block | centre]]
        absent = "".join(name for name in known if name not in present)
        if present:
            terms += str(count) + min("".join(present), absent and "-" + absent, key=len)
    return terms
