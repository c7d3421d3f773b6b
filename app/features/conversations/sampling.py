"""Chooses the failed conversations that the model reads. Those that are alike are read once."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...core.text import compact_json, fold
from ..replies import shorten
from .reading import Answer, Conversation, Source

_EDGE_MESSAGES, _MESSAGE_LENGTH = 6, 300
_BYTES_A_TOKEN = 3
_TOKENS_A_LABEL = 40
_DIGITS = re.compile(r"\d+")


@dataclass
class Group:
    """Conversations with the same sources and words, but for the numbers that their customers gave."""

    answered_from: list[str]
    messages: list[str]
    conversations: list[Conversation]


def shuffled(conversations: Sequence[Conversation]) -> list[Conversation]:
    """Orders by a hash of the ID. So any first part is a random sample, and the same one the next time."""
    return sorted(conversations, key=lambda each: hashlib.sha256(each.id.encode()).digest())


def grouped(
    conversations: Sequence[Conversation], answers: Mapping[Source, Answer], tokens: int
) -> list[Group]:
    """Groups the first conversations, up to the one that would take the model past `tokens`. It blocks.

    Later ones are left out even if they would fit a group, or common wordings would count for too much.
    """
    groups: dict[object, Group] = {}
    for each in conversations:
        messages = each.messages or []
        if len(messages) > 2 * _EDGE_MESSAGES:
            messages = messages[:_EDGE_MESSAGES] + messages[-_EDGE_MESSAGES:]
        lines = [f"{message.role}: {shorten(message.text, _MESSAGE_LENGTH)}" for message in messages]
        words = (fold(_DIGITS.sub("#", line) if line.startswith("customer") else line) for line in lines)
        if (key := (each.sources, *words)) not in groups:
            labels = [
                f"{s.resource}: {answers[s].label if s in answers else s.id}" for s in each.sources[-5:]
            ]
            tokens -= len(compact_json([labels, lines]).encode()) // _BYTES_A_TOKEN + _TOKENS_A_LABEL
            if tokens < 0 and groups:
                break
            groups[key] = Group(labels, lines, [])
        groups[key].conversations.append(each)
    return list(groups.values())
