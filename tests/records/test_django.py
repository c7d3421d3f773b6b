"""People write names, against a real Django REST Framework service."""

from tests.changes.job import counts, saved, table
from tests.records.shop import CRM, Shop, edited, rows_of, workbook
from tests.support.needs import public_data

SHEET = table(
    ["Email", "Customer", "Team", "Tags", "Plan", "Credit limit", "Renewal date", "Street", "City"],
    [
        "mina@example.com",
        "김민아",
        "Sales",
        "vip, 신규",
        "Professional",
        "2,500.75",
        "2027-05-01",
        "",
        "서울",
    ],
    ["joon@example.com", "Joon", "support", "vip", "ent", "$8.5", "", "9 Hill Rd", "Busan"],
)


def with_teams(shop):
    return {name: shop.add("teams", name=name)["id"] for name in ("Sales", "Support", "Billing")}


def test_the_pack_agrees_with_the_generated_spec(crm_server):
    checked = crm_server.run("pack", "check", CRM)
    assert (checked.returncode, "warning" in checked.stdout) == (0, False), checked.stdout


def test_names_import_once_an_edited_export_applies_and_undo_restores(shop):
    teams, vip = with_teams(shop), shop.add("tags", name="vip")["id"]
    empty = shop.everything()

    change = shop.preview(SHEET)
    tag, first, _ = shop.items(change)
    assert (tag["resource"], tag["body"]) == ("tags", {"name": "신규"})
    assert [first["after"][name] for name in ("team", "tags", "plan")] == [
        "Sales",
        ["vip", "신규"],
        "Professional",
    ]
    assert (first["body"]["team_id"], first["body"]["plan"]) == (teams["Sales"], "pro")
    assert counts(shop.approve()) == {"done": 3}
    mina, joon = shop.records("customers")
    assert (mina["team"]["name"], mina["tags"]) == ("Sales", [vip, shop.by_name("tags")["신규"]["id"]])
    assert (mina["credit_limit"], mina["address"]) == ("2500.75", {"city": "서울"})
    assert (joon["team"]["name"], joon["plan"], joon["credit_limit"]) == ("Support", "ent", "8.50")
    imported = shop.everything()

    assert counts(shop.preview(SHEET)) == {"unchanged": 2}
    export = shop.export("customers")
    row = rows_of(export)[0]
    assert (row["team"], row["tags"], row["plan"], list(row)[-1]) == (
        "Sales",
        "vip, 신규",
        "Professional",
        "_id",
    )
    assert counts(shop.preview(export)) == {"unchanged": 2}

    renamed = {"email": "mina@example.org", "team": "Billing", "tags": "신규", "renewal_date": "#CLEAR"}
    change = shop.preview(edited(export, {2: renamed, 3: {"address.city": "Ulsan", "team": "#CLEAR"}}))
    assert "Rows that clear a value: 2." in change["warnings"]
    assert [shop.items(change)[0][side]["team"] for side in ("before", "after")] == ["Sales", "Billing"]
    assert counts(shop.approve()) == {"done": 2}
    assert shop.records("customers") == [
        mina
        | renamed
        | {
            "team": {"id": teams["Billing"], "name": "Billing"},
            "tags": mina["tags"][1:],
            "renewal_date": None,
        },
        joon | {"team": None, "address": {"street": "9 Hill Rd", "city": "Ulsan"}},
    ]

    assert (shop.undo(), shop.everything()) == ({"done": 2}, imported)
    assert (shop.undo(), shop.everything()) == ({"done": 3}, empty)


def test_equal_values_make_no_update(shop):
    tags = [shop.add("tags", name=name)["id"] for name in ("a", "b")]
    shop.add("customers", email="a@example.com", name="A", tags=tags, last_seen="2027-01-01T09:00:00+09:00")
    sheet = table(
        ["email", "tags", "credit_limit", "last_seen"], ["A@Example.com", "B, a", "0", "2027-01-01T00:00:00Z"]
    )
    assert counts(shop.preview(sheet)) == {"unchanged": 1}


def test_a_misspelt_or_shared_name_is_quarantined_with_choices(shop):
    teams, twin = with_teams(shop), shop.add("teams", name="Billing")["id"]
    rows = [
        ["a@example.com", "A", "Suport", "new", ""],
        ["b@example.com", "B", "Billing", "", ""],
        ["c@example.com", "C", "", "", "Profesional"],
        ["d@example.com", "D", teams["Sales"], "", ""],
    ]
    change = shop.preview(table(["Email", "Customer", "Team", "Tags", "Plan"], *rows))
    assert counts(change) == {"quarantined": 4, "skipped": 1}, "the tag is not made for a row that stays out"
    problems = shop.problems(change)
    assert (problems[2]["cell"], problems[2]["choices"][0]) == ("C2", "Support")
    assert problems[3]["choices"] == [f"Billing #{teams['Billing']}", f"Billing #{twin}"]
    assert (problems[4]["choices"][0], problems[5]["choices"][0]) == ("Professional", "Sales")

    correct = [
        {"index": 1, "values": {"team": "Support"}},
        {"index": 2, "values": {"team": f"Billing #{twin}"}},
    ]
    assert counts(shop.approve(shop.revise(change, correct=correct))) == {"done": 3, "quarantined": 2}
    a, b = shop.records("customers")
    assert (a["team"]["name"], len(a["tags"]), b["team"]["id"]) == ("Support", 1, twin)
    assert counts(shop.preview(shop.export("customers"))) == {"unchanged": 2}


