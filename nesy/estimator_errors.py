"""Errors that are nesy's, and also the kinds that scikit-learn's tools expect."""

from collections.abc import Iterator
from contextlib import contextmanager

from sklearn import exceptions

from nesy.errors import NesyError


class InputError(NesyError, ValueError, TypeError):
    """The data or a setting of the classifier cannot be used."""


class NotFittedError(NesyError, exceptions.NotFittedError):
    """The classifier was used before it was trained."""


@contextmanager
def input_errors() -> Iterator[None]:
    """Raise what scikit-learn's validation finds as an `InputError`."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None
