"""examples/kinto, against a real Kinto."""

import io

import openpyxl
import pytest

from tests.changes.job import Job, counts, saved, table
from tests.examples.importing import EXAMPLES
from tests.examples.kinto import PAGE, PASSWORD, USER, kinto

TEAMS = [f"영업 {n}팀" for n in range(PAGE + 2)]
PEOPLE = [
    (f"p{n:02}@example.com", f"김민아 {n}", TEAMS[n % len(TEAMS)], n, "서울") for n in range(2 * PAGE + 2)
]
SHEET = table(["이메일", "이름", "팀", "좌석", "도시"], *PEOPLE)


@pytest.fixture(scope="module")
def api():
    with kinto() as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(api):
    pack = {"DESKHAND_PACK": str(EXAMPLES / "kinto"), "KINTO_URL": api.url}
    return pack | {"KINTO_USER": USER, "KINTO_PASSWORD": PASSWORD}


def records(api, collection):
    found, address = [], f"/buckets/acme/collections/{collection}/records"
    while address:
        reply = api.get(address).raise_for_status()
        found, address = found + reply.json()["data"], reply.headers.get("Next-Page")
    return found


def people(api):
    teams = {team["id"]: team["name"] for team in records(api, "teams")}
    return sorted(
        (each["email"], each["name"], teams[each["team"]], each["seats"], each["address"]["city"])
        for each in records(api, "people")
    )


def test_the_pack_is_sound(server):
    checked = server.run("pack", "check", EXAMPLES / "kinto")
    assert (checked.returncode, "warning" in checked.stdout) == (0, False), checked.stdout


def test_a_sheet_of_names_is_imported_edited_and_undone(api, server):
    for path in ("", "/collections/teams", "/collections/people"):
        api.put(f"/buckets/acme{path}").raise_for_status()
    for name in TEAMS:
        api.post("/buckets/acme/collections/teams/records", json={"data": {"name": name}}).raise_for_status()
    job = Job(server, channel="acme")

    imported = job.approve(job.preview(SHEET, "/import people"))
    assert (counts(imported), people(api)) == ({"done": len(PEOPLE)}, PEOPLE)
    assert counts(job.another().preview(SHEET, "/import people")) == {"unchanged": len(PEOPLE)}

    book = openpyxl.load_workbook(io.BytesIO(job.export("people")))
    edits = {"p00@example.com": "renamed@example.com", TEAMS[6]: TEAMS[0], "김민아 3": "박서준"}
    for cell in (cell for row in book.active for cell in row):
        cell.value = edits.get(cell.value, cell.value)
    edited = job.approve(job.preview(saved(book), "/import people"))
    assert counts(edited) == {"done": 3, "unchanged": len(PEOPLE) - 3}
    assert people(api) == sorted(tuple(edits.get(value, value) for value in row) for row in PEOPLE)

    assert (counts(job.approve(job.do(edited, "undo"))), people(api)) == ({"done": 3}, PEOPLE)
    assert (counts(job.approve(job.do(imported, "undo"))), people(api)) == ({"done": len(PEOPLE)}, [])


def test_a_copy_and_the_models_own_request_are_wrapped_and_keep_the_rest(api, server, model):
    for bucket in ("north", "south"):
        for path in ("", "/collections/teams", "/collections/people"):
            api.put(f"/buckets/{bucket}{path}").raise_for_status()
        team = {"data": {"name": "Sales"}}
        api.put(f"/buckets/{bucket}/collections/teams/records/{bucket}", json=team).raise_for_status()
    ann = {"email": "ann@example.com", "team": "north", "seats": 1}
    api.post("/buckets/north/collections/people/records", json={"data": ann}).raise_for_status()
    job, many = Job(server, model=model, channel="south"), "/buckets/south/collections/people/records"
    job.say("/copy people north")
    assert counts(job.approve()) == {"done": 1}
    [copied] = api.get(many).json()["data"]

    def write(method, path, body):
        return job.use(("call_api", {"method": method, "path": path, "body": body}))[0]

    for body in ({"data": ann}, ann, {"data": ann, "permissions": {}}):
        assert "already has a record with this key" in write("POST", many, body), body
    write("PATCH", f"{many}/{copied['id']}", {"data": {"seats": 1}, "permissions": {"read": []}})
    assert job.items(job.newest())[0]["body"] == {"data": {"seats": 1}, "permissions": {"read": []}}
    write("PATCH", f"{many}/{copied['id']}", {"data": {"seats": 2}})
    assert counts(job.approve()) == {"done": 1}
    [now] = api.get(many).json()["data"]
    assert {name: now[name] for name in ann} == ann | {"team": "south", "seats": 2}
