"""Worlds in files.

reading      `read` and `loads`. A file goes through the next five modules in turn.
compression  gzip
text         lines and pages of text, taken out of any fence or quoting
recognising  which format the text is in
formats/     a module for each format; its __init__.py says how to add one
placing      the cells that a format has found, put into a world

request      what the caller of `read` asks for
names        patterns by name, and `apgcode` for those given by a code
streams      many patterns in one stream
writing      `write` and `dumps`, with `replacing` for a name and `buffering` for a stream
animation    `animate` and `show`
"""

from lifestep._files.animation import animate, show
from lifestep._files.reading import loads, read
from lifestep._files.writing import dumps, write

__all__ = ["animate", "dumps", "loads", "read", "show", "write"]
