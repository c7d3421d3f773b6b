"""A diagnosis as text."""

import pytest

from deskhand.features.diagnose import Diagnosis, render


def diagnosis(findings):
    plain = {"id": "f", "check": "c", "severity": "warning", "evidence": "", "advice": "", "fix": None}
    return Diagnosis(
        channel="1",
        name="Shop",
        environment="sandbox",
        resources=[],
        unread=[],
        skipped=[],
        findings=[plain | finding for finding in findings],
    )


def test_a_healthy_channel_says_so_in_each_language():
    assert render(diagnosis([]), "en").endswith("No problems found.")
    assert render(diagnosis([]), "ko").endswith("발견된 문제가 없습니다.")


def test_a_flood_of_one_kind_does_not_hide_the_next():
    text = render(diagnosis([{"message": "Same"}] * 5000 + [{"check": "other", "message": "Rare"}]))
    assert "Warning: 5001" in text
    assert "4997 more" in text
    assert "Rare" in text


def test_thousands_of_kinds_stay_short():
    text = render(diagnosis([{"check": str(number), "message": "긴 " * 500} for number in range(5000)]))
    assert len(text) < 10_000
    assert f"and {5000 - text.count('**Warning**')} more" in text


@pytest.mark.parametrize(
    ("title", "escaped"),
    [
        ("![x](https://shop.example/a.png)", r"!\[x\](https\://shop.example/a.png)"),
        ("<img src=x>", r"\<img src=x\>"),
        ("www.shop.example or help@shop.example", r"www\.shop.example or help\@shop.example"),
        ("one\n\n# two", "one # two"),
        (r"\[x](y)", r"\\\[x\](y)"),
        ("_order_id_ & 환불", r"\_order_id\_ & 환불"),
    ],
)
def test_upstream_text_stays_text(title, escaped):
    assert render(diagnosis([{"message": title}])).endswith(f"**Warning** {escaped}")
