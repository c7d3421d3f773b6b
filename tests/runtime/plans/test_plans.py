"""The engine, on a pack of small scenes."""

import io
import threading
import zipfile

import pytest
import yaml

from tests.runtime.plans.playing import answers, file_of, newest_plan, part_of, plan, statuses, told, writes
from tests.support.client import eventually
from tests.support.model import calls, fails, last_output, says
from tests.support.server import serving

PACK = """
name: small
environments: {sandbox: "${DESKHAND_SANDBOX_URL}"}
auth:
  oauth2:
    grant: client_credentials
    token_url: ${DESKHAND_SANDBOX_URL}/oauth/token
    client_id: deskhand
    client_secret: ${DESKHAND_SANDBOX_SECRET}
channel: {id: "{channel_id}", list: GET /channels, items: channels}
allow:
  read: ["GET /channels/{channel_id}/settings"]
"""
HOOKS = """
from deskhand.packs.hooks import Hooks
hooks = Hooks()

@hooks.scene_check()
def polite(writes, inputs):
    if "please" not in writes["letter"]:
        yield "Say please."
"""
SETTINGS = "[{tool: call_api, arguments: {method: GET, path: '/channels/{task}/settings'}}]"
TREE = "{$ref: '#/$defs/node', $defs: {node: {type: array, items: {$ref: '#/$defs/node'}}}}"
SCENES = {
    "left": {"writes": "{a: text}"},
    "right": {"writes": "{b: {type: object, required: [n]}}"},
    "join": {"needs": "[a]", "sees": "[b]", "writes": "{c: text}", "says": "c"},
    "review": {"needs": "[a]", "sends_back": "left"},
    "letter": {
        "command": "letter",
        "pattern": "^dear ",
        "tools": "[call_api]",
        "requires": "[call_api]",
        "checks": "[polite]",
        "turns": 3,
        "writes": "{letter: text}",
        "says": "letter",
    },
    "peek": {"model": "false", "command": "peek", "before": SETTINGS, "writes": "{p: text}", "says": "p"},
    "tree": {"command": "tree", "writes": f"{{t: {TREE}}}"},
    "look": {"pattern": "does it look", "before": "[{tool: diagnose_channel}]"},
    "split": {"writes": "{axes: list}"},
    "dig": {"writes": "{found: text}"},
    "sum": {"needs": "[found]", "writes": "{total: text}", "checks": "[every-part]", "says": "total"},
    "gather": {"sees": "[thread, files]", "claims": "true", "writes": "{notes: text}"},
    "write": {"sees": "[claims, notes]", "writes": "{essay: text}", "checks": "[cited]", "says": "essay"},
}
READ = calls("call_api", method="GET", path="/channels/1001/settings")


@pytest.fixture(scope="module")
def size():
    """The inbound tests run plans on both sizes."""
    return "one-process"


@pytest.fixture(scope="module")
def server_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "scenes").mkdir()
    (folder / "pack.yaml").write_text(PACK)
    (folder / "pack.py").write_text(HOOKS)
    for name, keys in SCENES.items():
        front = "".join(f"{key}: {value}\n" for key, value in keys.items())
        text = f"---\nname: {name}\ndescription: Does {name}.\n{front}---\nPlay <{name}>."
        (folder / "scenes" / f"{name}.md").write_text(text)
    return {"DESKHAND_PACK": str(folder), "DESKHAND_LEASE_SECONDS": "4"}


def test_a_plain_question_costs_one_call_and_no_plan(user, model):
    events = user.say(user.chat(), "What can you do?")
    assert (len(model.requests), events.activities("plan")) == (1, [])


def test_triage_can_do_nothing(user, cast, model):
    cast["default"] = plan()
    events = user.say(user.chat(), "Thanks!")
    assert (events.ending, events.text, len(model.requests)) == ("success", "", 1)
    assert newest_plan(events)["steps"] == []


