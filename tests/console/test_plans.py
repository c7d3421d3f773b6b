"""The plan's card, the sources of an answer, and extracted values."""

import json
import threading

from playwright.sync_api import expect

from tests.runtime.plans.playing import Cast, answers, file_of, part_of, plan, writes
from tests.support.model import calls, fails, says


def test_a_plan_is_followed_live_resumed_and_its_sources_opened(console, model):
    def audit(request):
        channel = part_of(request)
        source = file_of(request, "diagnose_channel")
        claim = {"claim": f"<b>{channel}</b> was read.", "source": source, "quote": channel}
        return answers(writes={"audit": "Fine."}, claims=[claim], hold=gate if channel == "1002" else None)

    cast, gate = Cast(model), threading.Event()
    steps = {"scene": "audit-channel", "task": "Check the hand-offs", "each": ["1001", "1002"]}
    cast["default"], cast["one channel's diagnosis"] = plan(steps, "audit-report"), audit
    cast["Write `report`"] = [fails(400), writes(report="1001 is healthy [C1]. 1002 is not [C2].")]
    with console.api.sending(chat := console.api.chat(), "Audit two channels"):
        console.open(chat)
        card = console.page.get_by_role("article", name="Plan")
        expect(card).to_contain_text("1/2")
    gate.set()
    expect(card.get_by_role("img", name="Failed")).to_be_visible()
    card.get_by_role("button", name="Resume").click()
    expect(card.last).to_contain_text("2 of 2 steps done")
    assert console.axe() == []

    console.page.get_by_role("button", name="<b>1002</b> was read.").click()
    expect(console.page.get_by_role("dialog").locator("[aria-current=location]")).to_contain_text("1002")
    assert console.axe() == []


def test_quarantined_values_are_corrected_and_accepted(console, model):
    chat = console.api.chat()
    file = console.api.upload(chat, "manual.md", "# Manual\nBy Kim and Lee.\nRefunds within 14 days.\n")["id"]
    found = [
        {"field": "days", "value": "14", "quote": "within 14 days", "confidence": 0.9},
        {"field": "author", "value": "<i>Kim</i>", "quote": "By Kim", "confidence": 0.4},
        {"field": "author", "value": "Le", "quote": "and Lee", "confidence": 0.5},
    ]
    extract = calls("extract_metadata", file_id=file, fields=["days", "author"])
    model.script(plan("extract"), extract, says(json.dumps({"items": found})), answers())
    console.api.say(chat, "Label this")
    console.open(chat)
    card = console.page.get_by_role("article", name="Found in manual.md")
    accept = card.get_by_role("button", name="Accept")
    expect(accept).to_have_count(2)
    assert console.axe() == []

    path = f"/v1/files/{file}/metadata"
    console.api.ok("PATCH", path, json={"metadata": {"author": ["Park"]}})
    card.get_by_role("textbox").last.fill("Lee ")
    accept.first.click()
    accept.last.click()
    expect(accept).to_have_count(0)
    expect(card).to_contain_text("<i>Kim</i>")
    assert console.api.ok("GET", path)["metadata"] == {
        "days": ["14"],
        "author": ["Park", "<i>Kim</i>", "Lee"],
    }

    console.page.reload()
    expect(card.get_by_role("cell", name="Lee", exact=True)).to_be_visible()
    expect(accept).to_have_count(0)

    card.get_by_role("button", name="line 3").click()
    expect(console.page.get_by_role("dialog").locator("[aria-current=location]")).to_contain_text("14 days")
