"""`deskhand diagnose`, `import` and `chat` against a running server: in scripts, and at a terminal."""

import json
import secrets
import socket
import threading

import openpyxl
import pytest

from tests.support.model import Turn, calls, fails, says

ASKED = "Write this?"


@pytest.fixture
def sheet(tmp_path, box):
    """Makes a sheet of new rules. `written()` gives those that channel 1003 has."""
    mark = secrets.token_hex(4)

    def make(count=1, reply="Hello", extra=""):
        rows = "".join(f'{mark} 규칙 {number},"{reply}"\n' for number in range(count))
        (tmp_path / "rules.csv").write_text(f"title,instruction\n{rows}{extra}")
        return ("import", tmp_path / "rules.csv", "--channel", "1003", "--resource", "rules")

    make.written = lambda: [rule for rule in box.records("1003", "rules") if mark in rule["title"]]
    return make


def newest_change(user):
    return user.newest_change(user.ok("GET", "/v1/chats")["items"][0]["id"])


def test_findings_fail_a_diagnosis_only_from_the_severity_asked_for(job):
    plain = job("diagnose", "1002", "--language", "ko")
    assert (plain.returncode, plain.stdout.count("진단 결과"), plain.stderr) == (0, 1, "")
    failed = job("diagnose", "1002", "--fail-on", "critical", "--json")
    assert (failed.returncode, json.loads(failed.stdout)["findings"][0]["severity"]) == (1, "critical")
    assert job("diagnose", "1001", "--fail-on", "info").returncode == 0


def test_diagnosing_all_judges_the_channels_of_the_key_and_saves_over_nothing(job, server, tmp_path):
    (tmp_path / "diagnosis.xlsx").write_text("Mine")
    failed = job(
        "diagnose", "all", "--fail-on", "warning", "--json", key=server.key(channels={"1001", "1002"})
    )
    assert (failed.returncode, [each["id"] for each in json.loads(failed.stdout)["channels"]]) == (
        1,
        ["1002", "1001"],
    )
    passed = job(
        "diagnose", "all", "--fail-on", "warning", "--save", tmp_path, key=server.key(channels={"1001"})
    )
    assert (passed.returncode, "all channels" in passed.stdout) == (0, True)
    assert (tmp_path / "diagnosis.xlsx").read_text() == "Mine"
    assert "1001" in str(list(openpyxl.load_workbook(tmp_path / "diagnosis-2.xlsx").active.values))


def test_a_job_that_cannot_be_done_says_why_in_one_line(job, server, user, model, tmp_path):
    (tmp_path / "prose.md").write_text("Only prose.")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nobody = f"http://127.0.0.1:{closed.getsockname()[1]}"
        for arguments, options, code in [
            (("diagnose", "1002"), {"key": server.key(channels={"1001"})}, "channel_forbidden"),
            (("diagnose", "1002"), {"key": "wrong"}, "unauthenticated"),
            (("diagnose", "1002"), {"key": ""}, "bad_setting"),
            (("diagnose", "1002"), {"url": "127.0.0.1"}, "bad_setting"),
            (("diagnose", "1002"), {"url": nobody}, "unreachable"),
            (("import", tmp_path / "absent.csv", "--channel", "1001"), {}, "unreadable_file"),
            (("import", tmp_path / "prose.md", "--channel", "1001"), {}, "no_sheet"),
        ]:
            done = job(*arguments, "--json", **options)
            error = json.loads(done.stdout)["error"]
            assert (done.returncode, error["code"], done.stderr) == (
                2,
                code,
                f"deskhand: {error['detail']}\n",
            )
    assert user.ok("GET", "/v1/chats")["items"] == []


def test_a_piped_yes_approves_nothing(job, sheet, user):
    done = job(*sheet(), input="y\n")
    assert (done.returncode, "1 to create" in done.stdout, "--yes" in done.stdout) == (3, True, True)
    assert (sheet.written(), newest_change(user)["status"]) == ([], "proposed")


