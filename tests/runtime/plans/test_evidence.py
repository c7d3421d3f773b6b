"""The research playbook, and extraction."""

import json
import re

import pytest

from tests.runtime.plans.playing import answers, plan, statuses, told, writes
from tests.support.model import calls, last_output, says

STEPS = ("question", "plan", "plan-review", "gather", "judge", "write", "review")
ASK, PLAN, VET, GATHER = "Write `question`", "Write `approach`", "to the letter", "Work through"
JUDGE, WRITE, REVIEW = "against the input", "Write `cited-answer`", "Send the draft back"
MANUAL = "# Manual\n\nWritten by the returns desk.\nRefunds are given within 14 days of delivery.\n"


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture
def research(cast):
    cast["default"] = [plan(*(f"research-{step}" for step in STEPS)), says("Which one?")]
    cast[ASK], cast[PLAN] = writes(question="What is the refund period?"), writes(approach="1. Search.")
    cast[VET], cast[JUDGE], cast[REVIEW] = writes(cautions="None"), writes(gaps="None"), answers()
    return cast


def found(claim, quote):
    def turn(request):
        source = re.search(r"file_id (file_\w+)", last_output(request))[1]
        return answers(
            writes={"findings": "Tried."}, claims=[{"claim": claim, "source": source, "quote": quote}]
        )

    return turn


def test_research_goes_back_for_evidence_and_cites_a_line_and_a_row(user, research):
    chat = user.chat()
    user.upload(chat, "manual.md", MANUAL)
    user.upload(chat, "tickets.csv", "Kind,Day\nRefund,1\nRefund,2\nLogin,3\n")
    research[GATHER] = [
        calls("search_knowledge", queries=["refund period"], kind="text"),
        found("Fourteen days.", "within 14 days"),
        calls("query_tables", sql="SELECT Kind, count(*) AS n FROM tickets GROUP BY 1 ORDER BY n DESC"),
        found("Two refund tickets.", "Refund | 2"),
    ]
    research[JUDGE] = [answers("redo", "Count the tickets too."), writes(gaps="None")]
    final = "## Refunds\n\nThe facts:\n- 14 days [C1]\n\n| Kind | N |\n|---|---|\n| Refund | 2 [C2] |"
    drafts = ["14 days [C1].\n\nCustomers love it.", "14 days [C1].", final]
    research[WRITE] = [writes(**{"cited-answer": draft}) for draft in drafts]
    research[REVIEW] = [answers("redo", "The count is missing."), answers()]
    events = user.say(chat, "What do we say about refunds, and how often are we asked?")
    assert (events.text, statuses(events), research.count("default")) == (final, ["done"] * 7, 1)
    assert "Count the tickets too." in told(research.requests[GATHER][2])
    assert 'nor [UNKNOWN]: "Customers love it."' in told(research.requests[WRITE][1])
    assert "Written by the returns desk" not in told(research.requests[WRITE][0])
    manual, count = events.activities("claims")[0]["claims"]
    assert (manual["file_name"], manual["line"], count["row"]) == ("manual.md", 4, 2)


@pytest.mark.parametrize(
    ("sql", "quote", "kept"),
    [
        ("""'Say "hi"', NULL, 1.5""", r'["Say \"hi\"",null,1.5]', 'Say "hi" |  | 1.5'),
        ("count(*) FROM api.settings", "[1]", "1"),
        ("7 AS days", '["days"]\n[7]', "days | 7"),
        ("'Long', printf('%.400c', 'x'), 2", f'["Long","{"x" * 300}…",2]', f"Long | {'x' * 300}"),
    ],
    ids=["escapes", "count", "header", "shortened"],
)
def test_a_row_can_be_quoted_as_the_query_gave_it(user, research, sql, quote, kept):
    def quotes(text):
        return lambda request: found("A row.", text)({"messages": research.requests[GATHER][1]["messages"]})

    research[GATHER] = [calls("query_tables", sql=f"SELECT {sql}"), quotes("[5]"), quotes(quote)]
    research[WRITE] = writes(**{"cited-answer": "So it is [C1]."})
    events = user.say(user.chat("1001"), "What do the records say?")
    first, _, corrected = research.requests[GATHER]
    assert "api.knowledge(id, title" in first["messages"][0]["content"]
    assert quote in told(corrected) and 'as ["a",1] or as a | 1' in told(corrected)
    assert [each["quote"] for each in events.activities("claims")[0]["claims"]] == [kept]