def test_independent_steps_run_side_by_side_and_see_only_what_they_declare(user, cast):
    both = threading.Event()
    cast["default"] = plan({"scene": "left", "task": "go left"}, "right", "join")
    cast["<left>"] = answers(writes={"a": "apples"}, hold=both)
    cast["<right>"] = answers(writes={"b": {"n": 7}}, hold=both)
    cast["<join>"] = writes(c="Seven apples.")
    with user.sending(user.chat(), "a private remark") as stream:
        assert statuses(stream.until(lambda e: e.activities("plan"))) == ["running", "running", "pending"]
        eventually(lambda: cast.count("<left>") and cast.count("<right>"))
        both.set()
        events = stream.rest()
    assert (events.text, statuses(events), cast.count("default")) == ("Seven apples.", ["done"] * 3, 1)
    [join], [left] = cast.requests["<join>"], cast.requests["<left>"]
    assert "apples" in told(join) and "n: 7" in told(join)
    assert "go left" in told(left) and "go left" not in told(join)
    assert "private" not in told(left) + told(join)
    assert join["temperature"] == 0.1 and not join.get("tools")


def test_an_incoherent_plan_runs_nothing_and_is_corrected(user, cast):
    cast["default"] = [plan("join", "left"), plan("left", "join")]
    cast["<left>"], cast["<join>"] = writes(a="x"), writes(c="Joined.")
    events = user.say(user.chat(), "Join things")
    assert "Step 1 (join) needs a, which does not exist yet. Step 2 writes it" in events.results[0]
    assert (events.text, cast.count("<left>"), cast.count("<join>")) == ("Joined.", 1, 1)


def test_with_nothing_to_resume_the_steps_beside_that_flag_count(user, cast):
    tried = ([], [{"scene": "Plan Step 1"}], [{"scene": "left"}, {"scene": "join"}])
    cast["default"] = [calls("submit_plan", steps=steps, resume=True) for steps in tried]
    cast["<left>"], cast["<join>"] = writes(a="x"), writes(c="Joined.")
    events = user.say(user.chat(), "Join things")
    assert "nothing_to_resume" in events.results[0]
    assert "no scene Plan Step 1" in events.results[1] and "without a plan" in events.results[1]
    assert events.text == "Joined."


def test_the_triage_closes_a_plan_from_the_index_and_not_from_the_results(user, cast):
    cast["default"] = [plan("left"), says("It is saved.")]
    cast["<left>"] = answers(note="Wrote a.", writes={"a": "a long body"})
    assert user.say(user.chat(), "Do it").text == "It is saved."
    closing = told(cast.requests["default"][1])
    assert "Wrote a." in closing and "a.md (file_id file_" in closing and "a long body" not in closing


def test_each_failed_check_goes_back_with_its_complaint(user, cast):
    letter = writes(letter="Pay, please.")
    cast["<letter>"] = [says("Here you go!"), letter, READ, writes(letter="Pay."), letter]
    events = user.say(user.chat("1001"), "/letter ask for payment")
    assert (events.text, cast.count("default")) == ("Pay, please.", 0)
    history = told(cast.requests["<letter>"][-1])
    for complaint in ("must be JSON", "No call of call_api has succeeded", "Say please."):
        assert complaint in history


def test_a_scene_fails_visibly_after_three_corrections(user, cast):
    cast["<letter>"] = writes(letter="please")
    events = user.say(user.chat("1001"), "Dear sir, a letter")
    assert (events.ending, events.text, cast.count("<letter>")) == ("plan_failed", "", 4)
    assert "No call of call_api" in events[-1]["message"]


def test_a_scene_has_only_its_own_tools_and_turns(user, cast):
    cast["<letter>"] = calls("select_channel", query="1002")
    events = user.say(chat := user.chat("1001"), "/letter")
    assert (events.ending, cast.count("<letter>")) == ("plan_failed", 3)
    assert "no such tool" in last_output(cast.requests["<letter>"][-1])
    assert user.ok("GET", f"/v1/chats/{chat}")["channel"] == "1001"


def test_a_scene_without_a_model_passes_the_same_guardrails(user, model):
    chat = user.chat("1001")
    assert "bot_name" in user.say(chat, "/peek 1001").text
    assert user.say(chat, "/peek 1002").ending == "plan_failed"
    assert model.requests == []


def test_a_before_that_fails_says_why_and_leaves_the_chat_usable(user, cast):
    events = user.say(chat := user.chat(), "How does it look?")
    assert (events.ending, cast.count("<look>")) == ("plan_failed", 0)
    assert "channel" in events[-1]["message"]
    assert user.say(chat, "Something else").text == "All done."


def test_a_failed_step_and_a_refusal_are_in_the_chats_language(user, cast):
    user.say(chat := user.chat("1001"), "안녕하세요")
    assert user.say(chat, "/resume").text == "이 대화에는 끝나지 않은 계획이 없습니다."
    events = user.say(chat, "/peek 1002")
    note = newest_plan(events)["steps"][0]["note"]
    assert "채널" in note and f"1단계(peek) 실패: {note}" in events[-1]["message"]


