"""Asks what to do with a change set. It offers only what the server says is allowed."""

from collections.abc import Mapping
from typing import Literal

from ...core.phrases import Phrase, joined
from . import parts
from .remote import Json, Remote
from .screen import Screen

_LATER = Phrase("Enter = later:", "Enter = 나중에:")
_WORDS = {"yes": "y", "no": "n"}
_REASONS_SHOWN = 20
_DECISIONS = {
    "done": ("w", Phrase("they were written", "반영됨")),
    "resend": ("r", Phrase("send them again", "다시 보내기")),
    "include": ("i", Phrase("check them again and include them", "다시 검사해 포함")),
    "skip": ("s", Phrase("leave them out", "제외")),
}


def about_proposal(screen: Screen, change: Json) -> str | None:
    can = change["can"]
    question = (
        Phrase("Write this?", "반영할까요?") if can["approve"] else Phrase("What next?", "어떻게 할까요?")
    )
    answers = {
        "y": can["approve"] and Phrase("yes", "승인"),
        "n": can["reject"] and Phrase("reject", "거절"),
        "v": Phrase("view everything", "전체 보기"),
        "d": can_decide_quarantined(change) and Phrase("decide on the rows set aside", "보류된 항목 결정"),
        "c": can_choose_channels(change)
        and Phrase("leave channels out or take them in", "채널 제외 또는 포함"),
    }
    return _choose(screen, question, answers)


def about_the_rest(screen: Screen, change: Json) -> str | None:
    can = change["can"]
    answers = {
        "r": can.get("send_rest") and Phrase("resume", "재개"),
        "f": can.get("retry") and Phrase("retry the failed rows", "실패 항목 재시도"),
        "d": can["decide"] and Phrase("decide on the unknown rows", "결과 불명 항목 결정"),
        "u": can["undo"] and Phrase("undo", "되돌리기"),
    }
    return _choose(screen, Phrase("What next?", "어떻게 할까요?"), answers)


def can_decide_quarantined(change: Json) -> bool:
    return bool(change["can"]["revise"] and change["counts"]["quarantined"])


def can_choose_channels(change: Json) -> bool:
    choosable = (part["status"] in ("proposed", "skipped") for part in parts.several(change))
    return bool(change["can"]["revise"] and any(choosable))


def choose_channels(screen: Screen, remote: Remote, change: Json) -> Json:
    """Leaves out the channels that the user names, or takes in again those that were left out."""
    choosable = (part for part in parts.several(change) if part["status"] in ("proposed", "skipped"))
    known = {part["channel"].lower(): part for part in choosable}
    question = Phrase("Which channels? Their IDs,", "어느 채널인가요? 채널 ID,")
    while named := screen.ask(joined([question, _LATER])).replace(",", " ").split():
        if other := ", ".join(each for each in named if each not in known):
            screen.line(
                Phrase(f"This set changes nothing in: {other}", f"변경 대상이 아닌 채널입니다: {other}"),
                "yellow",
            )
            continue
        chosen = [known[each] for each in named]
        body = {
            "digest": change["digest"],
            "skip_channels": [part["channel"] for part in chosen if part["status"] == "proposed"],
            "include_channels": [part["channel"] for part in chosen if part["status"] == "skipped"],
        }
        return remote.call("POST", f"/v1/changes/{change['id']}/revise", json=body)
    return change


def is_unfinished(change: Json) -> bool:
    return any(change["can"].get(action) for action in ("send_rest", "retry", "decide"))


def decide_together(screen: Screen, remote: Remote, change: Json) -> Json:
    """Decides a proposal's quarantined rows, or a partial set's unknown ones: all, or those of one reason.

    Returns the change set as it then stands.
    """
    path, is_proposal = f"/v1/changes/{change['id']}", change["status"] == "proposed"
    status = "quarantined" if is_proposal else "unknown"
    reasons = remote.call("GET", f"{path}/reasons", params={"status": status})["items"]
    numbered = {str(number): each for number, each in enumerate(reasons[:_REASONS_SHOWN], 1)}
    for number, each in numbered.items():
        count, reason = each["count"], each["reason"]
        screen.line(Phrase(f"{number}. {reason} (rows: {count:,})", f"{number}. {reason} ({count:,}건)"))
    which = "a"
    if len(reasons) > 1:
        question = Phrase("Which rows? A number, a = all,", "어느 항목인가요? 번호, a = 전체,")
        while which and (which := screen.ask(joined([question, _LATER]))) not in ("a", *numbered):
            pass
    allowed = ["include"] if is_proposal else ["done", "resend"] if change["can"]["resume"] else ["done"]
    names = {_DECISIONS[name][0]: name for name in (*allowed, "skip")}
    answers = dict(_DECISIONS[name] for name in names.values())
    if not (answer := which and _choose(screen, Phrase("What about them?", "어떻게 처리할까요?"), answers)):
        return change
    choice = {"decision": names[answer], "reason": None if which == "a" else numbered[which]["id"]}
    if is_proposal:
        return remote.call("POST", f"{path}/revise", json={"digest": change["digest"], "quarantined": choice})
    return remote.call("POST", f"{path}/decide", json=choice | {"all": True})


def _choose(
    screen: Screen, question: Phrase, answers: Mapping[str, Phrase | Literal[False] | None]
) -> str | None:
    """Asks until the answer is one of those with a meaning. Enter, or having no terminal, gives None."""
    offered = {key: meaning for key, meaning in answers.items() if meaning}
    listed = joined([*(joined([key, "=", meaning]) for key, meaning in offered.items()), _LATER], ", ")
    while screen.can_ask and (answer := screen.ask(joined([question, listed]))):
        if (key := _WORDS.get(answer, answer)) in offered:
            return key
    return None
