"""Input just past a limit is refused in words that name the limit."""

import pytest

from tests.limits.table import CASES, CHANNEL


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.mark.parametrize("case", [case for case in CASES if not case.heavy], ids=lambda case: case.limit)
def test_the_refusal_names_the_limit(case, user, model):
    assert case.named in case.send(user, model, user.chat(CHANNEL), case.make())
