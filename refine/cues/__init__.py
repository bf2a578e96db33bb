"""The cues: each turns a pair of clusters, a and b, into a few numbers.

A new cue is one file here that ends in `CUE = ...`, and its name in `refine.settings.CONTEXT_CUES`.
"""

from importlib import import_module

from refine.cues.cue import Cue
from refine.settings import CONTEXT_CUES

CUES: dict[str, type[Cue]] = {
    name: import_module(f"refine.cues.{name}").CUE for name in ("face", *CONTEXT_CUES)
}
