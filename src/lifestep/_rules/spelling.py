"""Reading and printing rules as Golly spells them, and their well-known names."""

import binascii
import re
import reprlib
from functools import cache, lru_cache

import numpy as np

from lifestep._base.symmetries import Symmetry
from lifestep._base.types import Indices, Mask
from lifestep._rules.codes import SURVIVAL, Code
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
    "AntiLife": "B0123478/S01234678",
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
    "Persian Rug": "B234/S",
    "Plow World": "B378/S012345678",
    "Replicator": "B1357/S1357",
    "Seeds": "B2/S",
    "Serviettes": "B234/S",
    "tlife": "B3/S2-i34q",
}

# Hensel's letters for each count of neighbours, with one block of the shape that each stands for.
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
# Five to eight neighbours have the letters of three to none, with live and dead exchanged.
_LETTERS += [{name: MOORE ^ block for name, block in row.items()} for row in _LETTERS[3::-1]]

_SUFFIXES = {"v": VON_NEUMANN, "h": HEXAGONAL}
_MAP_LENGTHS = {6: VON_NEUMANN, 22: HEXAGONAL, 86: MOORE}

_PLAIN = re.compile("B([0-8]*)/S([0-8]*)")
# A term is a count, perhaps with letters, like "2-a". These patterns are for lower case.
_TERM = "([0-9])(-?)([aceijknqrtwyz]*)"
_BIRTH = f"(?P<birth>(?:{_TERM})*+)"
_SURVIVAL = f"(?P<survival>(?:{_TERM})*+)"
_ORDERS = [
    f"b{_BIRTH}(?:(?:[/_]s?|s){_SURVIVAL})?",
    f"s{_SURVIVAL}(?:(?:[/_]b?|b){_BIRTH})?",
    f"{_SURVIVAL}[/_]b?{_BIRTH}",
    f"{_BIRTH}[/_]s{_SURVIVAL}",
]
# Golly takes a grid suffix without a size, like ":" or ":T", for the open plane.
NO_GRID = r"(?i)\s*(?:[ptkcs][\s0]*(?:,[\s0]*)?)?"

_HEXAGONAL_ISOTROPIC = r"(?=.*[0-9]-?[omp])[bs0-9omp/_-]+h"
_OTHER_FAMILIES = {
    r"r\d+,.*|\d+(,\d+){4}": "a Larger than Life rule",
    r".*(history|super|investigator)": "a multi-state rule, like those named Super",
    r"[^/]*/[^/]*/[cg]?\d+[vh]?|g\d+b\d.*|b\d*s\d*[cg]\d+": "a Generations rule",
    r"b[0-9xyz]*/?s[0-9xyz]*l[a-z]?": "a triangular rule",
    r"w\d+": "one of Wolfram's one-dimensional rules",
    r"[a-z][\w.+&'-]{2,}": "a rule table or other unknown name",
}
_LONGEST_RULE = 200  # Cutting a text to this length keeps the patterns above quick on any text.


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower()).replace("&", "and")


_BY_NAME = {_squeezed(name): text.lower() for name, text in NAMES.items()}


@lru_cache(maxsize=4096)
def parse(text: str) -> Code:
    # A batch may have thousands of different rules, nearly always spelled in the plain way.
    if plain := _PLAIN.fullmatch(text):
        return _mask(plain[1], plain[2])
    rule, _, grid = text.partition(":")
    try:
        if not re.fullmatch(NO_GRID, grid):
            raise ValueError("has a grid suffix; leave it out and set edges= instead")
        code = _parse(rule)
        if not isinstance(code, int) and rule.rstrip().lower().endswith("history"):
            raise ValueError("is a multi-state rule; History's marks are read only on B/S rules")
    except ValueError as error:
        raise ValueError(f"rule {reprlib.repr(text)} {error}") from None
    return code


def _parse(text: str) -> Code:
    written = "".join(text.split())
    lower = written.lower()
    if lower.startswith("map") and not lower.endswith(("super", "investigator")):
        return encode(_from_map(written[3:]))
    if re.fullmatch(r"B\d*S\d*C\d+", written):
        raise _refusal(lower)  # With a capital, C4 means four states and not a letter and a count.
    terms = lower.removesuffix("history")  # History only marks cells, and changes no cell's fate.
    terms = _BY_NAME.get(_squeezed(terms), terms)
    for order in _ORDERS:
        if match := re.fullmatch(order + "(?P<suffix>[vh]?)", terms):
            if re.search(r"[0-9]\s+[0-9]", text):
                raise ValueError("has a gap between digits; write it like 'B3/S23'")
            return _from_terms(match["birth"] or "", match["survival"] or "", match["suffix"])
    raise _refusal(lower)


def _refusal(text: str) -> ValueError:
    """The error for a text that is no supported rule. It names the rule's family, if known."""
    text = text[:_LONGEST_RULE]
    if re.fullmatch(_HEXAGONAL_ISOTROPIC, text):
        return ValueError("is a hexagonal isotropic rule; with H, only plain counts are supported")
    for pattern, family in _OTHER_FAMILIES.items():
        if re.fullmatch(pattern, text):
            return ValueError(
                f"is {family}; only rules for two states on the 3 x 3 block are supported"
            )
    return ValueError("is not understood; write it like 'B3/S23'")