def parents(shop):
    names = {each["id"]: each["name"] for each in shop.records("categories")}
    return {each["name"]: names.get(each["parent"]) for each in shop.records("categories")}


def test_rows_and_sheets_refer_to_each_other_in_any_order_and_a_cycle_is_quarantined(shop):
    categories = [
        ["Mugs", "Kitchen"],
        ["Hen", "Egg"],
        ["Kitchen", "Home"],
        ["Egg", "Hen"],
        ["Chick", "Hen"],
        ["Home", None],
        ["Self", "Self"],
    ]
    book = workbook(
        products=[["name", "category"], ["Mug", "Mugs"]], categories=[["name", "parent"], *categories]
    )
    change = shop.preview(book)
    problems = {row: problem["reason"] for row, problem in shop.problems(change).items()}
    assert sorted(row for row, reason in problems.items() if "cycle" in reason) == [3, 5, 8]
    assert "categories row 3, which is set aside" in problems[6]
    assert counts(shop.approve()) == {"done": 4, "quarantined": 4}
    assert parents(shop) == {"Home": None, "Kitchen": "Home", "Mugs": "Kitchen"}
    assert shop.records("products")[0]["category"] == shop.by_name("categories")["Mugs"]["id"]

    # The child's cell still has the old name of the parent that the same sheet renames.
    change = shop.preview(edited(shop.export("categories"), {2: {"name": "House"}}))
    assert counts(change) == {"pending": 1, "unchanged": 2}
    assert shop.undo() == {"done": 4}
    assert shop.records("categories") == []

    # The undo's own undo makes the records again, under new IDs that still point at each other.
    shop.approve(shop.do(shop.newest(), "undo"))
    assert parents(shop) == {"Home": None, "Kitchen": "Home", "Mugs": "Kitchen"}


def test_correcting_a_row_frees_the_rows_that_name_it(shop):
    change = shop.preview(
        table(["name", "parent"], ["Cups", "Kitchen"], ["Kitchen", "Hom"], ["Home", ""]), "/import categories"
    )
    [kitchen] = [item for item in shop.items(change) if item["label"] == "Kitchen"]
    assert (counts(change), kitchen["problems"][0]["choices"]) == ({"pending": 1, "quarantined": 2}, ["Home"])
    shop.approve(shop.revise(change, correct=[{"index": kitchen["index"], "values": {"parent": "Home"}}]))
    assert parents(shop) == {"Home": None, "Kitchen": "Home", "Cups": "Kitchen"}


def test_a_resource_lies_under_another_record(shop):
    old = shop.add("customers", email="old@example.com", name="Old")["id"]
    notes = [
        ["old@example.com", "Call", "Monday"],
        ["new@example.com", "Call", "Friday"],
        [None, "Lost", "x"],
    ]
    book = workbook(
        notes=[["customer", "title", "text"], *notes],
        customers=[["email", "name"], ["new@example.com", "New"]],
    )
    assert counts(shop.imported(book)) == {"done": 3, "quarantined": 1}
    assert counts(shop.preview(book)) == {"unchanged": 3, "quarantined": 1}
    export = shop.export("notes")
    assert [(row["customer"], row["text"]) for row in rows_of(export)] == [
        ("old@example.com", "Monday"),
        ("new@example.com", "Friday"),
    ]
    change = shop.preview(edited(export, {2: {"title": "Visit"}, 3: {"customer": "old@example.com"}}))
    assert "only when the record is created" in shop.problems(change)[3]["reason"]
    shop.approve()
    assert [note["title"] for note in shop.records(f"customers/{old}/notes")] == ["Visit"]
    assert (shop.undo(), shop.undo()) == ({"done": 1}, {"done": 3})
    assert (shop.records(f"customers/{old}/notes"), len(shop.records("customers"))) == ([], 1)


def test_another_channel_gets_its_own_ids_from_a_copy_or_an_export(shop, crm):
    with_teams(shop)
    shop.imported(SHEET)
    other = Shop(shop.server, crm)
    teams = with_teams(other)
    change = other.preview(shop.export("customers"))
    assert change["actions"]["create"] == 4
    assert any("_id is not from this channel" in warning for warning in change["warnings"])

    other.say(f"/copy customers {shop.channel}")
    assert counts(other.approve()) == {"done": 4}
    mina = other.by_name("customers")["김민아"]
    assert (mina["team"]["id"], mina["tags"]) == (
        teams["Sales"],
        [tag["id"] for tag in other.records("tags")],
    )
    [comparison] = other.say(f"/compare {shop.channel}").activities("comparison")
    [customers] = [each["counts"] for each in comparison["resources"] if each["name"] == "customers"]
    assert customers == {"only_a": 0, "only_b": 0, "changed": 0, "same": 2}


