"""Starting quickly. torch and transformers take seconds to import, and many commands need neither."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def is_the_command() -> bool:
    """Whether this process is `kanjo ...` or `python -m kanjo ...`, as opposed to a program that imports kanjo."""
    program = sys.argv[0] if sys.argv else ""
    # While Python looks for the module, "-m" stands in for its name.
    return (sys.orig_argv[-len(sys.argv)] if program == "-m" else Path(program).stem) == "kanjo"


@contextmanager
def importing() -> Iterator[None]:
    """A fifth of the time of large imports goes to looking for garbage that is not there."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if is_the_command():
            gc.freeze()
        if was_enabled:
            gc.enable()