def _mask(birth: str, survival: str) -> int:
    return _bits_of(birth) | (_bits_of(survival) << SURVIVAL)


@lru_cache(maxsize=512)
def _bits_of(digits: str) -> int:
    return sum(1 << int(digit) for digit in set(digits))


def _from_terms(birth: str, survival: str, suffix: str) -> Code:
    neighbours = _SUFFIXES.get(suffix, MOORE)
    most = neighbours.bit_count()
    characters = set(birth + survival)
    digits = set(filter(str.isdigit, characters))
    if digits and int(max(digits)) > most:
        raise ValueError(f"includes {max(digits)}; a cell has 0 to {most} neighbours")
    if characters == digits:
        mask = _mask(birth, survival)
        return encode(from_mask(mask, neighbours)) if suffix else mask
    if suffix:
        raise ValueError(f"has letters, which only rules without {suffix.upper()} may have")
    table = np.zeros(len(BLOCKS), np.bool_)
    table[_blocks_named(birth)] = True
    table[[CENTRE | block for block in _blocks_named(survival)]] = True
    return encode(table[_representatives()])


def _blocks_named(terms: str) -> list[int]:
    """The blocks in _LETTERS that some counts and letters stand for."""
    for low, high in re.findall("(?=([0-9])-([0-9]))", terms):
        if int(high) > int(low) + 1:  # Golly would leave out the counts between them.
            raise ValueError(f"has the range {low}-{high}; write out each count")
    blocks: list[int] = []
    counts = set()
    for count, minus, letters in re.findall(_TERM, terms):
        known = _LETTERS[int(count)]
        if stray := set(letters).difference(known):
            raise ValueError(
                f"has {count}{min(stray)}; the letters for {count} are {''.join(known) or 'none'}"
            )
        if count in counts:
            raise ValueError(f"has the count {count} twice; put its letters together")
        counts.add(count)
        meant = set(letters) if letters and not minus else set(known).difference(letters)
        blocks += [known[letter] for letter in meant]
    return blocks


@cache
def _representatives() -> Indices:
    """For each block, the one in _LETTERS that is a rotation or reflection of it."""
    dead = [block for row in _LETTERS for block in row.values()]
    listed = np.array(dead + [block | CENTRE for block in dead], np.intp)
    images = np.empty_like(BLOCKS)
    for symmetry in SYMMETRIES:
        turned = rearranged(BLOCKS, symmetry)[listed]
        images[turned] = listed
    return images


def _blocks_of_map(neighbours: int) -> Indices:
    """The blocks that a MAP string for these neighbours lists, in its order."""
    # For hexagons alone, Golly starts from the bottom row.
    order = rearranged(BLOCKS, Symmetry(False, neighbours == HEXAGONAL, False))
    other_cells = order & ~(neighbours | CENTRE)
    return order.compress(other_cells == 0)


def _ignoring_all_but(neighbours: int, table: Mask) -> Mask:
    """The table as it would be if all other neighbours were always dead."""
    return table.take(BLOCKS & (neighbours | CENTRE))


def _from_map(text: str) -> Mask:
    match = re.fullmatch("([A-Za-z0-9+/]*?)(?:==)?(?i:history)?", text[:_LONGEST_RULE])
    if not match or len(match[1]) not in _MAP_LENGTHS:
        raise ValueError("is not MAP followed by 86, 22 or 6 characters of base 64")
    neighbours = _MAP_LENGTHS[len(match[1])]
    table = np.zeros(len(BLOCKS), np.bool_)
    table[_blocks_of_map(neighbours)] = decode(binascii.a2b_base64(match[1] + "=="))
    return _ignoring_all_but(neighbours, table)


@lru_cache(maxsize=256)
def spell(code: Code) -> str:
    """The first spelling that can express the rule: B/S, V, H, letters, the shortest MAP."""
    if isinstance(code, int):
        return _spell_mask(code)
    table = decode(code)
    for suffix, neighbours in _SUFFIXES.items():
        mask = to_mask(table, neighbours)
        if mask is not None:
            return _spell_mask(mask) + suffix.upper()
    if np.array_equal(table, table[_representatives()]):
        return f"B{_spell_terms(table, 0)}/S{_spell_terms(table, CENTRE)}"
    for neighbours in _MAP_LENGTHS.values():
        if np.array_equal(table, _ignoring_all_but(neighbours, table)):
            break
    packed = np.packbits(table[_blocks_of_map(neighbours)]).tobytes()
    return "MAP" + binascii.b2a_base64(packed).decode().rstrip("=\n")


def _spell_mask(mask: int) -> str:
    survival, birth = divmod(mask, 1 << SURVIVAL)
    return f"B{_digits_of(birth)}/S{_digits_of(survival)}"


@cache
def _digits_of(bits: int) -> str:
    return "".join(str(count) for count in range(9) if bits & (1 << count))


def _spell_terms(table: Mask, centre: int) -> str:
    """Each count with the letters that it has, or with those that it lacks if that is shorter."""
    terms = ""
    for count, known in enumerate(_LETTERS):
        present = [letter for letter, block in known.items() if table[block | centre]]
        absent = [letter for letter in known if letter not in present]
        if not absent:
            terms += str(count)
        elif present:
            letters = present if len(present) <= len(absent) + 1 else ["-", *absent]
            terms += str(count) + "".join(letters)
    return terms
