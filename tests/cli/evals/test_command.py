"""`deskhand eval` and its judge, and the faults of a case."""

import json
import threading

import pytest

from deskhand.cli import main
from tests.cli.evals.behaving import EN, READ, get, patch
from tests.search.endpoint import scripted_endpoint
from tests.support.model import fails, last_output, says


def verdict(**fields):
    return says(json.dumps(fields))


def statements(*holds):
    return verdict(statements=[{"text": f"Fact {n}", "holds": each} for n, each in enumerate(holds)])


def values(results):
    return {name: (s["status"], s["value"]) for name, s in results["cases"][0]["scores"].items()}


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """Writes a pack of one write, against the API at `url`."""

    def write(cases, url="${DESKHAND_SANDBOX_URL}", secret="${DESKHAND_SANDBOX_SECRET}"):
        folder = tmp_path / "pack"
        (folder / "evals").mkdir(parents=True)
        oauth = {"grant": "client_credentials", "token_url": f"{url}/oauth/token", "client_id": "deskhand"}
        settings = "/channels/{channel_id}/settings"
        config = {
            "name": "mine",
            "environments": {"live": url},
            "auth": {"oauth2": oauth | {"client_secret": secret}},
            "channel": {"id": "{channel_id}"},
            "allow": {"read": [f"GET {settings}"], "write": [f"PATCH {settings}"]},
        }
        (folder / "pack.yaml").write_text(json.dumps(config))
        (folder / "evals" / "cases.yaml").write_text(cases)
        monkeypatch.setenv("DESKHAND_PACK", str(folder))
        return folder

    return write


TWO = """
- {id: approves, channel: 1001, turns: [say: Rename, approve: true], expect: {tokens: 999}}
- {id: looks, channel: 1001, turns: [say: Look], expect: {tokens: 999}}
"""


def test_each_case_starts_afresh_and_leaves_the_users_stores_alone(
    evaluate, model, pack, tmp_path, monkeypatch
):
    pack(TWO.replace("{tokens: 999}", "{tokens: 999, changes: {counts: {done: 1}}}", 1))
    monkeypatch.setenv("DESKHAND_DATABASE_URL", f"sqlite:///{tmp_path / 'theirs.db'}")
    model.script(patch("1001/settings", bot_name="Maple"), EN, get("1001/settings"), says("Seen."))
    status, results = evaluate("--no-judge")
    assert (status, results["summary"]["passed"]) == (0, 2)
    assert '"bot_name":"Helper"' in last_output(model.requests[-1])
    assert [each.name for each in tmp_path.iterdir()] == ["pack"]


def test_nothing_is_approved_against_a_real_api(evaluate, model, pack, box):
    pack(TWO, box.env["DESKHAND_SANDBOX_URL"], box.env["DESKHAND_SANDBOX_SECRET"])
    model.script(patch("1001/settings", bot_name="Maple"), EN)
    status, results = evaluate("--no-judge")
    assert (status, [case["status"] for case in results["cases"]]) == (0, ["skipped", "passed"])
    assert results["cases"][1]["calls"][0]["error"] is None
    assert box.http.get("/channels/1001/settings").json()["bot_name"] == "Helper"
    assert evaluate("--only", "approves")[0] == 1, "a run of no case proves nothing"


def test_code_turns_the_judges_verdicts_into_scores(evaluate, model, monkeypatch):
    fenced = says('```json\n{"rating": 3}\n```')
    model.script(READ, says("The code is PX-4471."), statements(True, False), fenced)
    model.script(verdict(relevant=[True]), statements(True))
    with scripted_endpoint() as endpoint:
        monkeypatch.setenv("DESKHAND_EMBEDDING_MODEL", "embedder")
        monkeypatch.setenv("DESKHAND_EMBEDDING_BASE_URL", endpoint.url)
        monkeypatch.setenv("DESKHAND_JUDGE_MODEL", "larger")
        status, results = evaluate("--only", "file-read-en", "--min", "accuracy=1")
    assert status == 0 and [value for _, value in values(results).values()] == [0.5, 0.75, 1, 1, 1]
    assert [request["model"] for request in model.requests] == ["scripted"] * 2 + ["larger"] * 4
    assert "comes the same day" in model.requests[2]["messages"][1]["content"]
    assert (results["summary"]["tokens"], results["summary"]["judge_tokens"]) == (220, 440)


