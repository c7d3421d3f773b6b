"""Ways to spoil a healthy sample channel. Each is something that a diagnosis should find."""

from typing import Any

from .store import Record

Setup = dict[str, list[Record]]
Words = dict[str, Any]


def _source(setup: Setup, kind: str) -> Record:
    return next(source for source in setup["knowledge"] if source.get("kind", "article") == kind)


def bot_off(setup: Setup, words: Words) -> None:
    setup["settings"][0]["bot_enabled"] = False


def knowledge_off(setup: Setup, words: Words) -> None:
    for source in setup["knowledge"]:
        source["enabled"] = False


def unpublished_article(setup: Setup, words: Words) -> None:
    _source(setup, "article")["state"] = "draft"


def unfinished_crawl(setup: Setup, words: Words) -> None:
    _source(setup, "site")["crawl"] = "failed"


def undescribed_spreadsheet(setup: Setup, words: Words) -> None:
    _source(setup, "spreadsheet")["description"] = None


def duplicate_rule(setup: Setup, words: Words) -> None:
    setup["rules"].append(dict(setup["rules"][1]))


def answer_and_handoff(setup: Setup, words: Words) -> None:
    setup["rules"].append({**words["mixed"], "handoff": words["person"]["handoff"], "team": "support"})


def disbanded_team(setup: Setup, words: Words) -> None:
    for rule in setup["rules"]:
        if rule.get("team"):
            rule["team"] = "customer-care"


def unpublished_task(setup: Setup, words: Words) -> None:
    setup["tasks"][0]["state"] = "draft"


def endless_agent(setup: Setup, words: Words) -> None:
    del setup["tasks"][1]["nodes"][0]["until"]


def unsound_task(setup: Setup, words: Words) -> None:
    setup["tasks"][2]["nodes"][0]["next"] = "confirm"


FAULTS = (
    bot_off,
    knowledge_off,
    unpublished_article,
    unfinished_crawl,
    undescribed_spreadsheet,
    duplicate_rule,
    answer_and_handoff,
    disbanded_team,
    unpublished_task,
    endless_agent,
    unsound_task,
)