def test_the_flag_approves_and_a_second_import_writes_nothing(job, sheet):
    done = job(*sheet(3), "--yes", "--json")
    change = json.loads(done.stdout)
    assert (done.returncode, done.stderr, change["status"]) == (0, "", "applied")
    assert {item["record_id"] for item in change["items"]} == {rule["id"] for rule in sheet.written()}
    again = job(*sheet(3))
    assert (again.returncode, "3 unchanged" in again.stdout, len(sheet.written())) == (0, True, 3)


def test_a_row_that_is_set_aside_shows_in_the_exit_code(job, sheet):
    done = job(*sheet(2, extra=f"{'x' * 5000},Too long a title\n"), "--yes")
    assert (done.returncode, len(sheet.written())) == (1, 2)
    assert "row 4" in done.stdout.partition("Set aside")[2]


def test_a_cell_is_shown_as_text_and_written_as_it_is(terminal, sheet):
    cell = "[red]a[/red] **b** :smile: \x1b]0;title\x07 \x9b2J \u202egnp.exe"
    screen = terminal(*sheet(12, cell))
    screen.type("y\n")
    screen.expect("[red]a[/red] **b** :smile:")
    screen.expect("and 2 more")
    screen.expect(ASKED)
    screen.type("v\n")
    screen.expect("규칙 11")
    screen.expect(ASKED)
    assert sheet.written() == []
    screen.type("y\n")

    assert (screen.exit(), len(sheet.written())) == (0, 12)
    assert "12 done" in screen.text
    assert not any(mark.encode() in screen.raw for mark in ("\x1b]", "\x07", "\x9b2J", "\u202e"))


@pytest.mark.parametrize(
    ("keys", "status", "code"), [("n\n", "rejected", 3), ("\n", "proposed", 3), ("\x03", "proposed", 130)]
)
def test_any_other_answer_writes_nothing(terminal, sheet, user, keys, status, code):
    screen = terminal(*sheet())
    screen.expect(ASKED)
    screen.type(keys)
    assert (screen.exit(), newest_change(user)["status"], sheet.written()) == (code, status, [])


def test_ctrl_c_stops_an_import_and_the_counts_are_true(terminal, sheet, user):
    screen = terminal(*sheet(2000), "--yes")
    screen.expect("/ 2,000")
    screen.type("\x03")
    assert screen.exit() == 130
    change = newest_change(user)
    assert (change["status"], change["counts"]["done"]) == ("partial", len(sheet.written()))
    assert f"{change['counts']['pending']:,} not sent" in screen.text


def test_the_prompt_streams_stops_attaches_and_goes_on(terminal, model, sheet, user):
    model.script(held := says("Half \x1b]0;x\x07&#x202e; an answer", threading.Event()), says("Still here"))
    screen = terminal("chat", "--channel", "1003")
    screen.expect("> ")
    screen.type("Tell me\n")
    screen.expect("an answer")
    screen.type("\x03")
    screen.expect("Stopped.")
    assert held.hung_up.wait(30)
    for keys, reply in [
        ("Are you there?", "Still here"),
        ("/attach /no/such/file", "Cannot read"),
        (f"/attach {sheet()[1]}", "next message"),
        ("/import rules", ASKED),
        ("", "Nothing was written"),
        ("/review", ASKED),
        ("y", "1 done"),
    ]:
        if not screen.text.rstrip().endswith(":"):
            screen.expect("> ")
        screen.type(f"{keys}\n")
        screen.expect(reply)
        if reply == ASKED:
            screen.expect("later:")
    screen.expect("> ")
    screen.type("\x04")

    assert (screen.exit(), len(sheet.written())) == (0, 1)
    assert b"\x1b]" not in screen.raw and "\u202e" not in screen.text
    assert user.ok("GET", "/v1/chats")["items"][0]["id"] in screen.text


