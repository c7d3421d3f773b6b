"""The diagnosis engine, with small packs of its own over a real sandbox."""

import pytest
import yaml
from pydantic import ValidationError

from deskhand.core.errors import Forbidden
from deskhand.features.diagnose import diagnose, render
from deskhand.packs.checks import Check
from deskhand.upstream.auth.tokens import ReconnectNeeded
from tests.support.sandbox import CHANNEL_PACK, caller_in, gateway_to, sandbox

EVERY_RULE = {"id": "each", "find": "rules", "severity": "info", "message": "{title}"}


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("sandbox")) as running:
        yield running


@pytest.fixture
def run(box, tmp_path):
    async def run(*checks, python="", change=lambda config: None, caller=None, language="en"):
        config = yaml.safe_load((CHANNEL_PACK / "pack.yaml").read_bytes())
        del config["openapi"]
        change(config)
        (tmp_path / "pack.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        (tmp_path / "checks.yaml").write_text(yaml.safe_dump(list(checks)))
        imports = "from deskhand.packs.hooks import Hooks\nfrom deskhand.packs.checks import Finding\n"
        (tmp_path / "pack.py").write_text(f"{imports}hooks = Hooks()\n{python}")
        async with gateway_to(box, tmp_path, tmp_path) as gateway:
            return await diagnose(gateway, caller or caller_in(1001), "Shop", language)

    return run


def check(find, **more):
    return {"find": find, "severity": "warning", "message": "Found", **more}


async def test_matches_are_findings_and_the_worst_come_first(run):
    diagnosis = await run(
        check("teams[].id", severity="info", message="Team {value}"),
        check("settings.bot_enabled", severity="critical", message={"en": "On", "ko": "켜짐"}),
        check("rules[0]", message={"en": "First: {title}{absent}"}),
        check("rules[?title == 'none']"),
        check("length(rules) == `0`"),
        language="ko",
    )
    messages = [finding.message for finding in diagnosis.findings]
    assert messages == ["켜짐", "First: Talk to a person", "Team support", "Team billing", "Team logistics"]
    assert diagnosis.complete


async def test_a_resource_that_cannot_be_read_is_unread_and_not_empty(run):
    def misplace(config):
        config["allow"]["read"].append("GET /channels/{channel_id}/gone")
        config["resources"]["knowledge"]["list"] = "GET /channels/{channel_id}/gone"

    diagnosis = await run(check("!knowledge", id="empty"), change=misplace)
    assert [each.resource for each in diagnosis.unread] == ["knowledge"]
    assert "404" in diagnosis.unread[0].reason
    assert [each.check for each in diagnosis.skipped] == ["empty"]
    assert [each.name for each in diagnosis.resources] == ["settings", "rules", "tasks", "teams"]
    assert diagnosis.findings == []
    assert "incomplete" in render(diagnosis)
    assert "No problems" not in render(diagnosis)


async def test_a_cut_off_list_shows_wrong_records_but_never_missing_ones(run):
    absent = check("!(rules[?title == 'Receipts'])", id="absent")
    diagnosis = await run(EVERY_RULE, absent, change=lambda c: c["paging"].update(size=3, max_pages=1))
    assert [finding.check for finding in diagnosis.findings] == ["each"] * 3
    assert [each.check for each in diagnosis.skipped] == ["absent"]
    assert "rules: 3 of 3 active (the list was cut off" in render(diagnosis)


async def test_a_check_that_raises_is_reported_and_the_others_run(run):
    python = "@hooks.check(needs=['rules'])\ndef divides_badly(resources):\n    yield 1 / 0\n"
    diagnosis = await run(check("length(settings.bot_enabled)", id="mistyped"), EVERY_RULE, python=python)
    assert [each.check for each in diagnosis.skipped] == ["mistyped", "divides-badly"]
    assert "ZeroDivisionError" in diagnosis.skipped[1].reason
    assert len(diagnosis.findings) == 7


async def test_validators_run_over_existing_records(run):
    python = (
        "@hooks.validator('teams', needs=['settings'])\n"
        "def named(team, resources):\n"
        "    return [resources['settings']['language']] if team['id'] == 'billing' else []\n"
    )
    [finding] = (await run(python=python)).findings
    assert (finding.severity, finding.evidence) == ("critical", "teams/billing: en")
    assert finding.message.startswith("Billing: ")


async def test_a_fix_names_its_record_and_one_that_cannot_apply_is_left_out(run):
    diagnosis = await run(
        check("rules[0]", fix={"action": "update", "values": {"title": "{title}!", "team": None}}),
        check("teams[0]", fix={"action": "delete"}),
        check("teams[1]", fix={"action": "delete", "resource": "rules"}),
        check("length(rules) > `0`", fix={"action": "delete"}),
    )
    fix, *others = (finding.fix for finding in diagnosis.findings)
    assert (fix.resource, fix.record_id) == ("rules", "rule_100101")
    assert fix.values == {"title": "Talk to a person!", "team": None}
    assert others == [None] * 3


async def test_an_id_survives_other_changes_and_another_language(run, box):
    before = (await run(EVERY_RULE, caller=caller_in(1010))).findings
    box.http.delete(f"/channels/1010/rules/{box.records(1010, 'rules')[0]['id']}").raise_for_status()
    after = (await run(EVERY_RULE, caller=caller_in(1010), language="ko")).findings
    assert [finding.id for finding in after] == [finding.id for finding in before[1:]]
    assert len({finding.id for finding in before}) == len(before)


async def test_a_channel_outside_the_grants_is_refused(run):
    with pytest.raises(Forbidden):
        await run(caller=caller_in(1001, grants={"1002"}))


async def test_a_user_who_must_sign_in_is_told_so(run):
    def per_user(config):
        oauth = config["auth"]["oauth2"]
        oauth.update(grant="authorization_code", authorize_url=oauth["token_url"])

    with pytest.raises(ReconnectNeeded):
        await run(change=per_user)


def test_braces_in_a_record_are_not_placeholders():
    rules = [{"title": "{secret} {0.__class__}", "secret": "x"}]
    [finding] = Check(**EVERY_RULE).run({"rules": rules})
    assert finding.message == "{secret} {0.__class__}"


def test_needs_are_the_resources_that_the_expression_reads():
    found = Check(**check("tasks[?teams].rules && length(knowledge[0:2]) && @.settings.bot_enabled"))
    assert found.needed({"rules", "tasks", "teams", "knowledge", "settings"}) == [
        "tasks",
        "knowledge",
        "settings",
    ]


@pytest.mark.parametrize("entry", [check("rules[?"), check("rules", fix={"action": "update"})])
def test_a_wrong_check_is_refused(entry):
    with pytest.raises(ValidationError):
        Check(**entry)
