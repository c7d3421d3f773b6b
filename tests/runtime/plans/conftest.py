import pytest

from tests.runtime.plans.playing import Cast


@pytest.fixture
def cast(model):
    return Cast(model)