def test_a_retry_resumes_at_the_failed_step(user, cast):
    cast["default"] = plan("left", "right", "join")
    cast["<left>"] = [fails(400), writes(a="x")]
    cast["<right>"], cast["<join>"] = writes(b={"n": 1}), writes(c="Joined.")
    events = user.say(chat := user.chat(), "Go")
    assert (events.ending, statuses(events)) == ("plan_failed", ["failed", "done", "pending"])
    assert "Joined." in user.post(f"/v1/chats/{chat}/retry").text
    assert [cast.count(each) for each in ("default", "<left>", "<right>", "<join>")] == [1, 2, 1, 1]
    assert user.say(chat, "/resume")[-1]["result"] == {"refused": "nothing_to_resume"}


def test_stop_keeps_finished_steps_for_resume(user, cast):
    held = answers(hold=threading.Event())
    cast["default"], cast["<left>"] = plan("left", "join"), writes(a="x")
    cast["<join>"] = [held, writes(c="Joined.")]
    with user.sending(chat := user.chat(), "Go") as stream:
        eventually(lambda: cast.count("<join>"))
        user.ok("POST", f"/v1/chats/{chat}/cancel")
        events = stream.rest()
    assert (events.ending, newest_plan(events)["status"]) == ("cancelled", "stopped")
    assert held.hung_up.wait(10)
    cast["default"] = says("It stopped at the second step.")
    user.say(chat, "Where are we?")
    assert "Pick up at step 2" in told(cast.requests["default"][-1])
    assert (user.say(chat, "/resume").text, cast.count("<left>")) == ("Joined.", 1)


def test_a_killed_plan_carries_on_by_itself_and_continues_on_another_model(server, user, cast):
    cast["default"], cast["<left>"] = plan("left", "join"), writes(a="kept apples")
    cast["<join>"] = [answers(hold=threading.Event()), answers("blocked", blockers=["How many?"])]
    with serving(server.folder, server.env, {"DESKHAND_MODEL": "another"}) as doomed:
        with doomed.client(key=user.key).sending(chat := user.chat("1001"), "Go"):
            eventually(lambda: cast.count("<join>"))
        cast["default"] = says("How many?")
        doomed.kill()
    events = user.events(chat)
    assert (events.ending, statuses(events), events.text) == ("success", ["done", "blocked"], "How many?")
    assert [request["model"] for request in cast.requests["<left>"]] == ["another"]

    later, labels = user.chat(), {"metadata": {"year": "2024"}}
    user.ok("PATCH", f"/v1/files/{user.upload(chat, 'z.md', 'Apples')['id']}/metadata", json=labels)
    assert "1 of 2 steps" in user.say(later, f"/continue {chat}").text
    user.ok("DELETE", f"/v1/chats/{chat}")
    [copy] = (each for each in user.ok("GET", f"/v1/chats/{later}/files")["items"] if each["name"] == "z.md")
    assert user.ok("GET", f"/v1/files/{copy['id']}/metadata") == labels
    cast["default"], cast["<join>"] = calls("submit_plan", resume=True), writes(c="Three.")
    assert user.say(later, "Three of them").text == "Three."
    assert "How many?" in told(cast.requests["default"][-1])
    assert "kept apples" in told(cast.requests["<join>"][-1])
    assert (cast.count("<left>"), user.ok("GET", f"/v1/chats/{later}")["channel"]) == (1, "1001")


def test_a_server_that_stops_hands_its_plan_over(server, user, cast):
    cast["default"], cast["<left>"] = plan("left", "join"), writes(a="x")
    cast["<join>"] = [answers(hold=threading.Event()), writes(c="Joined.")]
    with serving(server.folder, server.env) as leaving:
        with leaving.client(key=user.key).sending(chat := user.chat(), "Go"):
            eventually(lambda: cast.count("<join>"))
        leaving.stop()
    events = user.events(chat)
    assert (events.ending, events.text, newest_plan(events)["status"]) == ("success", "Joined.", "done")
    assert (cast.count("default"), cast.count("<left>")) == (1, 1)


