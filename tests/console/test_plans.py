"""The plan's card, and the sources of an answer."""

import threading

from playwright.sync_api import expect

from tests.plans.playing import Cast, answers, file_of, part_of, plan, writes
from tests.support.model import fails


def test_a_plan_is_followed_live_resumed_and_its_sources_opened(console, model):
    def audit(request):
        channel = part_of(request)
        source = file_of(request, "diagnose_channel")
        claim = {"claim": f"<b>{channel}</b> was read.", "source": source, "quote": channel}
        return answers(writes={"audit": "Fine."}, claims=[claim], hold=gate if channel == "1002" else None)

    cast, gate = Cast(model), threading.Event()
    steps = {"scene": "audit-channel", "task": "Check the hand-offs", "each": ["1001", "1002"]}
    cast["triage"], cast["one channel's diagnosis"] = plan(steps, "audit-report"), audit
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