def test_research_asks_when_unclear_and_says_when_it_has_no_evidence(user, research):
    research[ASK] = [answers("blocked", blockers=["Which product?"]), writes(question="Warranty of bags?")]
    events = user.say(chat := user.chat(), "How long is it?")
    assert (events.text, research.count(PLAN)) == ("Which one?", 0)
    research["default"] = calls("submit_plan", resume=True)
    nothing = answers(
        writes={"findings": "Nothing."}, claims=[{"claim": "No warranty.", "source": "UNKNOWN"}]
    )
    research[GATHER] = [calls("search_knowledge", queries=["warranty"]), nothing]
    research[WRITE] = writes(**{"cited-answer": "It is ten years [C1]."})
    assert user.say(chat, "The warranty of bags").text.startswith("**No evidence was found")
    assert "The warranty of bags" in told(research.requests[ASK][-1])


def items(*found):
    return says(json.dumps({"items": found}))


def test_extracted_metadata_filters_searches_once_it_is_sure_or_accepted(user, model):
    chat = user.chat()
    file = user.upload(chat, "manual.md", MANUAL)["id"]
    days = {"field": "days", "value": "14", "quote": "within 14 days", "confidence": 0.9}
    author = {"field": "author", "value": "Returns", "quote": "the returns desk", "confidence": 0.4}
    model.script(
        plan("extract"),
        calls("extract_metadata", file_id=file, fields=["days", "author", "year"]),
        items(days | {"quote": "within 30 days"}),
        items(days | {"confidence": float("nan")}),
        items(days, author),
        answers(),
    )
    events = user.say(chat, "Label this")
    assert "items[0].quote is not in the text" in told(model.requests[3])
    values = events.activities("extraction")[0]["values"]
    assert [(each["line"], each["status"]) for each in values] == [(4, "done"), (3, "quarantined")]
    assert "Not found: year" in events.results[-1]

    def hits(**metadata):
        query = {"q": "refunds", "metadata": json.dumps(metadata)}
        return len(user.ok("GET", f"/v1/chats/{chat}/search", params=query)["items"])

    assert (hits(days="14"), hits(days="30"), hits(author="Returns")) == (1, 0, 0)
    user.ok("PATCH", f"/v1/files/{file}/metadata", json={"metadata": {"author": ["Returns"]}})
    assert hits(author="Returns", days="14") == 1


def test_extracted_records_join_a_change_set_and_unsure_ones_are_quarantined(user, model, box):
    def extract(request):
        if "You extract from" not in request["messages"][0]["content"]:
            return answers(note="Proposed.")
        if "Part 3." in told(request):
            return says("I cannot.")
        if "Part 4." in told(request):
            return says("")
        return items(
            *(
                {
                    "values": {"title": f"Part {n}", "body": "Text"},
                    "quote": f"Part {n}.",
                    "confidence": 1 / int(n),
                }
                for n in re.findall(r"Part (\d)\.", told(request))
            )
        )

    chat = user.chat("1003")
    file = user.upload(chat, "faq.md", "\n".join(f"Part {n}. {'word ' * 900}" for n in (1, 2, 3, 4)))["id"]
    model.script(plan("extract"), calls("extract_records", file_id=file, resource="knowledge"))
    model.fallback = extract
    assert user.say(chat, "Make knowledge of this").text == "Proposed."
    change = user.newest_change(chat)
    assert {"Lines 3-3 could not be read.", "Lines 4-4 could not be read."} <= set(change["warnings"])
    sure, unsure = user.ok("GET", f"/v1/changes/{change['id']}/items")["items"]
    assert (sure["status"], unsure["status"], unsure["confidence"]) == ("pending", "quarantined", 0.5)
    assert unsure["source"] == [{"sheet": "faq.md", "row": 2}]
    user.ok("POST", f"/v1/changes/{change['id']}/revise", json={"digest": change["digest"], "include": [1]})
    assert user.approve(chat)["counts"]["done"] == 2
    assert {"Part 1", "Part 2"} <= {each["title"] for each in box.records("1003", "knowledge")}
