"""A floor under `benchmarks/operations.py`, which also measures GitHub's spec."""

from benchmarks.operations import SPECS, allow_everything, first_three, read_requests
from tests.support.needs import public_data


def test_the_right_operation_is_among_the_first_three_for_most_requests():
    found = []
    for name in ("chatwoot", "intercom", "twilio"):
        pack = allow_everything(public_data(f"specs/{SPECS[name]}"))
        requests = read_requests("tuning")[name] | read_requests("held_out")[name]
        found += [bool(set(right) & set(first_three(pack, request))) for request, right in requests.items()]
    assert len(found) == 72
    assert sum(found) >= 0.85 * len(found)
