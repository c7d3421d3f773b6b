"""`/query` and `/change` against Django REST Framework: references, decimals, times and empty values."""

from tests.changes.job import counts
from tests.changes.test_statements import proposed, rows


def test_a_whole_decimal_is_not_divided_as_an_integer(shop):
    shop.add("customers", email="a@example.com", name="A", credit_limit="990.00")
    assert rows(shop, "SELECT credit_limit, credit_limit / 4 FROM customers") == [[990, 247.5]]
    assert "Records that matched: 1" in shop.say("/change UPDATE customers SET credit_limit = 990").text
    shop.approve(proposed(shop, "UPDATE customers SET credit_limit = credit_limit * 85 / 100"))
    assert shop.records("customers")[0]["credit_limit"] == "841.50"


def test_a_time_that_lost_its_zone_is_set_aside(shop):
    shop.add("customers", email="a@example.com", name="A", last_seen="2024-03-05T10:00:00+09:00")
    shop.add("customers", email="b@example.com", name="B")
    later = "UPDATE customers SET last_seen = datetime(coalesce(last_seen, '2024-01-01'), '+1 day')"
    items = shop.items(proposed(shop, later))
    assert [item["status"] for item in items] == ["quarantined"] * 2 and "|| 'Z'" in items[0]["reason"]
    shop.approve(proposed(shop, f"{later} || 'Z'"))
    assert shop.records("customers")[0]["last_seen"] == "2024-03-06T10:00:00+09:00"


def test_an_empty_text_clears_a_field_of_any_type_and_an_insert_leaves_it_out(shop):
    team, tag = shop.add("teams", name="영업"), shop.add("tags", name="vip")
    given = {"team_id": team["id"], "tags": [tag["id"]], "address": {"city": "서울"}}
    shop.add("customers", email="a@example.com", name="A", renewal_date="2024-03-05", **given)
    columns = "team, tags, address, renewal_date"
    again = f"INSERT INTO customers (email, {columns}) VALUES ('a@example.com', '', '', '', '')"
    assert counts(proposed(shop, again)) == {"unchanged": 1}
    shop.approve(proposed(shop, f"UPDATE customers SET ({columns}) = ('', '', '', '')"))
    assert [shop.records("customers")[0][name] for name in columns.split(", ")] == [None, [], None, None]


def test_null_and_an_empty_text_are_the_same_value(shop):
    shop.add("products", name="P", note="")
    assert counts(proposed(shop, "UPDATE products SET note = NULL")) == {"unchanged": 1}


def test_a_tree_is_deleted_from_its_leaves_and_put_back_from_its_root(shop):
    parent = None
    for name in ("Top", "Middle", "Leaf"):
        parent = shop.add("categories", name=name, parent=parent)["id"]
    assert counts(shop.approve(proposed(shop, "DELETE FROM categories"))) == {"done": 3}
    assert shop.undo() == {"done": 3}
    tree = [["Top", None], ["Middle", "Top"], ["Leaf", "Middle"]]
    assert rows(shop, "SELECT name, parent FROM categories") == tree


def test_warnings_leave_out_the_rows_that_are_set_aside(shop):
    for name in "abc":
        shop.add("customers", email=f"{name}@example.com", name=name, credit_limit="5.00")
    clear = "UPDATE customers SET credit_limit = NULL, plan = "
    some = proposed(shop, f"{clear} CASE name WHEN 'a' THEN 'gold' ELSE plan END")
    assert counts(some) == {"pending": 2, "quarantined": 1}
    assert some["warnings"] == [
        "Values that are cleared in customers.credit_limit: 2.",
        "This applies to every record of customers that is not set aside: 2 of 3.",
    ]
    assert proposed(shop, f"{clear} 'gold'")["warnings"] == []


def test_a_nested_record_that_is_set_aside_names_its_parent(shop):
    parent = shop.add("customers", email="a@example.com", name="A")["id"]
    for title in ("Call", "Visit"):
        shop.add(f"customers/{parent}/notes", title=title)
    [item] = shop.items(proposed(shop, "UPDATE notes SET title = 'Visit' WHERE title = 'Call'"))
    assert (item["status"], item["label"]) == ("quarantined", "Call / a@example.com")
