"""The summary of a big change set: its groups, leaving one out, and searching the items."""

import random
import unicodedata

import pytest

from deskhand.changes.summary.edits import find_edit
from tests.changes.job import counts, refusal, table


@pytest.mark.parametrize(
    ("before", "after", "old", "new"),
    [
        ("Call 1588-1234 today", "Call 1588-9999 today", "1588-1234", "1588-9999"),
        ("1588-1234로 전화. 또는 1588-1234", "1600-0000로 전화. 또는 1600-0000", "1588-1234", "1600-0000"),
        ("within 17 days", "within 114 days", "17", "114"),
        ("11", "22", "11", "22"),
        ("Acme sells. Ask Acme now.", "Acme Inc sells. Ask Acme Inc now.", "", "Inc "),
        ("a (old) b (old) c", "a b c", "(old) ", ""),
        ("Refunds", "Shoes: Refunds", "", "Shoes: "),
        (True, False, "true", "false"),
        (None, "x", "", "x"),
    ],
)
def test_an_edit_is_whole_words_however_often_it_is_made(before, after, old, new):
    edit = find_edit(before, after)
    assert (edit.old, edit.new) == (old, new)


def test_an_edit_accounts_for_all_that_differs():
    chance, words = random.Random(17), ["a", "ab", "7", "1-7", " ", " ", "봄", "맞이", "."]
    for _ in range(3000):
        before, old, new = ("".join(chance.choices(words, k=chance.randint(1, most))) for most in (12, 2, 2))
        after = before.replace(old, new)
        edit = find_edit(before, after)
        assert edit.old in before
        assert edit.new in after
        grown, step = len(after) - len(before), len(edit.new) - len(edit.old)
        assert grown % step == 0 if step else grown == 0, (before, after)


def summary(job, change, **options):
    return job.user.ok("GET", f"/v1/changes/{change['id']}/summary", **options)["groups"]


def texts(job, change, **options):
    return [group["text"] for group in summary(job, change, **options)]


def labels(job, change, **filters):
    return [item["label"] for item in job.items(change, **filters)]


def test_one_replacement_is_one_group_in_any_field_and_everyone_is_told_the_same(job):
    for n in range(8):
        job.add(
            title=f"규칙 {n}",
            instruction=f"{n}번은 1588-1234{'로' * (n % 2)} 문의" + " (1588-1234)" * (n % 3),
        )
    job.add("notes", name="1588-1234", text="Call 1588-1234.")
    events = job.say('/replace "1588-1234" "1600-0000"')
    assert texts(job, job.newest()) == ["1588-1234 → 1600-0000, 9 records"]
    assert texts(job, job.newest(), headers={"Accept-Language": "ko"}) == ["1588-1234 → 1600-0000, 9건"]
    assert "- 1588-1234 → 1600-0000, 9 records" in events.text.replace("\\", "")

    [told] = job.use(("propose_changes", {"sql": "UPDATE api.rules SET live = false"}))
    assert "→ false, 8 rules" in str(told)


def test_a_korean_word_is_one_group_whatever_its_ending(job):
    for n, ending in enumerate(["는", "를", "", "에서"]):
        job.add(title=f"규칙 {n}", instruction=f"안내: 고객센터{ending} 확인")
    job.say('/replace "고객센터" "고객지원"')
    assert texts(job, job.newest()) == ["instruction: 고객센터 → 고객지원, 4 rules"]


def test_a_group_is_opened_left_out_and_taken_in_again(stored_job):
    job = stored_job
    for n in range(7):
        job.add(title=f"Rule {n}", instruction=f"Text {n}" if n > 3 else "Within 7 days", live=True)
    rows = [[f"Rule {n}", f"Other words {n * 11}" if n > 3 else "Within 14 days"] for n in range(7)]
    change = job.preview(table(["title", "instruction"], *rows, ["New", "Hello"], ["Broken", ""]))
    days, various, _ = summary(job, change)
    assert texts(job, change) == [
        "instruction: 7 → 14, 4 rules",
        "instruction: differs by record, 3 rules",
        "create, 1 record",
    ]
    assert labels(job, change, group=various["id"]) == ["Rule 4", "Rule 5", "Rule 6"]
    assert labels(job, change, group=various["id"], q="55") == ["Rule 5"]

    change = job.revise(change, skip_groups=[days["id"], various["id"]], include=[0])
    assert counts(change) == {"pending": 2, "skipped": 6, "quarantined": 1}
    assert [(each["count"], each["left_out"]) for each in summary(job, change)] == [(1, 3), (0, 3), (1, 0)]
    assert labels(job, change, group=days["id"], status="pending") == ["Rule 0"]
    unknown = job.post(change, "revise", digest=change["digest"], skip_groups=["gone"])
    assert refusal(unknown) == (409, "no_such_group")

    job.approve(job.revise(change, include_groups=[various["id"]]))
    written = [rule["instruction"] for rule in job.records()]
    assert written == ["Within 14 days", *["Within 7 days"] * 3, *(row[1] for row in rows[4:]), "Hello"]


def test_the_summary_stays_short_and_counts_every_write_once(job):
    for n in range(80):
        job.add(title=f"Rule {n}", instruction=f"{'long ' * 100}v{n // 2}")
    job.say("/change UPDATE api.rules SET instruction = instruction || instruction")
    change = job.newest()
    groups = summary(job, change)
    assert len(groups) <= 12
    assert max(len(each["text"]) for each in groups) < 200
    members = [item["index"] for each in groups for item in job.items(change, group=each["id"])]
    assert sorted(members) == list(range(80))


def test_a_search_pages_folds_case_and_finds_no_hidden_field(stored_job):
    job = stored_job
    for n in range(9):
        text = unicodedata.normalize("NFD", "봄맞이 SALE") if n % 2 else "100% plain"
        job.add("notes", name=f"Note {n}", text=text, secret="swordfish")
    job.say("/change DELETE FROM api.notes")
    change = job.newest()
    path, query = f"/v1/changes/{change['id']}/items", {"q": "sale 봄맞이", "limit": 3}
    first = job.user.ok("GET", path, params=query)
    assert (first["total"], [item["label"] for item in first["items"]]) == (4, ["Note 1", "Note 3", "Note 5"])
    assert (
        labels(job, change, **query, after=first["next"])
        == labels(job, change, **query, offset=3)
        == ["Note 7"]
    )
    assert len(labels(job, change, q="%")) == 5
    assert labels(job, change, q="swordfish") == []
    assert job.server.client("stranger").get(f"/v1/changes/{change['id']}/summary").status_code == 404