def test_a_blocked_step_gets_the_reply_even_after_another_plan(user, cast):
    cast["default"] = [plan("left", "join"), says("Which fruit?"), calls("submit_plan", resume=True)]
    cast["<left>"] = [answers("blocked", blockers=["Which fruit?"]), writes(a="x")]
    cast["<join>"] = writes(c="Joined.")
    user.say(chat := user.chat("1001"), "Go")
    assert "bot_name" in user.say(chat, "/peek 1001").text
    assert user.say(chat, "Persimmons").text == "Joined."
    assert told(cast.requests["default"][-1]).count("Pick up at step 1 of plan 1") == 2
    assert 'You asked ["Which fruit?"]. The reply: "Persimmons"' in told(cast.requests["<left>"][-1])


def test_a_plan_that_was_done_another_way_is_not_resumed(user, model):
    chat = user.chat("1001")
    assert user.say(chat, "/peek 1002").ending == "plan_failed"
    user.say(chat, "/peek 1001")
    assert user.say(chat, "/resume")[-1]["result"] == {"refused": "nothing_to_resume"}


@pytest.mark.parametrize("steps", [("left", "review", "join"), ("left", "join", "review")])
def test_nothing_is_left_resting_on_work_that_was_sent_back(user, cast, steps):
    cast["default"] = plan(*steps)
    cast["<left>"] = [writes(a="a wrong draft"), writes(a="a mended draft")]
    cast["<review>"] = [answers("redo", "Mend it."), answers()]
    cast["<join>"] = lambda request: writes(c="Mended." if "a mended draft" in told(request) else "Wrong.")
    assert user.say(user.chat(), "Go").text == "Mended."


def test_a_command_keeps_its_lines_and_a_schema_its_references(user, cast):
    deep = says('{"status": "done", "note": "", "writes": {"t": %s}}' % ("[" * 400 + "]" * 400))
    cast["<tree>"] = [deep, writes(t=[[7]]), writes(t=[[], [[]]])]
    assert user.say(user.chat(), " /Tree Draw:\n- a\n  - b").ending == "success"
    history = told(cast.requests["<tree>"][-1])
    for expected in ("Your task: Draw:\n- a\n  - b", "nested more than", "7 is not of type 'array'"):
        assert expected in history


def test_parts_that_no_database_could_store_are_mended(user, cast):
    cast["default"] = [plan("split", {"scene": "dig", "each": "axes"}), says("Dug.")]
    cast["<split>"], cast["<dig>"] = writes(axes=["a\0", "b\ud800"]), writes(found="x")
    events = user.say(user.chat(), "Dig")
    assert [part["name"] for part in newest_plan(events)["steps"][1]["parts"]] == ["a\ufffd", "b\ufffd"]
    assert events.text == "Dug."


@pytest.mark.one_process
def test_a_result_that_cannot_be_stored_fails_its_step_and_is_retried(server, user, cast):
    folder = server.folder / "data" / "files"
    cast["default"], cast["<left>"], cast["<join>"] = plan("left", "join"), writes(a="x"), writes(c="Joined.")
    away = folder.rename(folder.with_name("away"))
    try:
        events = user.say(chat := user.chat(), "Go")
    finally:
        away.rename(folder)
    assert (events.ending, statuses(events)) == ("plan_failed", ["failed", "pending"])
    assert "The files folder failed" in events[-1]["message"]
    assert "Joined." in user.post(f"/v1/chats/{chat}/retry").text


def test_a_workspace_is_its_owners_alone(server, user, cast):
    cast["default"], cast["<left>"] = [plan("left"), says("Saved.")], writes(a="x")
    user.say(chat := user.chat(), "Go")
    stranger = server.client()
    assert stranger.say(stranger.chat(), f"/continue {chat}")[-1]["result"] == {"refused": "chat_not_found"}
    for route in ("workspace", "workspace.zip"):
        assert stranger.get(f"/v1/chats/{chat}/{route}").status_code == 404


def test_a_review_sends_work_back_twice_at_most(user, cast):
    cast["default"] = [plan("left", "review"), says("Reviewed.")]
    cast["<left>"] = writes(a="a draft")
    cast["<review>"] = [*[answers("redo", "Add the dates.")] * 3, answers()]
    events = user.say(user.chat(), "Go")
    assert (statuses(events), cast.count("<left>")) == (["done", "done"], 3)
    assert "Add the dates." in told(cast.requests["<left>"][-1])
    assert "'redo' is not one of" in told(cast.requests["<review>"][-1])


