"""Input just past a limit is refused in words that name the limit."""

import pytest

from deskhand.core.errors import TooLarge
from deskhand.features.diagnose import fleet
from deskhand.packs.openapi.spec import Unreadable, read_spec
from deskhand.upstream.channels import ChannelInfo
from tests.limits.table import CASES, CHANNEL, MB, names


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.mark.parametrize("case", [case for case in CASES if not case.heavy], ids=lambda case: case.limit)
def test_the_refusal_names_the_limit(case, user, model):
    assert case.named in case.send(user, model, user.chat(CHANNEL), case.make())


def test_a_spec_past_its_limit_is_refused_unread(tmp_path):
    with (spec := tmp_path / "openapi.json").open("wb") as file:
        file.truncate(100 * MB + 1)
    with pytest.raises(Unreadable, match="larger than 100 MB"):
        read_spec(spec)


def test_a_ranking_past_its_limit_is_refused():
    with pytest.raises(TooLarge, match="Up to 500 channels"):
        fleet._matching([ChannelInfo(name, name) for name in names(501)], "")
