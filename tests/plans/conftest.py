import pytest

from tests.plans.playing import Cast


@pytest.fixture
def cast(model):
    return Cast(model)
