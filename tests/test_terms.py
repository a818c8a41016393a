import pytest

from nesy.terms import split_indicator


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("digit/2", ("digit", 2)),
        ("alarm/0", ("alarm", 0)),
        ("digit", ("digit", None)),
        ("km/h", ("km/h", None)),
        ("km/h/2", ("km/h", 2)),
        ("//2", ("/", 2)),
        ("/2", ("/2", None)),
        ("p/²", ("p/²", None)),
    ],
)
def test_split_indicator(text, parts):
    assert split_indicator(text) == parts
