"""The built-in pack against the sandbox."""

import re
import subprocess
import sys

import pytest

from deskhand.core.calls import Call
from deskhand.core.errors import Blocked
from deskhand.features.diagnose import diagnose
from deskhand.files.reading import parse
from deskhand.packs.loading.review import review_pack
from tests.support.needs import ROOT
from tests.support.sandbox import CHANNEL_PACK, caller_in, gateway_to, sandbox

FIXABLE = {"bot-off", "unpublished-article", "duplicate-rule", "rule-team-missing", "unpublished-task"}
FOR_A_PERSON = {
    "all-knowledge-off",
    "knowledge-off",
    "unfinished-crawl",
    "undescribed-spreadsheet",
    "answers-and-hands-off",
    "unsound-task",
    "endless-agent-step",
}


@pytest.fixture
def box(tmp_path):
    with sandbox(tmp_path) as running:
        yield running


@pytest.fixture
async def gateway(box, tmp_path):
    async with gateway_to(box, tmp_path) as gateway:
        yield gateway


async def findings(gateway, channel, language="en"):
    diagnosis = await diagnose(gateway, caller_in(channel), "Shop", language)
    assert diagnosis.complete, diagnosis
    return diagnosis.findings


async def checks(gateway, channel):
    return {finding.check for finding in await findings(gateway, channel)}


async def apply_fixes(gateway, channel):
    for fix in filter(None, (finding.fix for finding in await findings(gateway, channel))):
        route = getattr(gateway.pack.resource(fix.resource), fix.action)
        call = Call(*gateway.pack.path_for(route, str(channel), fix.record_id), body=fix.values or None)
        assert (await gateway.write(caller_in(channel), call)).outcome == "done"


def test_the_pack_passes_its_own_review(box):
    assert review_pack(CHANNEL_PACK, box.env).faults == []


async def test_the_pack_forbids_billing_and_deleting_a_channel(gateway):
    for call in (Call("GET", "/channels/1001/billing"), Call("DELETE", "/channels/1001")):
        with pytest.raises(Blocked):
            gateway.check(caller_in(1001), call)


async def test_1001_is_healthy_and_all_of_it_is_active(gateway):
    diagnosis = await diagnose(gateway, caller_in(1001), "Shop")
    assert (diagnosis.findings, diagnosis.complete) == ([], True)
    assert all(each.active == each.total > 0 for each in diagnosis.resources)


async def test_1002_has_every_fault_in_both_languages(gateway):
    english, korean = [await diagnose(gateway, caller_in(1002), "Shop", each) for each in ("en", "ko")]
    assert {finding.check for finding in english.findings} == FIXABLE | FOR_A_PERSON | {"no-way-to-a-person"}
    assert [finding.id for finding in korean.findings] == [finding.id for finding in english.findings]
    for finding in korean.findings:
        texts = [finding.message, finding.advice, *([finding.fix.label] if finding.fix else [])]
        assert finding.evidence
        assert all(re.search("[가-힣]", text) for text in texts), finding
    active = {each.name: (each.active, each.total) for each in english.resources}
    assert active == {
        "settings": (0, 1),
        "rules": (9, 9),
        "knowledge": (0, 6),
        "tasks": (2, 3),
        "teams": (3, 3),
    }


async def test_fixes_clear_their_findings_and_cause_none(gateway):
    await apply_fixes(gateway, 1002)
    assert await checks(gateway, 1002) == FOR_A_PERSON
    assert await checks(gateway, 1003) == {"no-knowledge", "no-way-to-a-person"}
    await apply_fixes(gateway, 1003)
    assert await checks(gateway, 1003) == {"no-knowledge"}


async def test_the_other_channels_vary_and_korean_ones_can_be_healthy(gateway):
    found = {channel: frozenset(await checks(gateway, channel)) for channel in range(1004, 1051)}
    assert len(set(found.values())) > 15
    assert any(not found[channel] for channel in range(1004, 1051, 2))


async def test_only_a_true_copy_of_a_rule_may_be_deleted(gateway, box):
    box.create(1003, "rules", title="Refund", instruction="7 days")
    box.create(1003, "rules", title="Refund", instruction="7 days", condition="Opened")
    box.create(1003, "rules", title="Refund", instruction="7 days", state="paused")
    other = box.create(1003, "rules", title="Refund", instruction="14 days")
    copy = box.create(1003, "rules", title=" REFUND", instruction="7 days")
    conflict, duplicate = [each for each in await findings(gateway, 1003) if each.check == "duplicate-rule"]
    assert other["id"] in conflict.evidence
    assert conflict.fix is None
    assert (duplicate.fix.action, duplicate.fix.record_id) == ("delete", copy["id"])


async def test_a_dash_in_the_hand_off_column_is_no_way_to_a_person(gateway, box):
    for word in ("-", "없음", "N/A"):
        box.create(1003, "rules", title=word, instruction="x", handoff=word, team="support")
    assert await checks(gateway, 1003) == {"no-knowledge", "no-way-to-a-person"}


async def test_an_unsound_draft_is_not_offered_for_publishing(gateway, box):
    nodes = [{"id": "a", "type": "handoff", "team": "nobody"}, {"id": "b", "type": "branch", "cases": 7}]
    box.create(1003, "tasks", name="Broken", trigger="t", start="a", nodes=nodes)
    found = {finding.check: finding for finding in await findings(gateway, 1003)}
    assert {"unsound-task", "task-team-missing"} <= found.keys()
    assert found["unpublished-task"].fix is None


@pytest.mark.parametrize("name", ["rules.en.xlsx", "rules.ko.xlsx"])
async def test_an_example_workbook_maps_to_rules_that_add_no_finding(gateway, box, name):
    [sheet] = parse(name, (CHANNEL_PACK / "examples" / name).read_bytes()).sheets
    aliases = gateway.pack.resource("rules").columns
    fields = [next(field for field in aliases if column in aliases[field]) for column in sheet.columns]
    assert (sheet.header_row, len(sheet.rows)) == (3, 12)
    for row in sheet.rows:
        box.create(1003, "rules", **{f: cell.text or None for f, cell in zip(fields, row.cells, strict=True)})
    assert await checks(gateway, 1003) == {"no-knowledge"}


def test_the_example_workbooks_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "example-workbooks", tmp_path], check=True)
    for name in ("rules.en.xlsx", "rules.ko.xlsx"):
        made, kept = (parse(name, (at / name).read_bytes()) for at in (tmp_path, CHANNEL_PACK / "examples"))
        assert made.sheets == kept.sheets
