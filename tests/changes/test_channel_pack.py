"""The built-in pack against the sandbox."""

import pytest

from tests.changes.job import Job, counts, table
from tests.changes.test_prose import interpret
from tests.support.needs import public_data
from tests.support.sandbox import CHANNEL_PACK, copy_channel_pack


@pytest.fixture(scope="module")
def size():
    return "one-process"


@pytest.fixture(scope="module")
def server_settings(tmp_path_factory):
    """The default scene has `interpret_rows` only where a skill names it."""
    pack = tmp_path_factory.mktemp("prose") / "pack"
    copy_channel_pack(pack)
    with (pack / "skills" / "importing.md").open("a") as skill:
        skill.write("\nRead rows of prose with interpret_rows.\n")
    return {"DESKHAND_PACK": str(pack)}


@pytest.mark.parametrize("language", ["en", "ko"])
def test_an_example_workbook_is_imported_once_and_undone(server, box, language):
    job, before = Job(server, channel="1002"), box.records("1002", "rules")
    data = (CHANNEL_PACK / "examples" / f"rules.{language}.xlsx").read_bytes()
    assert counts(job.imported(data)) == {"done": 12}
    assert len(box.records("1002", "rules")) == len(before) + 12
    assert counts(job.preview(data)) == {"unchanged": 12}
    job.say("/undo")
    assert (counts(job.approve()), box.records("1002", "rules")) == ({"done": 12}, before)


def test_merged_rows_reach_the_model_together(server, model):
    job, types = Job(server, model=model, channel="1003"), []
    file = job.upload((CHANNEL_PACK / "examples" / "rules.ko.xlsx").read_bytes())

    def read(rows, _):
        types.extend({row["cells"][0] for row in rows})
        fields = ("title", "condition", "instruction", "handoff")
        values = (dict(zip(fields, row["cells"], strict=True)) for row in rows)
        return {"records": [{"rows": [row["row"]], "confidence": 1, "values": next(values)} for row in rows]}

    assert "12 to create" in interpret(job, file, read)
    assert len(types) == len(set(types))


def test_a_public_faq_becomes_knowledge(server, box):
    job = Job(server, channel="1003")
    job.preview(public_data("sheets/QnA Maker Sample FAQ.xlsx").read_bytes(), "/import knowledge")
    assert (counts(job.approve()), len(box.records("1003", "knowledge"))) == ({"done": 9}, 9)


@pytest.mark.parametrize("resource", ["rules", "knowledge", "tasks", "settings"])
def test_each_resource_of_a_faulty_channel_exports_and_imports_unchanged(server, resource):
    job = Job(server, channel="1002")
    change = job.preview(job.export(resource))
    assert (change["resource"], list(counts(change))) == (resource, ["unchanged"])


def test_the_packs_validators_see_the_whole_record_however_it_comes(server, box, model):
    job, task = Job(server, model=model, channel="1001"), box.records("1001", "tasks")[0]
    [result] = job.use(job.api("PATCH", f"tasks/{task['id']}", {"start": "nowhere"}))
    assert (result.split(":")[0], "nowhere" in result) == ("Error (unsound_record)", True)
    change = job.preview(table(["name", "start"], [task["name"], "nowhere"]), "/import tasks")
    assert job.items(change)[0]["code"] == "unsound"


def test_settings_and_a_deleted_twin_are_restored(server, box, model):
    job, path = Job(server, model=model, channel="1001"), "/channels/1001/settings"
    settings, rule = box.http.get(path).json(), box.records("1001", "rules")[0]
    twin = box.create("1001", "rules", **{name: value for name, value in rule.items() if name != "id"})
    job.use(job.api("PATCH", "settings", {"bot_name": "새 이름"}), job.api("DELETE", f"rules/{twin['id']}"))
    change = job.approve()
    assert box.http.get(path).json()["bot_name"] == "새 이름"
    assert counts(job.approve(job.do(change, "undo"))) == {"done": 2}
    assert box.http.get(path).json() == settings
    assert box.records("1001", "rules")[-1] | {"id": twin["id"]} == twin


def test_a_rule_for_a_team_that_does_not_exist_is_accepted_with_a_warning(server, box):
    job, team = Job(server, channel="1005"), box.records("1005", "teams")[0]
    rows = [["By ID", "a", team["id"]], ["By name", "b", team["name"]], ["Lost", "c", "nobody"]]
    change = job.preview(table(["title", "instruction", "team"], *rows), "/import rules")
    assert counts(change) == {"pending": 3}
    assert [item["body"]["team"] for item in job.items(change)] == [team["id"], team["id"], "nobody"]
    [warning] = change["warnings"]
    assert warning.endswith('1 (sheet row 4: team "nobody").')
