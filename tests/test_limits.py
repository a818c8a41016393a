import re
from pathlib import Path

from nesy import limits


def test_the_manual_states_every_limit_as_it_is():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {
        name: int(n.replace(",", "")) for name, n in re.findall(r"`(\w+)` \| ([\d,]+) ", page)
    }
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
