"""A delete takes no other record with it unannounced. The service deletes a customer's notes with it."""

from tests.changes.job import counts, table
from tests.records.shop import workbook

BOOK = workbook(
    customers=[["email", "name"], ["a@example.com", "A"], ["b@example.com", "B"]],
    notes=[["customer", "title"], ["a@example.com", "Call"], ["b@example.com", "Visit"]],
)


def notes_of(shop, name):
    return f"customers/{shop.by_name('customers')[name]['id']}/notes"


def edit_note(shop, name):
    [note] = shop.records(notes := notes_of(shop, name))
    shop.crm.patch(f"/api/{shop.channel}/{notes}/{note['id']}/", json={"text": "Mine"}).raise_for_status()


def left(shop):
    names = shop.by_name("customers")
    return {name: [note["title"] for note in shop.records(notes_of(shop, name))] for name in names}


def test_an_undo_keeps_the_parent_of_a_record_that_it_cannot_take_back(shop):
    change = shop.imported(BOOK)
    edit_note(shop, "A")
    undo = shop.do(change, "undo")
    _, parent = shop.items(undo, status="quarantined")
    assert parent["label"] == "a@example.com" and '"Call" in notes still refers to it' in parent["reason"]
    undo = shop.revise(undo, include=[parent["index"]])
    assert (counts(shop.approve(undo)), left(shop)) == ({"done": 2, "quarantined": 2}, {"A": ["Call"]})


def test_an_undo_keeps_the_parent_of_a_record_that_is_left_out_or_changed_after_its_preview(shop):
    undo = shop.do(shop.imported(BOOK), "undo")
    [visit] = [item["index"] for item in shop.items(undo) if item["label"].startswith("Visit")]
    undo = shop.revise(undo, skip=[visit])
    edit_note(shop, "A")
    assert counts(shop.approve(undo)) == {"skipped": 3, "failed": 1}
    assert left(shop) == {"A": ["Call"], "B": ["Visit"]}


def test_an_undo_keeps_what_someone_elses_record_refers_to(shop):
    rows = [["a@example.com", "A", "vip"], ["b@example.com", "B", ""], ["c@example.com", "C", ""]]
    change = shop.imported(table(["email", "name", "tags"], *rows))
    shop.add("customers", email="d@example.com", name="D", tags=[shop.by_name("tags")["vip"]["id"]])
    shop.add(notes_of(shop, "B"), title="Before")
    undo = shop.do(change, "undo")
    assert [item["label"] for item in shop.items(undo, status="quarantined")] == ["b@example.com", "vip"]
    shop.add(notes_of(shop, "C"), title="After")
    assert counts(shop.approve(undo)) == {"done": 1, "quarantined": 2, "failed": 1}
    assert (left(shop), list(shop.by_name("tags"))) == ({"B": ["Before"], "C": ["After"], "D": []}, ["vip"])


def test_a_parent_that_is_gone_holds_up_no_other_row(shop):
    change = shop.imported(BOOK)
    later = shop.preview(
        table(["customer", "title"], ["a@example.com", "X"], ["b@example.com", "Y"]), "/import notes"
    )
    shop.crm.delete(f"/api/{shop.channel}/{notes_of(shop, 'A').removesuffix('notes')}").raise_for_status()
    later = shop.approve(later)
    assert (counts(later), left(shop)) == ({"done": 1, "failed": 1}, {"B": ["Visit", "Y"]})
    shop.approve(shop.do(later, "undo"))
    assert (counts(shop.approve(shop.do(change, "undo"))), left(shop)) == ({"done": 2, "unchanged": 2}, {})


def test_the_preview_of_a_delete_says_that_other_records_refer_to_it(shop):
    shop.imported(BOOK)
    shop.add("customers", email="c@example.com", name="C")
    shop.say("/change DELETE FROM api.customers")
    change = shop.newest()
    assert [bool(item["reason"]) for item in shop.items(change)] == [True, True, False]
    assert any("refer to the deleted" in each and "Rows: 2." in each for each in change["warnings"])
