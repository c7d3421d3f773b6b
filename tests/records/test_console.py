"""The nearest names are a choice in the console."""

import pytest
from playwright.sync_api import expect

from tests.changes.job import table
from tests.console.conftest import chromium, visit  # noqa: F401
from tests.records.shop import Shop


@pytest.fixture
def server(crm_server):
    return crm_server


@pytest.mark.parametrize(
    ("locale", "question", "save"),
    [("en-US", "Did you mean", "Save and check again"), ("ko-KR", "이 중 하나인가요?", "저장하고 다시 검사")],
)
def test_a_misspelt_name_is_corrected_by_picking_one(visit, server, crm, locale, question, save):  # noqa: F811
    console = visit(locale=locale)
    page, shop = console.page, Shop(server, crm, console.api)
    for name in ("정산팀", "물류팀"):
        shop.add("teams", name=name)
    shop.preview(table(["Email", "Customer", "Team"], ["mina@example.com", "김민아", "정상팀"]))
    console.open(shop.chat)
    page.locator(".change .item-reason").click()
    choices = page.get_by_role("group", name=question).get_by_role("button")
    expect(choices).to_have_text(["정산팀", "물류팀"])
    choices.first.click()
    console.button(save).click()
    expect(page.locator(".change .item-reason")).to_have_count(0)
    shop.approve()
    assert shop.records("customers")[0]["team"]["name"] == "정산팀"
