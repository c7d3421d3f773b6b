"""Look-ups give the result of a full read, or the preview says that they may not."""

from tests.changes.job import counts, table


def test_a_look_up_that_minds_letter_case_warns_of_each_new_key(shop, crm):
    crm.get(f"/seed/{shop.channel}/200").raise_for_status()
    shop.add("customers", email="Ann@Example.com", name="Ann")
    for rows in (["ann@example.com"], ["c7@example.com", "ann@example.com"]):
        change = shop.preview(table(["email", "name"], *([email, "New"] for email in rows)))
        *known, new = shop.items(change)
        assert (new["action"], "another letter case" in new["reason"]) == ("create", True)
        assert any("another letter case" in each for each in change["warnings"])
        assert not any(item["reason"] for item in known)


def test_a_look_up_that_ignores_letter_case_needs_no_warning(shop, crm):
    crm.get(f"/seed/{shop.channel}/200").raise_for_status()
    change = shop.preview(table(["name"], ["PRODUCT 7"], ["Mug"]), "/import products")
    assert counts(change) == {"unchanged": 1, "pending": 1}
    assert (change["warnings"], shop.items(change, status="pending")[0]["reason"]) == ([], None)


def test_a_short_list_is_read_whole_before_a_key_is_taken_for_new(shop):
    shop.add("customers", email="Ann@Example.com", name="Ann")
    assert counts(shop.preview(table(["email", "name"], ["ann@example.com", "Ann"]))) == {"unchanged": 1}
