"""Golly's macrocell format, which holds a pattern of any size as a quadtree."""

import re
import reprlib
from typing import BinaryIO

from lifestep._files import comments, macrocell_nodes, rule_field
from lifestep._files.patches import whole
from lifestep._files.placing import Grid, Pattern
from lifestep._files.request import Request
from lifestep._files.text import Text
from lifestep._world import World

_REMARK = re.compile(r"(?m)^[ \t]*(#.*)")


def read(text: Text, request: Request) -> Pattern:
    rule, grid, generation = None, Grid(), 0
    text.advance()
    while (line := text.line.strip()).startswith("#"):
        if line.startswith("#R"):
            rule, grid = rule_field.parse(line[2:], text, request)
        elif not line.startswith("#G"):
            text.keep(comments.from_hash_line(line))
        elif re.fullmatch(r"#G *[0-9]{1,4000}", line):
            generation = int(line[2:])
        else:
            raise text.error(f"the generation {reprlib.repr(line[2:].strip())} is not a count")
        text.advance()
    first_line, body = text.number, b"".join(_without_remarks(text, page) for page in text.pages())
    return Pattern(whole(macrocell_nodes.parse(body, first_line)), rule, grid, generation)


def _without_remarks(text: Text, page: str) -> bytes:
    if "#" in page:
        for remark in _REMARK.finditer(page):
            if remark[1].startswith(("#R", "#G")):
                raise text.error(f"{remark[1][:2]} must come above the nodes", page, remark.start())
            text.keep(comments.from_hash_line(remark[1]))
        page = _REMARK.sub("", page)
    return page.encode(errors="replace")


def objection(world: World) -> str | None:
    if max(map(len, world.comments), default=0) > comments.LONGEST_FOR_GOLLY:
        return f"a comment of over {comments.LONGEST_FOR_GOLLY} characters on one line"
    return rule_field.objection(world)


def write(stream: BinaryIO, world: World) -> None:
    field, corner = rule_field.spell(world)
    nodes = world._universe.to_nodes(corner)
    generation = f"#G {world.generation}\n" if world.generation else ""
    notes = "".join(map(comments.to_hash_line, world.comments))
    stream.write(comments.encode(f"[M2] (lifestep)\n#R {field}\n{generation}{notes}"))
    stream.writelines(macrocell_nodes.spell(nodes))
