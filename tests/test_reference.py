"""Checks that the reference pages name exactly the settings, commands and pack keys that the code has.

A new name needs one row, with the name in backticks in its first cell, on its page in `docs/reference/`.
"""

import argparse
import re
from collections import defaultdict
from dataclasses import fields
from typing import get_args

import pytest
from pydantic import BaseModel

from deskhand.cli.arguments import parser
from deskhand.core.config import Limits
from deskhand.packs.cases import Case
from deskhand.packs.checks import Check
from deskhand.packs.config import PackConfig
from deskhand.packs.scenes import SceneFront
from deskhand.packs.section import Section
from deskhand.routes.auth.claims import OidcConfig
from deskhand.settings.models import read_judge, read_models, read_search
from tests.support.needs import ROOT


@pytest.fixture(scope="module")
def size():
    return "one-process"


def page(name):
    return (ROOT / "docs" / "reference" / f"{name}.md").read_text(encoding="utf-8")


def rows(text):
    """Yields each table row as the names in its first cell, and its other cells."""
    for line in re.findall(r"^\|(.*)\|$", text, re.MULTILINE):
        first, *rest = (cell.strip() for cell in re.split(r"(?<!\\)\|", line))
        yield re.findall(r"`([^`]+)`", first), rest


def names(text):
    return {name for found, _ in rows(text) for name in found}


class Watched(dict):
    """An environment that notes each name that it is asked for."""

    def __init__(self, values):
        super().__init__(values)
        self.asked = set()

    def __contains__(self, name):
        self.asked.add(name)
        return super().__contains__(name)

    def get(self, name, default=None):
        self.asked.add(name)
        return super().get(name, default)


def model_settings():
    """The names of the models' settings, which the code puts together from parts."""
    env = Watched({"OPENAI_API_KEY": "key"})
    for role in ("FALLBACK", "JUDGE", "EMBEDDING", "RERANK"):
        env |= {f"DESKHAND_{role}_MODEL": "name", f"DESKHAND_{role}_BASE_URL": "http://127.0.0.1:9"}
    for read in (read_models, read_judge, read_search):
        read(env)
    # One function reads every model, so it also asks for options that these roles have no use for.
    idle = r"DESKHAND_((EMBEDDING|RERANK)_MODEL_.*|JUDGE_MODEL_IMAGES)"
    return {name for name in env.asked if not re.fullmatch(idle, name)}


def test_the_settings_are_those_that_the_code_reads():
    sources = [*ROOT.glob("app/**/*.py"), *ROOT.glob("app/packs/builtin/*/pack.yaml")]
    text = "".join(source.read_text(encoding="utf-8") for source in sources)
    read = set(re.findall(r'["{](DESKHAND_[A-Z0-9_]*[A-Z0-9])["}]', text))
    read -= {"DESKHAND_EMBEDDING", "DESKHAND_RERANK"}
    read |= {f"DESKHAND_{each.name.upper()}" for each in fields(Limits)}
    read |= {f"DESKHAND_OIDC_{each.name.upper()}" for each in fields(OidcConfig)}
    assert names(page("settings")) == read | model_settings()


def test_the_limits_have_the_defaults_that_are_given():
    given = {name: cells[0].replace(",", "") for found, cells in rows(page("settings")) for name in found}
    defaults = {f"DESKHAND_{each.name.upper()}": str(each.default) for each in fields(Limits)}
    assert {name: given.get(name) for name in defaults} == defaults


def test_the_chat_commands_are_those_that_the_server_offers(user):
    offered = {command["name"].lstrip("/") for command in user.ok("GET", "/v1/me")["commands"]}
    assert {name[1:].split()[0] for name in names(page("commands")) if name[0] == "/"} == offered


def flags_by_command(command):
    groups = [each for each in command._actions if isinstance(each, argparse._SubParsersAction)]
    if not groups:
        flags = {flag for action in command._actions for flag in action.option_strings}
        return {command.prog: flags - {"-h", "--help"}}
    below = (flags_by_command(each) for each in groups[0].choices.values())
    return {name: flags for each in below for name, flags in each.items()}


def test_the_terminal_commands_have_the_flags_that_are_given():
    given = defaultdict(set)
    for found, cells in rows(page("commands")):
        for name in found:
            if command := re.match(r"deskhand( [a-z-]+)+", name):
                given[command[0]] |= set(re.findall(r"`(--?[a-z-]+)", " ".join(cells)))
    assert dict(given) == flags_by_command(parser())


def sections_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation] if issubclass(annotation, Section) else []
    return [model for each in get_args(annotation) for model in sections_in(each)]


def keys(model, tabled, prefix=""):
    """Yields a model's keys. A section that has no table of its own is spelled out with dots."""
    for name, field in model.model_fields.items():
        key = prefix + (field.alias or name)
        inner = [each for each in sections_in(field.annotation) if each.__name__ not in tabled]
        yield from (dotted for each in inner for dotted in keys(each, tabled, f"{key}.")) if inner else [key]


def test_the_pack_keys_are_those_that_a_pack_may_have():
    tables = re.findall(r"<!-- keys: ([\w ]+) -->\n((?:\|.*\n)+)", page("pack"))
    tabled = {name for listed, _ in tables for name in listed.split()}
    roots = [PackConfig, Check, SceneFront, Case]
    assert {root.__name__ for root in roots} <= tabled
    models = {}
    while roots:
        model = roots.pop()
        models[model.__name__] = model
        roots += [each for field in model.model_fields.values() for each in sections_in(field.annotation)]
    for listed, table in tables:
        assert names(table) == {key for name in listed.split() for key in keys(models[name], tabled)}
