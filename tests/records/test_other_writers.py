"""Fixes, copies, the model's own requests and the terminal use the same description as an import."""

import json
import os

from tests.changes.job import counts, table
from tests.records.shop import Shop
from tests.support import forked


def test_a_fix_reaches_a_nested_record_and_one_field_of_an_object(shop):
    address = {"street": "9 Hill Rd", "city": "Pusan"}
    notes = f"customers/{shop.add('customers', email='a@example.com', name='A', address=address)['id']}/notes"
    shop.add(notes, title="Call", text="draft")
    shop.say("/fix")
    assert counts(shop.approve()) == {"done": 2}
    assert shop.records(notes)[0]["text"] == "final"
    assert shop.records("customers")[0]["address"] == address | {"city": "Busan"}


def test_a_copy_puts_nested_records_under_this_channels_parents(shop, crm):
    other = Shop(shop.server, crm)
    for email in ("a@example.com", "b@example.com"):
        other.add(f"customers/{other.add('customers', email=email, name='X')['id']}/notes", title="Call")
    notes = f"customers/{shop.add('customers', email='a@example.com', name='A')['id']}/notes"
    shop.say(f"/copy notes {other.channel}")
    assert counts(shop.approve()) == {"done": 1, "quarantined": 1}
    assert [note["title"] for note in shop.records(notes)] == ["Call"]


def test_a_copy_does_not_create_a_shared_name_with_its_id(shop, crm):
    other = Shop(shop.server, crm)
    vip, _, new = (other.add("tags", name=name)["id"] for name in ("vip", "vip", "#new"))
    other.add("customers", email="a@example.com", name="A", tags=[vip])
    other.add("customers", email="b@example.com", name="B", tags=[new])
    shop.say(f"/copy customers {other.channel}")
    [item] = shop.items(shop.newest(), status="quarantined")
    assert f"vip #{vip}" in item["reason"] and "ends in #ID" in item["reason"]
    assert counts(shop.approve()) == {"done": 2, "quarantined": 1}
    assert list(shop.by_name("tags")) == ["#new"]


def test_the_model_writes_a_parent_and_its_child_with_ids(shop, model):
    shop.model, team = model, shop.add("teams", name="Sales")["id"]

    def call(path, body):
        return "call_api", {"method": "POST", "path": f"/api/{shop.channel}/{path}/", "body": body}

    def note(result):
        made = result[result.index("ref_") :][:22]
        return call(f"customers/{made}/notes", {"title": "Call"})

    shop.use(call("customers", {"email": "a@example.com", "name": "A", "team_id": team}), note)
    parent, child = shop.items(shop.newest())
    assert (parent["after"]["team"], child["after"]["customer"]) == ("Sales", "a@example.com")
    assert counts(shop.approve()) == {"done": 2}
    [customer] = shop.records("customers")
    assert (customer["team"]["id"], len(shop.records(f"customers/{customer['id']}/notes"))) == (team, 1)
    assert (shop.undo(), shop.records("customers")) == ({"done": 2}, [])


def test_a_hidden_field_inside_an_object_outlives_a_write_that_cannot_name_it(shop, model):
    address = {"city": "Seoul", "door_code": "8642-1357"}
    shop.model, customer = model, shop.add("customers", email="a@example.com", name="A", address=address)

    def patch(value):
        path = f"/api/{shop.channel}/customers/{customer['id']}/"
        results = shop.use(("call_api", {"method": "PATCH", "path": path, "body": {"address": value}}))
        [item] = shop.items(shop.newest())
        assert "8642-1357" not in json.dumps([results, item])
        return item

    assert patch({"city": "Busan"})["reason"] is None
    shop.approve()
    assert shop.records("customers")[0]["address"] == address | {"city": "Busan"}

    cleared = shop.preview(table(["email", "address"], ["a@example.com", "#CLEAR"]))
    for item in (*shop.items(cleared), patch(None)):
        assert "removes a hidden value" in item["reason"]
    shop.approve()
    shop.undo()
    assert shop.records("customers")[0]["address"] == address | {"city": "Busan"}


def test_the_terminal_previews_names_and_labels(shop, tmp_path):
    sales, _ = (shop.add("teams", name=name)["id"] for name in ("Sales", "Support"))
    shop.add("customers", email="a@example.com", name="A", team_id=sales)
    rows = [["a@example.com", "A", "Support", "", ""], ["b@example.com", "B", "Sales", "vip", "pro"]]
    (tmp_path / "customers.csv").write_text(table(["email", "name", "team", "tags", "plan"], *rows))
    arguments = ["import", str(tmp_path / "customers.csv"), "--channel", shop.channel, "--yes"]
    done = forked.run(
        [*arguments, "--url", shop.server.url], os.environ | {"DESKHAND_API_KEY": shop.user.key}
    )
    for line in ("team: Sales → Support", "team: Sales\n", 'tags: ["vip"]', "plan: Professional"):
        assert line in done.stdout + done.stderr, done.stdout + done.stderr
