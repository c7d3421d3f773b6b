"""Notifications of change sets, and how a post is delivered."""

import json

import pytest

from deskhand.features.notifications.changes import LONG_WRITES
from tests.changes.job import Job, rules
from tests.features.notifications.receiver import CONSOLE, SECRET_PATH, receiving, settings_of, unread
from tests.support.client import eventually
from tests.support.server import serving


def test_a_second_approver_is_told_once_of_a_proposal_and_of_its_undo(stored_job, desk, receiver):
    server = stored_job.server
    job = Job(server, desk, user=server.client("<!channel>"), environment="production")
    change = job.preview(rules(2))
    assert receiver.wait(change["id"]).split("\n") == [
        "A proposal by &lt;!channel&gt; waits for a second approver.",
        f"production · {job.channel}",
        "2 to create",
        f"{CONSOLE}/?change={change['id']}",
    ]
    approver, read = server.client(channels=[job.channel]), f"/v1/chats/{job.chat}/read"
    assert (approver.post(read).status_code, unread(job.user)) == (404, [job.chat])
    assert (job.user.post(read).status_code, unread(job.user)) == (204, [])
    needs_nobody = stored_job.preview(rules(1))
    approver.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    receiver.wait(job.do(job.ended(change), "undo")["id"])
    assert [len(receiver.about(key)) for key in (change["id"], needs_nobody["id"], job.chat)] == [1, 0, 0]


def test_only_a_long_apply_that_ends_badly_is_told(job, desk, receiver):
    desk.fault = lambda write: 422 if write.number == 2 else None
    short = job.another(user=job.user)
    assert short.imported(rules(3))["status"] == "partial"
    desk.writes.clear()
    long = Job(job.server, desk, user=job.user, language="ko")
    assert long.imported(rules(LONG_WRITES))["status"] == "partial"
    assert unread(job.user) == [long.chat]
    heading, _, counts, _ = receiver.wait(long.chat).split("\n")
    assert heading.endswith("변경안이 모두 적용되지는 못했습니다.") and counts == "완료 99건, 실패 1건"


def test_an_agents_apply_that_ends_badly_links_to_the_set_which_its_approver_can_open(job, desk, receiver):
    agent = job.another(user=job.server.client(key=job.server.key(propose_only=True)))
    change = agent.preview(rules(1))
    desk.fault = lambda write: 422
    job.user.ok("POST", f"/v1/changes/{change['id']}/approve", json={"digest": change["digest"]})
    assert "was not fully applied" in receiver.wait(change["id"])
    assert job.user.ok("GET", f"/v1/changes/{change['id']}")["can"]["retry"]


@pytest.fixture
def own(desk, tmp_path):
    """A server and a receiver that a test may break."""
    with receiving() as receiver, serving(tmp_path, settings_of(desk, receiver, tmp_path)) as server:
        yield server, receiver
        assert "Traceback" not in server.log and SECRET_PATH not in server.log, server.log


def test_a_post_outlasts_faults_and_a_killed_server_and_so_does_the_news_of_its_apply(own, desk):
    server, receiver = own
    receiver.replies += [(429, {"Retry-After": "1"}), (503, {})]
    change = Job(server, desk, environment="production").preview(rules(1))
    eventually(lambda: "HTTP 503" in server.log)
    assert "tried again in 1 s: the webhook answered HTTP 429" in server.log

    job = Job(server, desk)
    desk.fault = lambda write: "hold"
    job.start(job.preview(rules(1)))
    eventually(lambda: desk.writes)
    server.kill()
    desk.unreadable.add(None)
    desk.release.set()
    server.start()
    assert receiver.wait(change["id"]).endswith(f"\n{server.url}/?change={change['id']}")
    assert "was not fully applied" in (text := receiver.wait(job.chat)) and "\n1 unknown\n" in text
    assert len(receiver.accepted) == 2


def test_a_redirect_is_not_followed_and_a_decided_proposal_is_not_retried(own, desk):
    server, receiver = own
    receiver.replies += [(307, {"Location": f"{receiver.origin}/elsewhere"}), None]
    job = Job(server, desk, environment="production")
    job.preview(rules(1))
    eventually(lambda: "is dropped: the webhook answered HTTP 307" in server.log)
    rejected = job.preview(rules(2))
    eventually(lambda: "without a whole answer" in server.log)
    job.do(rejected, "reject")
    receiver.replies += [(500, {})]
    receiver.wait(job.preview(rules(3))["id"])
    assert len(receiver.accepted) == 1
    assert [path for path, _, _ in receiver.requests] == [SECRET_PATH] * 4


def test_with_no_address_the_terminal_still_lists_a_chat_as_unread(desk, tmp_path):
    with serving(tmp_path, desk.pack(tmp_path / "pack", second_approver=True)) as server:
        job = Job(server, desk, title="Spring rules")
        job.another(user=job.user, title="Quiet")
        job.preview(rules(1))
        eventually(lambda: unread(job.user))
        server.env["DESKHAND_API_KEY"] = job.user.key
        lines = server.run("chats", "--url", server.url, "--language", "ko").stdout.splitlines()
        assert lines[0].startswith(job.chat) and lines[0].endswith("[읽지 않음] [승인 대기]  Spring rules")
        assert lines[1].endswith("Quiet") and "[" not in lines[1]
        server.run("chat", "/help", "--url", server.url, "--chat", job.chat)
        assert (
            json.loads(server.run("chats", "--url", server.url, "--unread", "--json").stdout)["items"] == []
        )
