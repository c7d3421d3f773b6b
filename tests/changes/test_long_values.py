"""A preview cuts long values short, but never cuts away what changes."""

import pytest

from deskhand.changes.model import DesiredRecord, Item
from deskhand.changes.wording import _gist
from deskhand.cli.terminal.preview import _show_item
from deskhand.cli.terminal.screen import Screen
from deskhand.core.excerpts import from_difference

START = "주문 내역에서 무료 회수를 신청하실 수 있습니다. " * 12
UPDATE = {
    "action": "update",
    "label": "환불",
    "changed": ["body"],
    "before": {"body": f"{START}반품비는 3,000원입니다."},
    "body": {"body": f"{START}반품비는 5,000원입니다."},
}


def test_the_chat_shows_a_change_at_the_end_of_a_long_value():
    before, after = _gist(Item(0, DesiredRecord("knowledge"), **UPDATE), []).split(" → ")
    assert "3,000원" in before and "5,000원" in after and len(after) <= 60


@pytest.mark.parametrize(("action", "fitting"), [("update", 3), ("create", 4)])
def test_a_line_counts_the_fields_that_it_has_no_room_for(action, fitting):
    def line(count):
        body = {f"f{n}": "new" for n in range(count)}
        return _gist(Item(0, DesiredRecord("x"), action=action, label="x", changed=[*body], body=body), [])

    assert line(fitting).count("new") == fitting and "more" not in line(fitting)
    assert line(fitting + 1) == f"{line(fitting)} · and 1 more"
    assert line(fitting + 2).ko == f"{line(fitting)} · 외 2개"


def test_the_terminal_shows_a_change_at_the_end_of_a_long_value(capsys):
    rest = {"status": "pending", "source": [], "query": {}, "links": [], "reason": None}
    rest |= {"after": UPDATE["body"], "method": "PATCH", "path": "/knowledge/1"}
    _show_item(Screen("ko", as_json=False), {**UPDATE, **rest, "reversible": True}, 200)
    before, after = capsys.readouterr().out.split(" → ")
    assert "3,000원" in before and "5,000원" in after


@pytest.mark.parametrize(
    ("before", "after", "length"),
    [("a" * 50, "a" * 49 + "b", 60), ("a" + START, "b" + START, 60), (START, START + "b", None)],
)
def test_a_change_that_shows_anyway_keeps_its_start(before, after, length):
    assert from_difference(before, after, length) == (before, after)
