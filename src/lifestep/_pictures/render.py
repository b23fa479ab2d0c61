"""The names that `_world` and `_files` still import from here."""

import io

from lifestep._pictures.stills import notebook_png, require_pillow, write_png
from lifestep._storage.universe import Universe

__all__ = ["notebook_png", "picture", "require_pillow"]


def picture(universe: Universe) -> bytes:
    write_png(stream := io.BytesIO(), universe)
    return stream.getvalue()
