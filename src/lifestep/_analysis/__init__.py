"""What a pattern is, and what it leaves behind.

A pattern's *envelope* is every cell that lives while it is watched. An *island* is a part of the
pattern whose envelope comes near no other. An island's *orbit* is its phases when it runs alone, if
it repeats. A pattern is *ash* once every island has an orbit and no two will meet. An island holds
one or more *objects*, which `census` counts and `objects` lists.

A small pattern is first given to the compiled quick_proof.pyx, which shows in microseconds that
most soups become ash. Whatever that leaves in doubt goes to fate.py, which takes any pattern on any
engine. The two give the same answers. Start reading at classifier.py, which chooses between them.
"""

from lifestep._analysis.fate import DEFAULT_LIMIT
from lifestep._analysis.identity import Identity, common_names, identify
from lifestep._analysis.tally import Census, census, census_parts, objects

__all__ = [
    "DEFAULT_LIMIT",
    "Census",
    "Identity",
    "census",
    "census_parts",
    "common_names",
    "identify",
    "objects",
]
