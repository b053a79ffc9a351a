"""Commands whose libraries are optional."""

from collections.abc import Iterator
from contextlib import contextmanager

from kanjo.modeling.errors import InputError


@contextmanager
def needs_extra(name: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'{error.name} is not installed: run `pip install ".[{name}]"` in kanjo\'s folder') from error
