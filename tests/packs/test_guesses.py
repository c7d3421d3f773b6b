from tests.packs.making import content, openapi, record
from tests.packs.test_init import from_document

SHOP = "/shops/{shop}"


def collection(path, read, written=None, query=(), headers=None):
    listing = {
        "parameters": [{"in": "query", **parameter} for parameter in query],
        "responses": {"200": content({"type": "array", "items": read}) | {"headers": headers or {}}},
    }
    write = {"requestBody": content(written or read)}
    return {f"{SHOP}/{path}": {"get": listing, "post": write}, f"{SHOP}/{path}/{{id}}": {"patch": write}}


def test_references_labels_and_look_ups_are_guessed_and_marked(tmp_path):
    named = record(id="integer", name="string")
    plan = {"enum": ["pro", "no"], "description": "* `pro` - Professional\n* `no` - None: yet"}
    same = {"email": "string", "tags": {"type": "array", "items": {"type": "integer"}}, "plan": plan}
    read = record(id="integer", team=named, parent="integer", teams="integer", zip_code="string", **same)
    written = record(team_id="integer", parent="integer", teams="integer", ZipCode="string", **same)
    state = {"name": "state", "schema": {"enum": ["open", "all"]}}
    paths = collection("teams", named) | collection("tags", named)
    paths |= collection("customers", read, written, [{"name": "email"}, state], {"Next-Page": {}})
    customers = from_document(tmp_path, openapi(paths))[1].resource("customers")
    assert {name: rule.model_dump(exclude_defaults=True) for name, rule in customers.fields.items()} == {
        "team": {"ref": "teams", "write_as": "team_id"},
        "parent": {"ref": "customers"},
        "tags": {"ref": "tags"},
        "zip_code": {"write_as": "ZipCode"},
        "plan": {"labels": {"pro": "Professional", "no": "None: yet"}},
    }
    assert customers.find == {"email": "{email}"}
    assert (customers.paging.next_header, customers.paging.send) == ("Next-Page", {"state": "all"})
    lines = (tmp_path / "acme" / "pack.yaml").read_text().splitlines()
    guessed = [
        line for line in lines if line.strip().startswith(("key:", "find:", "paging:", "team:", "plan:"))
    ]
    assert len(guessed) == 8 and all("  # guess: " in line for line in guessed)


def test_a_wrapper_and_a_list_under_a_record_are_guessed(tmp_path):
    order = record(id="integer", title="string")
    paths = collection("orders", order, record(order=order))
    paths |= collection("orders/{number}/notes", record(id="integer", body="string"))
    paths |= collection("places", record(id="integer", data=order), record(data=order))
    _, full = from_document(tmp_path, openapi(paths))
    assert (full.resource("orders").wrap, full.resource("orders").key) == ("order", ["title"])
    assert full.resource("places").wrap is None
    assert full.resource("order_notes").list == f"GET {SHOP}/orders/{{order}}/notes"
    assert full.parents("order_notes") == ["order"]