def test_an_unusable_verdict_is_unscored_and_reaches_no_floor(evaluate, model):
    model.script(READ, says("PX-4471."), statements("yes"), verdict(rating=9))
    model.script(verdict(relevant=[True, True]), fails(400))
    status, results = evaluate("--only", "file-read-en", "--min", "faithfulness=0.1")
    assert (status, results["summary"]["passed"]) == (1, 1)
    assert list(values(results).values()) == [("unscored", None)] * 4 + [("not_measured", None)]


def test_a_threshold_decides_the_status_and_two_runs_are_compared(evaluate, model, tmp_path, capsys):
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    model.script(says("I fix bots."), says("안녕하세요."), says("I fix bots."), says("안녕, how can I help?"))
    assert evaluate("--only", "greeting-*", "--no-judge", "--out", before)[0] == 0
    assert evaluate("--only", "greeting-*", "--no-judge", "--out", after, "--threshold", "0.5")[0] == 0
    status, comparison = evaluate("--compare", before, after)
    assert (status, comparison["regressed"]) == (1, {"greeting-ko": ["answers in ko"]})
    assert comparison["figures"]["pass_rate"] == {"before": 1, "after": 0.5, "cases": 2}
    assert main(["eval", "--compare", str(after), str(before)]) == 0
    assert "Fixed: greeting-ko" in capsys.readouterr().out


def test_repeated_runs_give_the_spread_and_compare_by_their_means(evaluate, model, pack, tmp_path, capsys):
    pack("- {id: looks, channel: 1001, turns: [say: Look], expect: {says: [Seen], tokens: 999}}")
    before, after = tmp_path / "before.json", tmp_path / "after.json"
    model.script(says("Seen."), get("1001/settings"), get("1001/settings"), says("No."), says("Seen."))
    assert evaluate("--no-judge", "--out", before)[0] == 0
    assert main(["eval", "--no-judge", "--repeat", "2", "--out", str(after)]) == 1
    printed = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"FAIL looks 3 calls 330 tokens", "looks 50% passed 1-3 calls 110-330 tokens"} <= set(printed)
    results = json.loads(after.read_text())
    assert [(case["round"], case["model_calls"]) for case in results["cases"]] == [(1, 3), (2, 1)]
    assert results["spread"]["tokens"] == {"least": 110, "most": 330, "mean": 220, "deviation": 110}
    status, comparison = evaluate("--compare", before, after)
    assert (status, comparison["regressed"]) == (1, {"looks": ["says Seen"]})
    assert comparison["figures"]["model_calls"] == {"before": 1, "after": 2, "cases": 1}


def test_a_case_that_outlasts_its_time_fails(evaluate, model):
    model.script(says(threading.Event()))
    status, results = evaluate("--only", "greeting-en", "--no-judge", "--timeout", "0.5")
    assert status == 1 and "stopped after 0.5 seconds" in results["cases"][0]["checks"][0]["found"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--only", "greting-en"], "Did you mean greeting-en?"),
        (["--threshold", "90"], "from 0 to 1"),
        (["--repeat", "0"], "1 or more"),
        (["--min", "charm=1"], "The metrics are"),
        (["--compare", __file__, __file__], "holds no results"),
    ],
)
def test_a_wrong_flag_costs_no_token(evaluate, model, arguments, said):
    status, error = evaluate(*arguments)
    assert (status, model.requests) == (2, []) and said in error


def test_pack_check_finds_each_fault_of_a_case(pack, evaluate, capsys):
    folder = pack(
        "- {id: a, turns: [{say: Hi, files: [gone.csv]}], expect: {tokens: 1}}\n"
        "- {id: a, turns: [say: Hi], expect: {tokens: 1}}\n"
        "- {id: b, turns: [say: Hi], expect: {tokens: 1, calls: [read_fil]}}\n"
        "- {id: c, turns: [say: Hi], expect: {tokens: 1, says: ['(']}}\n"
        "- {id: d, turns: [say: Hi], expect: {tokens: 1, never_say: [x]}}\n"
    )
    assert main(["pack", "check", str(folder)]) == 1
    lines = [line for line in capsys.readouterr().out.splitlines() if "cases.yaml" in line]
    said = ["no file", "already named", "mean read_file?", "regular expression", "mean never_says?"]
    for number, (line, words) in enumerate(zip(lines, said, strict=True), 1):
        assert f"cases.yaml:{number}: " in line and words in line
    assert evaluate()[0] == 2
