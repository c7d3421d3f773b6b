"""The 50 sample channels: 1001 is healthy, 1002 has every fault, 1003 is empty, and the rest vary."""

import random
from collections.abc import Iterator
from pathlib import Path

from .faults import FAULTS, Setup, Words
from .spec import SCHEMAS, Spec, read_yaml
from .store import NO_CHANNEL, Record

_HEALTHY, _FAULTY, _EMPTY = 1001, 1002, 1003


def seed(spec: Spec) -> Iterator[tuple[str, str, Record]]:
    """Yields (channel, resource, record), the same on every run."""
    samples = read_yaml(Path(__file__).with_name("samples.yaml"))
    names = {language: iter(words["names"]) for language, words in samples.items()}
    for number in range(1001, 1051):
        language = language_of(number)
        yield NO_CHANNEL, "channels", {"id": str(number), "name": next(names[language])}
        for resource, records in _setup(number, language, samples[language]).items():
            for place, record in enumerate(records, 1):
                if resource in SCHEMAS:
                    id = f"{SCHEMAS[resource].lower()}_{number}{place:02}"
                    record = {"id": id, **spec.completed(resource, record)}
                yield str(number), resource, record


def language_of(channel: int) -> str:
    return "ko" if channel > _EMPTY and channel % 2 == 0 else "en"


def _setup(number: int, language: str, words: Words) -> Setup:
    chance = random.Random(number)
    varied = number > _EMPTY

    def some(records: list[Record], least: int) -> list[Record]:
        return [dict(record) for record in records[: chance.randint(least, len(records)) if varied else None]]

    bot = {"bot_name": words["bot_name"], "language": language, "greeting": words["greeting"]}
    setup: Setup = {
        "settings": [{"bot_enabled": True, **bot}],
        "billing": [{"plan": chance.choice(["starter", "growth", "enterprise"]), "card_last4": "4242"}],
        "teams": some([{"id": id, "name": name} for id, name in words["teams"].items()], 1),
    }
    if number == _EMPTY:
        return setup
    setup["rules"] = some([words["person"], *words["rules"]], 3)
    setup["knowledge"] = some(words["knowledge"], 4)
    setup["tasks"] = [_refund(words["refund"]), _advice(words["advice"]), _address(words["address"])]
    if number != _HEALTHY:
        for fault in FAULTS:
            if number == _FAULTY or chance.random() < 0.12:
                fault(setup, words)
    return setup


def _task(words: Words, memory: dict[str, str], *nodes: Record) -> Record:
    about = {"name": words["name"], "trigger": words["trigger"], "state": "published"}
    return {**about, "memory": memory, "start": nodes[0]["id"], "nodes": list(nodes)}


def _refund(words: Words) -> Record:
    recent = {"variable": "days", "op": "<=", "value": 7, "next": "ok"}
    return _task(
        words,
        {"order_id": "string", "days": "number"},
        {"id": "ask", "type": "remember", "prompt": words["ask"], "into": "order_id", "next": "look"},
        {
            "id": "look",
            "type": "api",
            "method": "GET",
            "url": "https://shop.example/orders/{order_id}",
            "save": {"days": "days_since_delivery"},
            "next": "recent",
            "on_error": "person",
        },
        {"id": "recent", "type": "branch", "cases": [recent], "default": "person"},
        {"id": "ok", "type": "message", "text": words["done"], "next": None},
        {"id": "person", "type": "handoff", "team": "support"},
    )


def _advice(words: Words) -> Record:
    step = {"instruction": words["instruction"], "until": words["until"]}
    return _task(words, {}, {"id": "advise", "type": "agent", **step, "next": None})


def _address(words: Words) -> Record:
    return _task(
        words,
        {"address": "string"},
        {"id": "ask", "type": "remember", "prompt": words["ask"], "into": "address", "next": "done"},
        {"id": "done", "type": "message", "text": words["done"], "next": None},
    )