def test_a_models_write_waits_for_the_flag_and_can_be_undone(job, model, box):
    body = {"title": (title := secrets.token_hex(4)), "instruction": "See https://example.com/help"}
    proposing = calls("call_api", method="POST", path="/channels/1004/rules", body=body)

    def count():
        return [rule["title"] for rule in box.records("1004", "rules")].count(title)

    model.script(proposing, says("Proposed."), proposing, says("Proposed."))
    waiting = job("chat", "Add a rule", "--channel", "1004")
    assert (waiting.returncode, "Link: https://example.com/help" in waiting.stdout, count()) == (3, True, 0)
    reply = json.loads(job("chat", "Add a rule", "--channel", "1004", "--yes", "--json").stdout)
    assert (reply["text"], reply["changes"][0]["status"], count()) == ("Proposed.", "applied", 1)
    assert (job("chat", "/undo", "--chat", reply["chat_id"], "--yes").returncode, count()) == (0, 0)


def test_the_flag_does_not_approve_the_half_that_a_failed_run_proposed(job, model, user):
    write = {"method": "POST", "path": "/channels/1004/rules", "body": {"title": "Half", "instruction": "Hi"}}
    model.script(Turn(calls=[("call_api", write)]), fails(400))
    done = job("chat", "Add two rules", "--channel", "1004", "--yes")
    assert (done.returncode, done.stderr.count("\n"), newest_change(user)["status"]) == (2, 1, "proposed")


def test_piped_lines_are_messages_until_one_fails(job, model):
    model.script(says("하나"))
    done = job("chat", "--json", input="First\n\n/channel 9999999\nNever sent\n")
    first, second = map(json.loads, done.stdout.splitlines())
    assert (first["text"], second["status"], done.returncode, len(model.requests)) == (
        "하나",
        "refused",
        2,
        1,
    )


def test_the_rows_of_a_query_are_shown(job, model, tmp_path):
    (tmp_path / "sales.csv").write_text("item,amount\n[b]Tea,20\n[b]Tea,22\n")
    result = {"status": "done", "note": "", "writes": {"figures": "There."}}
    query = calls("query_tables", sql="SELECT item, sum(amount) FROM sales GROUP BY item")
    model.script(query, says(json.dumps(result)))
    done = job("chat", "/sql Add them up", "--file", tmp_path / "sales.csv")
    assert (done.returncode, "There." in done.stdout) == (0, True)
    assert ["[b]Tea", "42"] in [line.split() for line in done.stdout.splitlines()]


def test_a_korean_locale_gets_korean_unless_another_language_is_asked_for(job, sheet, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ko_KR.UTF-8")
    assert "생성 1건" in job(*sheet()).stdout
    assert "파일을 읽을 수 없습니다" in job("import", "absent.csv", "--channel", "1003").stderr
    assert "Cannot read" in job("import", "absent.csv", "--channel", "1003", "--language", "en").stderr


def test_every_way_of_attaching_takes_an_encoding(job, terminal, box, tmp_path):
    title, path = f"Καλημέρα {secrets.token_hex(4)}", tmp_path / "greek rules.csv"
    path.write_text(f"title,instruction\n{title},Γεια\n", encoding="cp1253")
    importing = ("import", path, "--channel", "1003", "--resource", "rules", "--yes", "--encoding")
    assert job(*importing, "windows-1253").returncode == 0
    assert title in [rule["title"] for rule in box.records("1003", "rules")]
    screen = terminal("chat", "--channel", "1003", "--file", path, "--encoding", "cp1253")
    for keys, reply in [
        ("/query SELECT title FROM greek_rules", title),
        (f"/attach {path} --encoding utf-8", "line 2"),
        (f'/attach "{path}" --encoding=cp1253', "next message"),
        ("/query SELECT title FROM greek_rules_2", title),
    ]:
        screen.expect("> ")
        screen.type(f"{keys}\n")
        screen.expect(reply)
