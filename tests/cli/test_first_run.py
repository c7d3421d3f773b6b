"""What a newcomer gets: the real command with no model, no key and no sandbox but its own."""

import io
import json
import os
import socket
import subprocess

import openpyxl
import pytest

from tests.support import forked
from tests.support.client import eventually
from tests.support.sandbox import CHANNEL_PACK
from tests.support.server import COMMAND, Server, serving

SHEET = CHANNEL_PACK / "examples" / "rules.ko.xlsx"
CSV = "문의 유형,안내 멘트\n선물 카드,유효 기간이 없습니다.\n적립금,구매 후 7일 뒤에 쌓입니다.\n"


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("bare"), fresh=True) as server:
        yield server
        assert "Traceback" not in server.log, server.log


def exported_rules(user, channel):
    """Every cell of the channel's rules, as the server reads them from the sandbox now."""
    [file] = user.say(user.chat(channel), "/export rules").activities("file")
    book = openpyxl.load_workbook(io.BytesIO(user.get(f"/v1/files/{file['id']}/content").content))
    return [cell for row in book.active.values for cell in row]


def test_the_whole_job_over_http_outlives_a_restart(bare):
    user = bare.client(key=bare.run("keys", "create", "newcomer", "--all-channels").stdout.strip())
    chat = user.chat()
    [diagnosis] = user.say(chat, "/diagnose 1002").activities("diagnosis")
    assert any(finding["severity"] == "critical" for finding in diagnosis["findings"])

    file = user.upload(chat, "규칙.csv", CSV.encode("cp949"))
    assert file["sheets"][0]["columns"] == ["문의 유형", "안내 멘트"]
    preview = user.say(chat, "/import")
    assert (preview.activities("change_set")[-1]["counts"]["pending"], "선물 카드" in preview.text) == (
        2,
        True,
    )
    user.say(chat, "yes")
    assert "선물 카드" not in exported_rules(user, "1002")

    change = user.approve(chat)
    assert (change["status"], change["counts"]["done"]) == ("applied", 2)
    assert exported_rules(user, "1002").count("선물 카드") == 1

    messages = user.ok("GET", f"/v1/chats/{chat}")["messages"]
    assert bare.stop() == 0
    bare.start()
    assert exported_rules(user, "1002").count("선물 카드") == 1
    assert user.ok("GET", f"/v1/chats/{chat}")["messages"] == messages
    assert user.get(f"/v1/files/{file['id']}/content").content == CSV.encode("cp949")
    assert user.say(chat, "/import").activities("change_set")[-1]["counts"]["unchanged"] == 2


def test_without_a_model_an_id_diagnoses_a_sheet_imports_and_other_text_is_told_how_to_add_one(bare):
    user = bare.client()
    chat = user.chat()
    assert user.say(chat, "1001").activities("diagnosis")[0]["channel"] == "1001"
    sheet = user.upload(chat, "rules.csv", CSV)["id"]
    assert user.say(chat, "", files=[sheet]).activities("change_set")[-1]["status"] == "proposed"
    for text, words in (("What is wrong here?", "No language model"), ("무엇이 문제인가요?", "언어 모델")):
        reply = user.say(chat, text)
        assert words in reply.text and "OPENAI_API_KEY" in reply.text and "/diagnose" in reply.text
        assert (reply.ending, reply.of("ACTIVITY_SNAPSHOT")) == ("success", [])
    assert user.ok("GET", f"/v1/chats/{chat}")["usage"]["model_calls"] == 0


def test_a_job_without_a_url_works_beside_the_server_and_in_its_data(bare):
    keys = bare.run("keys", "list").stdout
    done = bare.run("import", SHEET, "--channel", "1004", "--yes", "--json")
    change = json.loads(done.stdout)
    assert (done.returncode, done.stderr, change["status"]) == (0, "", "applied")
    assert bare.run("keys", "list").stdout == keys

    local = bare.client("local")
    assert local.newest_change(change["chat_id"])["id"] == change["id"]
    assert change["items"][0]["body"]["instruction"] in exported_rules(local, "1004")


def test_a_job_needs_no_server_and_no_earlier_start(tmp_path):
    done = Server(tmp_path).run("diagnose", "1002", "--fail-on", "critical")
    assert (done.returncode, done.stderr, "The bot is switched off" in done.stdout) == (1, "", True)


def test_an_import_that_was_killed_is_carried_on_by_the_next_and_written_once(tmp_path, box):
    titles = [f"Killed {number}" for number in range(400)]
    (tmp_path / "rules.csv").write_text("title,instruction\n" + "".join(f"{each},Hi\n" for each in titles))
    local = Server(tmp_path, box.env)
    short_lease = local.env | {"DESKHAND_LEASE_SECONDS": "3"}
    arguments = ["import", tmp_path / "rules.csv", "--channel", "1005", "--resource", "rules", "--yes"]

    def written():
        return [rule["title"] for rule in box.records("1005", "rules") if rule["title"].startswith("Killed")]

    with subprocess.Popen([*COMMAND, *arguments], env=short_lease, stdout=subprocess.DEVNULL) as first:
        eventually(written, 100)
        first.kill()
    assert len(written()) < len(titles)
    assert local.run(*arguments).returncode == 0
    assert sorted(written()) == sorted(titles)


def test_a_channel_that_cannot_be_read_does_not_pass(tmp_path, box):
    (tmp_path / "pack.yaml").write_text(
        f"name: unsigned\nenvironments: {{main: '{box.url}'}}\nchannel: {{id: '{{channel_id}}'}}\n"
        "allow: {read: ['GET /channels/{channel_id}/rules']}\n"
        "resources: {rules: {list: 'GET /channels/{channel_id}/rules', items: rules}}\n"
    )
    done = Server(tmp_path, {"DESKHAND_PACK": str(tmp_path)}).run("diagnose", "1001", "--fail-on", "critical")
    assert (done.returncode, done.stderr) == (2, "deskhand: Not everything could be checked in: 1001.\n")


@pytest.mark.parametrize(
    ("command", "setting", "named"),
    [
        ("serve --port 0", "DESKHAND_LEASE_SECONDS=soon", "DESKHAND_LEASE_SECONDS"),
        ("serve --port 0", "OPENAI_BASE_URL=http://127.0.0.1:{port}/v1", "DESKHAND_MODEL"),
        ("serve --port 0", "DESKHAND_PACK={folder}/absent", "absent"),
        ("serve --port {port}", "DESKHAND_PACK=", "--port"),
        ("diagnose 1001", "DESKHAND_PACK={folder}", "pack.yaml"),
    ],
)
def test_a_wrong_setting_or_pack_stops_the_start_with_one_line(tmp_path, command, setting, named):
    (tmp_path / "pack.yaml").write_text("name: broken\nenviroments: {}\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        values = {"port": taken.getsockname()[1], "folder": tmp_path}
        name, value = setting.format(**values).split("=")
        env = os.environ | {"DESKHAND_DATA_DIR": str(tmp_path / "data"), name: value}
        done = forked.run(command.format(**values).split(), env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert named in done.stderr
