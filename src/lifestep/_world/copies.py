"""Making a write to a copy of a world's cells raise, where it would otherwise vanish.

``world[2][2] = 1`` writes to an array that nothing keeps. Python gives an object no sign of that,
so the caller's bytecode is asked. Whatever is not recognised gets a read-only array, which is safe.
"""

from opcode import opmap
from types import FrameType

_CACHE, _COPY, _RETURN = opmap["CACHE"], opmap["COPY"], opmap["RETURN_VALUE"]
_PASSED_OVER = {_CACHE, opmap["EXTENDED_ARG"]}
_NAMING = {
    code
    for name, code in opmap.items()
    if name.startswith(("STORE_FAST", "STORE_NAME", "STORE_GLOBAL", "STORE_DEREF"))
}
_INSTRUCTION_BYTES = 2


def is_kept(frame: FrameType | None) -> bool:
    """Whether the value that a frame awaits is about to be named, or changed and assigned back."""
    while frame is not None:
        code, now = frame.f_code.co_code, frame.f_lasti
        while code[now] == _CACHE:
            now -= _INSTRUCTION_BYTES
        if code[now - _INSTRUCTION_BYTES] == _COPY:  # `world[index] ^= 1` needs both operands again
            return True
        following = now + _INSTRUCTION_BYTES
        while code[following] in _PASSED_OVER:
            following += _INSTRUCTION_BYTES
        if code[following] != _RETURN:
            return code[following] in _NAMING
        frame = frame.f_back
    return False
