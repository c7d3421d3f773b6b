"""The sample conversations. None is stored: each is made from its number when it is asked for.

A channel's conversations are evenly spaced from a fixed first day until now. So a number always gives the
same conversation, there is always a last week, and a data file of any age has them.
"""

import math
import random
import re
import time
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from .seed import language_of, seed
from .spec import Spec, read_yaml
from .store import Record

_PER_DAY = {"1001": 60, "1002": 24, "1004": 60, "1045": 720, "1046": 720}
_FIRST_DAY = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
_DAY = 86_400
_ID_PREFIXES = {"rule": "rule", "article": "knowledge", "task": "task"}
_UTC_OFFSETS = {"en": 0, "ko": 9}
_SEED = 62


class Conversations:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def get(self, channel: str, number: int) -> Record | None:
        return self._make(channel, number) if 1 <= number <= _count_before(channel, time.time()) else None

    def page(
        self, channel: str, since: float, until: float, below: int, limit: int, outcome: str | None
    ) -> tuple[list[Record], int | None]:
        """Returns conversations from the newest down, and the number that the next page is below."""
        newest = _count_before(channel, min(until, time.time()))
        found: list[Record] = []
        for number in range(min(newest, below - 1) if below else newest, _count_before(channel, since), -1):
            if len(found) == limit:
                return found, number + 1
            if outcome in (None, (conversation := self._make(channel, number))["outcome"]):
                found.append(conversation)
        return found, None

    @cached_property
    def _samples(self) -> dict[str, Any]:
        return read_yaml(Path(__file__).with_name("scripts.yaml"))

    @cached_property
    def _scripts(self) -> dict[str, list[Record]]:
        """The scripts of each channel: those whose records the channel was seeded with."""
        seeded = {record.get("id") for _, _, record in seed(self._spec)}
        return {
            channel: [
                script
                for script in self._samples["scripts"]
                if all(source["id"] in seeded for source in _sources(channel, script))
            ]
            for channel in _PER_DAY
        }

    def _make(self, channel: str, number: int) -> Record:
        chance, language = random.Random(f"{_SEED}/{channel}/{number}"), language_of(int(channel))
        started = datetime.fromtimestamp(_FIRST_DAY + (number - 1) * _DAY // _PER_DAY[channel], UTC)
        is_night = not 9 <= (started.hour + _UTC_OFFSETS[language]) % 24 < 18
        scripts = [each for each in self._scripts[channel] if is_night or not each.get("at_night")]
        [script] = chance.choices(scripts, [each["weight"] for each in scripts])
        details = self._samples["details"][language]

        def filled(found: re.Match[str]) -> str:
            return re.sub("#", lambda _: str(chance.randrange(10)), chance.choice(details[found[1]]))

        messages = [
            {"role": role, "text": re.sub(r"\{(\w+)\}", filled, chance.choice(texts))}
            for role, *texts in script[language]
        ]
        outcome = "handed_off" if messages[-1]["role"] == "staff" else "resolved"
        if chance.random() < script.get("leaves", 0):
            outcome, messages = "abandoned", messages[:-1]
        rating = chance.randint(4, 5) if outcome == "resolved" else chance.randint(1, 3)
        return {
            "id": number,
            "started_at": f"{started:%Y-%m-%dT%H:%M:%SZ}",
            "outcome": outcome,
            "rating": rating if outcome != "abandoned" and chance.random() < 0.4 else None,
            "answered_by": _sources(channel, script),
            "messages": messages,
        }


def _count_before(channel: str, moment: float) -> int:
    return max(0, math.ceil((moment - _FIRST_DAY) * _PER_DAY.get(channel, 0) / _DAY))


def _sources(channel: str, script: Record) -> list[Record]:
    return [
        {"type": kind, "id": f"{_ID_PREFIXES[kind]}_{channel}{place:02}"}
        | dict(zip(("failed_step", "error"), failure, strict=False))
        for kind, place, *failure in script.get("sources", ())
    ]
