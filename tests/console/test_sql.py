"""The card of a query over sheets."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.model import calls, says

WIDE = re.compile(r"^[5-9]\d\d$")
SQL = 'SELECT "Inquiry type", count(*) AS n, sum(Amount) AS amount\nFROM export GROUP BY 1 ORDER BY n DESC'


def test_a_query_shows_its_sql_and_rows_and_downloads(console, model):
    chat = console.api.chat()
    rows = "".join(f"{'<b>Refund</b>' if n % 3 else f'Type {n}'},{n}\n" for n in range(180))
    console.api.upload(chat, "export.csv", f"Inquiry type,Amount\n{rows}")
    answer = {"status": "done", "note": "", "writes": {"figures": "Refunds are the most common."}}
    model.script(
        calls("query_tables", sql="SELECT kind FROM export"),
        calls("query_tables", sql=SQL),
        says(json.dumps(answer)),
    )
    assert console.api.say(chat, "/sql Which inquiry type is most common?").ending == "success"
    console.open(chat)

    card = console.page.get_by_role("article", name="Query result")
    expect(card).to_contain_text("First 50 of 61 rows · export.csv")
    expect(card.locator("pre")).to_have_text(SQL)
    expect(card.locator("tbody tr").first.locator("td")).to_have_text(["<b>Refund</b>", "120", "10800"])
    console.text("This query did not run").click()
    expect(console.page.locator(".sql .notice")).to_contain_text("no such column: kind")
    with console.page.expect_download() as download:
        card.get_by_role("link", name="Download all").click()
    assert download.value.suggested_filename == "query-result.xlsx"
    assert console.axe() == []


@pytest.mark.parametrize(
    ("locale", "result", "warning"),
    [("en-US", "Query result", "every record of rules"), ("ko-KR", "조회 결과", "전체에 적용되는 변경")],
)
def test_records_are_queried_and_changed_with_no_model(visit, locale, result, warning):
    console = visit(locale=locale)
    console.open(console.api.chat("1001", language=locale[:2]))
    console.send("/query SELECT state, count(*) AS n FROM api.rules GROUP BY 1")
    card = console.page.get_by_role("article", name=result)
    expect(card.locator("tbody td")).to_have_text(["live", "7"])
    expect(console.page.get_by_role("table")).to_have_count(1)
    console.idle()
    console.send("/change UPDATE api.rules SET state = 'paused'")
    expect(console.page.locator(".notice", has_text=warning)).to_be_visible()


def test_a_result_sorts_and_draws_a_chart(console):
    chat = console.api.chat()
    console.api.upload(chat, "sales.csv", "shop,day,sold\nb,2026-03-02,9\na,2026-03-01,10\nc,2026-03-09,\n")
    for columns in ("shop, sold", "day, sold", "shop, day, sold"):
        assert console.api.say(chat, f"/query SELECT {columns} FROM sales").ending == "success"
    console.open(chat)

    bars, line, plain = (console.page.get_by_role("article", name="Query result").nth(n) for n in range(3))
    expect(bars.get_by_role("img", name="Bar chart of sold, with 3 labels")).to_have_attribute("width", WIDE)
    expect(line.get_by_role("img", name="from 2026-03-01 to 2026-03-09")).to_have_attribute("width", WIDE)
    expect(plain.locator("canvas")).to_have_count(0)
    for order in ("bac", "abc"):
        bars.get_by_role("button", name="sold").press("Enter")
        expect(bars.locator("td:first-child")).to_have_text(list(order))
    expect(bars.get_by_role("columnheader", name="sold")).to_have_attribute("aria-sort", "descending")
    assert console.axe() == []
