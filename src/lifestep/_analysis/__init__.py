"""What a pattern is, and what it leaves behind.

An *island* is a part of a pattern that nothing else comes near. Its *orbit* is its phases when it
runs alone, if it repeats. A pattern is *ash* once every island has an orbit and no two will meet.
An island holds one or more *objects*, which are what a census counts.
"""

from lifestep._analysis.counting import census
from lifestep._analysis.identity import Identity, identify

__all__ = ["Identity", "census", "identify"]