def test_workers_leave_markers_and_only_failed_ones_run_again(user, cast):
    def dig(request):
        return {"b": fails(400), "../c": answers("blocked", blockers=["No map."])}.get(
            part_of(request), writes(found="gold in a")
        )

    cast["default"] = plan("split", {"scene": "dig", "each": "axes"}, "sum")
    cast["<split>"], cast["<dig>"] = writes(axes=["a", "b", "../c"]), dig
    events = user.say(chat := user.chat(), "Dig")
    step = newest_plan(events)["steps"][1]
    assert (events.ending, step["ended"]) == ("plan_failed", 3)
    assert [part["status"] for part in step["parts"]] == ["done", "failed", "blocked"]

    cast["<dig>"] = lambda request: writes(found=f"silver in {part_of(request)}")
    cast["<sum>"] = [writes(total="a and b"), writes(total="a, b and ../c")]
    assert user.say(chat, "/resume").text == "a, b and ../c"
    assert sorted(map(part_of, cast.requests["<dig>"][3:])) == ["../c", "b"]
    assert "not mentioned: ../c" in told(cast.requests["<sum>"][-1])
    assert "gold in a" in told(cast.requests["<sum>"][0])

    with zipfile.ZipFile(io.BytesIO(user.get(f"/v1/chats/{chat}/workspace.zip").content)) as folder:
        assert all(name.endswith((".md", ".yaml")) and ".." not in name for name in folder.namelist())
        assert folder.read("workspace/results/found-a.md") == b"gold in a"
        assert b"Plan 1 is done" in folder.read("workspace/INDEX.md")
        assert len(yaml.safe_load(folder.read("workspace/plans/1.yaml"))["markers"]) == 6


def test_a_workers_input_is_bounded(user, cast):
    parts = [f"p{n}" for n in range(8)]
    cast["default"] = plan({"scene": "dig", "each": parts}, "sum")
    cast["<dig>"], cast["<sum>"] = writes(found="가" * 10_000), writes(total=" ".join(parts))
    assert user.say(user.chat(), "Dig").ending == "success"
    given = told(cast.requests["<sum>"][0])
    assert len(given.encode()) < 30_000 and given.count("[Cut here.]") == 8


def test_claims_are_checked_against_their_sources(user, cast):
    chat = user.chat()
    policy = user.upload(chat, "policy.md", "# Policy\n\nRefunds take\nSEVEN days.\n")["id"]
    sheet = user.upload(chat, "fees.csv", "Item,Fee\nReturn,3000\n교환,무료\n")["id"]

    def claims(refund):
        def turn(request):
            found = [
                {"claim": "A week.", "source": policy, "quote": refund},
                {"claim": "Free.", "source": sheet, "quote": "교환 | 무료"},
                {"claim": "Urgent.", "source": file_of(request, "thread"), "quote": "by Friday"},
                {"claim": "Abroad too.", "source": "UNKNOWN"},
            ]
            return answers(writes={"notes": "n"}, claims=found)

        return turn

    cast["default"] = plan("gather", "write")
    cast["<gather>"] = [claims("Refunds take ten days"), claims("refunds take seven days")]
    cast["<write>"] = [writes(essay="A week [C1, C9]."), writes(essay="A week, free [C1, C2].")]
    events = user.say(chat, "I need it by Friday")
    assert "is not in policy.md" in told(cast.requests["<gather>"][-1])
    assert "[C9] is not a known claim" in told(cast.requests["<write>"][-1])
    week, free = events.activities("claims")[0]["claims"]
    assert (week["line"], free["row"], events.text) == (3, 3, "A week, free [C1, C2].")
    passage = user.ok("GET", f"/v1/files/{sheet}/passage", params={"sheet": free["sheet"], "row": 3})
    assert passage["items"][-1] == {"number": 3, "page": None, "text": "교환 | 무료"}
    assert user.get(f"/v1/files/{policy}/passage?line=99").status_code == 404
    workspace = user.ok("GET", f"/v1/chats/{chat}/workspace")
    assert [claim["source"] == "UNKNOWN" for claim in workspace["claims"]] == [False, False, False, True]

    notes = next(each["file_id"] for each in workspace["results"] if each["name"] == "essay")
    circular = answers(writes={"notes": "n"}, claims=[{"claim": "x", "source": notes, "quote": "A week"}])
    cast["default"], cast["<gather>"] = plan("gather"), circular
    assert "a model wrote essay.md" in user.say(chat, "Again")[-1]["message"]
