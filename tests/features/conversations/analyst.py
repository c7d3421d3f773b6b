"""A scripted model for `/causes`, which knows the sandbox's conversations by their words."""

import json
import re

from tests.features.derive.answering import fills, is_batch, rows_of
from tests.support.model import says

_LABELS = [
    ("Canada|캐나다", "missing", "Shipping to Canada"),
    ("abroad|Japan|international|해외|일본", "missing", "Shipping abroad"),
    ("seven days|7일", "outdated", "Return period"),
    ("nobody is available|상담원이 없습니다", "conflict", "Chats at night"),
    ("20%", "missing", "Price matching"),
    ("", "wanted_person", "A person"),
]
# By the language of the staff: words of their reply, and then the remedy.
_REMEDIES = {
    "$15": {"action": "add", "title": "Shipping abroad", "text": "We ship to Canada and Japan for $15."},
    "15,000원": {"action": "add", "title": "해외 배송", "text": "캐나다와 일본은 배송비가 15,000원입니다."},
    "14 days": {"action": "edit", "title": "Returns policy", "old": "seven days", "text": "14 days"},
    "14일": {"action": "edit", "title": "반품 정책", "old": "7일", "text": "14일"},
    "Outside opening": {
        "action": "edit",
        "title": "Talk to a person",
        "old": "Tell the customer",
        "text": "Outside opening hours, take a message. Otherwise tell the customer",
    },
    "아닐 때": {
        "action": "edit",
        "title": "상담원 연결",
        "old": "상담원에게",
        "text": "상담 시간이 아니면 메시지를 받으세요. 상담 시간에는 상담원에게",
    },
}


def _label(row):
    said = " ".join(each for each in row["messages"] if not each.startswith("staff"))
    return next({"cause": kind, "topic": topic} for words, kind, topic in _LABELS if re.search(words, said))


labels = fills(_label)


def merges(request):
    lines = request["messages"][1]["content"].split("\n")
    return says(json.dumps({"same": [[int(each.split()[0]) for each in lines if "Shipping" in each]]}))


def remedy(row):
    for words, known in _REMEDIES.items():
        for reply in (each["reply"] for each in row["staff"] if words in each["reply"]):
            records = (each["record"] for each in row["records"] if each["title"].startswith(known["title"]))
            return known | {"quote": reply, "record": next(records, None)}
    return {"action": "ask", "question": "Do you match prices?"}


def is_draft(request):
    return request["messages"][0]["content"].startswith("You mend")


def drafted(model):
    return [row for request in model.requests if is_draft(request) for row in rows_of(request)]


def analyses(model, *turns, drafts=remedy):
    """Has the model answer every request of `/causes`, and the conversation take `turns`."""
    left = list(turns)

    def answer(request):
        if is_batch(request):
            return labels(request)
        if is_draft(request):
            return fills(drafts)(request)
        if "a topic that customers asked about" in request["messages"][0]["content"]:
            return merges(request)
        return left.pop(0) if left else says("Done.")

    model.fallback = answer
