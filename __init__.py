"""The wheel installs this folder as the package; the script beside it holds the interface."""

from .exact_match_f1 import *  # noqa: F403
from .exact_match_f1 import __all__ as __all__