def test_the_report_of_a_rename_imports_as_the_same_rename(shop):
    shop.add("products", name="Mug", note="Red")
    change = shop.preview(edited(shop.export("products"), {2: {"name": "Cup", "note": "#CLEAR"}}))
    assert counts(shop.imported(saved(shop.report(change)))) == {"done": 1}
    assert [(each["name"], each["note"]) for each in shop.records("products")] == [("Cup", "")]


def test_a_row_that_was_copied_with_its_id_renames_nothing(shop):
    shop.add("products", name="Mug")
    export = shop.export("products")
    change = shop.preview(edited(export, {3: {"name": "Cup", "_id": rows_of(export)[0]["_id"]}}))
    assert counts(change) == {"unchanged": 1, "quarantined": 1}


def test_a_small_job_looks_its_keys_up_and_a_large_one_reads_the_list(shop, crm):
    crm.get(f"/seed/{shop.channel}/200").raise_for_status()
    shop.requests()
    sheet = table(["email", "name"], ["C150@example.com", "Renamed"], ["new@example.com", "New"])
    assert shop.imported(sheet)["actions"] == {"create": 1, "update": 1, "delete": 0, "call": 0}
    assert len(made := shop.requests()) <= 10, made
    assert shop.undo() == {"done": 2}
    assert len(made := shop.requests()) <= 12, made

    change = shop.preview(
        table(["email", "name"], *([f"c{n}@example.com", f"Customer {n}"] for n in range(60)))
    )
    assert (counts(change), len(shop.requests())) == ({"unchanged": 60}, 10)


def sample(name):
    return public_data(f"inputs/{name}").read_bytes()


def test_an_ordinary_staff_sheet(shop):
    teams, home = with_teams(shop), {"street": "5 Old St", "city": "Suwon", "zip": "16490"}
    shop.add("customers", email="old1@example.com", name="Old 1", team_id=teams["Sales"], address=home)
    change = shop.preview(sample("customers.csv").decode())
    assert [(row, each["field"]) for row, each in shop.problems(change).items()] == [(5, "team")]
    shop.approve()
    found = shop.by_name("customers")
    assert {
        name: (each["team"]["name"], each["plan"], each["credit_limit"], len(each["tags"]))
        for name, each in found.items()
    } == {
        "Ann Lee": ("Sales", "pro", "1200.50", 2),
        "Bob Kim": ("Support", "free", "100.00", 1),
        "Cat Park": ("Billing", "ent", "99.90", 0),
        "Old 1": ("Billing", "free", "0.00", 2),
    }
    assert (found["Ann Lee"]["address"]["zip"], found["Bob Kim"]["renewal_date"]) == ("04524", "2027-03-14")
    assert found["Old 1"]["address"] == home | {"city": "Incheon"}
    assert counts(shop.preview(sample("customers.csv").decode())) == {"unchanged": 4, "quarantined": 1}


def test_a_decimal_gets_the_cells_value_and_not_its_rounding(shop):
    shop.imported(sample("decimal.xlsx"))
    limits = [each["credit_limit"] for _, each in sorted(shop.by_name("customers").items())]
    assert limits == ["1200.50", "1200.50", "19.99", "12.75", "12.75"]


def test_a_tree_imports_upside_down(shop):
    header, *rows = sample("tree.csv").decode().splitlines()
    shop.imported("\n".join([header, *reversed(rows)]))
    assert parents(shop) == {f"Level {n}": f"Level {n - 1}" if n else None for n in range(6)}


def test_a_dotted_header_changes_one_field_and_a_put_keeps_the_rest(shop):
    shop.add("products", name="Shop A", note="Kept", address={"street": "1 Main St", "city": "Seoul"})
    shop.preview(sample("dotted.csv").decode(), "/import products")
    shop.approve()
    assert [(each["note"], each["address"]) for each in shop.records("products")] == [
        ("Kept", {"street": "1 Main St", "city": "Busan", "zip": "04524"}),
        ("", {"city": "Daegu", "zip": "41911"}),
    ]


def test_a_column_named_id_is_offered_and_never_used_unasked(shop):
    ids = [shop.add("products", name=name)["id"] for name in ("Mug", "Cap")]
    header, *rows = sample("rename_id.csv").decode().splitlines()
    sheet = "\n".join([header, *(f"{id}{row[1:]}" for id, row in zip(ids, rows, strict=True))])
    change = shop.preview(sheet)
    assert (change["actions"]["create"], change["actions"]["update"]) == (1, 1)
    [offer] = [each for each in change["warnings"] if "/import" in each]
    assert offer.endswith('/import products id="id"')
    shop.say(offer[offer.index("/import") :])
    assert counts(shop.approve()) == {"done": 2}
    assert [(each["name"], each["note"]) for each in shop.records("products")] == [
        ("Large mug", "Red"),
        ("Cap", "Blue"),
    ]
