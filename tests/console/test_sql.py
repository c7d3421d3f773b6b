"""The card of a query over sheets."""

import json

from playwright.sync_api import expect

from tests.support.model import calls, says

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
