"""Playing a world in a notebook."""

from base64 import b64encode
from dataclasses import dataclass
from itertools import chain
from typing import Any

from lifestep._base.arguments import check_generations
from lifestep._files import gif
from lifestep._files.animation import Style, check_style, film
from lifestep._files.writing import as_world
from lifestep._pictures.render import as_png

_MOST_BYTES = 50 * 10**6  # a notebook holds its pictures, and a browser holds the notebook


@dataclass
class _Output:
    text: str
    bundle: dict[str, str]

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **ignored: object) -> dict[str, str]:
        return self.bundle


def show(
    world_or_board: object,
    generations: int = 0,
    *,
    every: int = 1,
    fps: float = 10,
    scale: int | None = None,
    window: Any = None,
) -> None:
    """Play the present and the next `generations` in a Jupyter notebook.

    The arguments are those of `animate`, and the world is left as it was. The film is kept in the
    notebook, so it plays without a kernel, and may take up to 50 MB.
    """
    generations, style = check_generations(generations), Style(every, fps, scale)
    world = as_world(world_or_board)
    check_style("gif", world, style, window)
    try:
        from IPython.display import display
    except ImportError:
        raise ImportError(
            "show is for Jupyter, and IPython is not installed; elsewhere use print or animate"
        ) from None

    images = film(world, generations, style, window)
    first = next(images)
    bundle = {"image/png": b64encode(as_png(first)).decode()}  # also for where HTML cannot go
    if generations >= every:
        data = bytearray()
        for part in gif.encode(chain([first], images), fps):
            data += part
            if len(data) > _MOST_BYTES:
                raise ValueError(
                    f"the film is over {_MOST_BYTES // 10**6} MB, too much for a notebook; raise "
                    "every, give a window, or save it with animate"
                )
        # Not every front end knows image/gif, but all know HTML.
        source = f"data:image/gif;base64,{b64encode(data).decode()}"
        bundle["text/html"] = f'<img src="{source}" alt="{generations} generations of a world">'
    display(_Output(str(world), bundle))
