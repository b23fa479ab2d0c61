"""Patterns that are given by a name or an apgcode."""

import re
import reprlib
from difflib import get_close_matches

from lifestep._files import apgcode

# Each is an apgcode or RLE. These repeat under Life, so a census can call objects by them.
OBJECTS = {
    "block": "xs4_33",
    "beehive": "b2o$o2bo$b2o!",
    "loaf": "b2o$o2bo$bobo$2bo!",
    "boat": "2o$obo$bo!",
    "ship": "2o$obo$b2o!",
    "tub": "xs4_252",
    "pond": "xs8_6996",
    "long boat": "xs7_25ac",
    "long ship": "xs8_35ac",
    "barge": "xs6_25a4",
    "long barge": "xs8_25ak8",
    "mango": "xs8_69ic",
    "snake": "xs6_bd",
    "aircraft carrier": "xs6_39c",
    "eater": "2o$obo$2bo$2b2o!",
    "ship-tie": "xs12_g8o653z11",
    "boat-tie": "xs10_g8o652z01",
    "half-bakery": "xs14_g88m952z121",
    "paperclip": "xs14_69bqic",
    "integral sign": "xs9_31ego",
    "shillelagh": "xs8_3pm",
    "blinker": "3o!",
    "toad": "b3o$3o!",
    "beacon": "2o$2o$2b2o$2b2o!",
    "clock": "2bo$obo$bobo$bo!",
    "pulsar": "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$"
    "2b3o3b3o$o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o!",
    "figure eight": "3o$3o$3o$3b3o$3b3o$3b3o!",
    "Kok's galaxy": "6ob2o$6ob2o$7b2o$2o5b2o$2o5b2o$2o5b2o$2o$2ob6o$2ob6o!",
    "pentadecathlon": "2bo4bo$2ob4ob2o$2bo4bo!",
    "glider": "bo$2bo$3o!",
    "lightweight spaceship": "o2bo$4bo$o3bo$b4o!",
    "middleweight spaceship": "2bo$o3bo$5bo$o4bo$b5o!",
    "heavyweight spaceship": "2b2o$o4bo$6bo$o5bo$b6o!",
}
_OTHERS = {
    "R-pentomino": "b2o$2o$bo!",
    "B-heptomino": "ob2o$3o$bo!",
    "pi-heptomino": "3o$obo$obo!",
    "thunderbird": "3o2$bo$bo$bo!",
    "diehard": "6bo$2o$bo3b3o!",
    "acorn": "bo$3bo$2o2b3o!",
    "rabbits": "o3b3o$3o2bo$bo!",
    "Lidka": "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!",
    "Gosper glider gun": "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!",
}
_ALIASES = {
    "LWSS": "lightweight spaceship",
    "MWSS": "middleweight spaceship",
    "HWSS": "heavyweight spaceship",
    "eater 1": "eater",
    "galaxy": "Kok's galaxy",
    "Gosper gun": "Gosper glider gun",
    "glider gun": "Gosper glider gun",
}
_TEXTS = OBJECTS | _OTHERS
_CODES_WITHOUT_CELLS = {
    r"yl[0-9]+(?:_[0-9a-f]+)*|zz_[0-9A-Z_]+": "a growth code",
    r"ov_[spq][0-9]+": "the code of an oversized object",
}
_WORDS = r"[\w][\w '\N{RIGHT SINGLE QUOTATION MARK}-]{1,39}"


def _key(name: str) -> str:
    """Case, spaces and punctuation make no difference to a name."""
    return re.sub(r"[\W_]", "", name).lower()


KNOWN = [*_TEXTS, *_ALIASES]
_NAMES = {_key(name): name for name in KNOWN}


def spelled_out(text: str) -> str | None:
    """The RLE for a name or an apgcode, or None for any other text."""
    text = text.strip()
    if re.fullmatch(_WORDS, text) and _key(text) in _NAMES:
        name = _NAMES[_key(text)]
        text = _TEXTS[_ALIASES.get(name, name)]
        if text.endswith("!"):
            return text
    for code, kind in _CODES_WITHOUT_CELLS.items():
        if re.fullmatch(code, text):
            raise ValueError(f"{reprlib.repr(text)} is {kind}, which holds no cells")
    if re.fullmatch(apgcode.APGCODE, text, re.IGNORECASE):
        return apgcode.as_rle(text.lower())
    return None


def nearest(text: str, cutoff: float) -> str | None:
    """For text that could be meant as a name, those most like it."""
    if not re.fullmatch(_WORDS, text.strip()):
        return None
    keys = get_close_matches(_key(text), _NAMES, cutoff=cutoff)
    return ", ".join(repr(_NAMES[key]) for key in keys) or None
