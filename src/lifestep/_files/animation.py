"""`animate` and `show`: the film of a world, in a file or in a notebook."""

from base64 import b64encode
from itertools import chain
from typing import Any

from lifestep._base.arguments import check_generations
from lifestep._files.replacing import FilePath, replacing
from lifestep._files.writing import as_world, ending
from lifestep._pictures.films import MOST_FPS, Film, encode_gif
from lifestep._pictures.stills import as_png
from lifestep._world import universe_of

_MOST_NOTEBOOK_BYTES = 50 * 10**6  # A notebook holds its films, and a browser holds the notebook.


def animate(
    path: FilePath,
    world_or_board: object,
    generations: int,
    *,
    every: int = 1,
    fps: float = 10,
    scale: int | None = None,
    window: Any = None,
) -> None:
    """Save the present and the next `generations` as a film, leaving the world as it was.

    Parameters
    ----------
    path
        A name ending in ``.gif``, which loops, or ``.mp4``. A failed or interrupted write leaves an
        old file whole.
    world_or_board
        A `World`, or a board, which is run as Life with dead edges. A batch shows its first 64
        boards side by side.
    every
        Generations from one frame to the next.
    fps
        Frames a second, up to 50 in a GIF and 240 in an MP4.
    scale
        Pixels along the side of a cell; from 8 up, lines mark the cells off. By default small
        boards are enlarged, and those over 2048 cells a side are reduced, with shades for density.
    window
        The cells to show, like ``numpy.s_[0:50, 0:80]``. By default the whole board, or all of the
        open plane that is alive in any frame.
    """
    generations = check_generations(generations)
    with universe_of(as_world(world_or_board)) as universe:
        film = Film(universe, film_format(path), every, fps, scale, window)
    with replacing(path) as stream:
        film.write(stream, generations)


def film_format(path: FilePath) -> str:
    format, is_compressed = ending(path)
    if format not in MOST_FPS or is_compressed:
        raise ValueError(f"{path}: an animation's name must end in .gif or .mp4")
    return format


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
    generations = check_generations(generations)
    world = as_world(world_or_board)
    with universe_of(world) as universe:
        film = Film(universe, "gif", every, fps, scale, window)
    try:
        from IPython.display import display
    except ImportError:
        raise ImportError(
            "show is for Jupyter, and IPython is not installed; elsewhere use print or animate"
        ) from None

    images = film.images(generations)
    first = next(images)
    # Where HTML cannot go, as in a PDF, the first frame is shown.
    bundle = _Bundle({"text/plain": str(world), "image/png": b64encode(as_png(first)).decode()})
    if generations >= every:
        gif = bytearray()
        for part in encode_gif(chain([first], images), fps):
            gif += part
            if len(gif) > _MOST_NOTEBOOK_BYTES:
                raise ValueError(
                    f"the film is over {_MOST_NOTEBOOK_BYTES // 10**6} MB, too much for a "
                    "notebook; raise every, give a window, or save it with animate"
                )
        # Not every front end knows image/gif, but all know HTML.
        source = f"data:image/gif;base64,{b64encode(gif).decode()}"
        bundle["text/html"] = f'<img src="{source}" alt="{generations} generations of a world">'
    display(bundle, raw=True)


class _Bundle(dict[str, str]):
    """The forms of one output, by MIME type. Outside a notebook, IPython prints its `repr`."""

    def __repr__(self) -> str:
        return self["text/plain"]
