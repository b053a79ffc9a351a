"""The one error that a user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A mistake in a file, record or option. The message says where it is."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place` before the message of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
