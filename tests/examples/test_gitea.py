"""examples/gitea, against a real Gitea."""

import shutil

import pytest

from tests.changes.job import Job
from tests.examples.gitea import USER, gitea
from tests.examples.importing import EXAMPLES, checks, counts, diagnose, preview
from tests.records.shop import edited, rows_of, workbook
from tests.support.model import calls, says
from tests.support.server import serving

TOPICS = ["환불", "배송", "결제", "회원", "쿠폰", "교환", "주문", "상품", "적립금", "영수증"]
# Gitea stores a colour in lower case and without its #.
LABELS = [(f"{TOPICS[n % 10]} 문의 {n}", f"#{n * 83_001:06X}", f"{n}번 분류입니다") for n in range(1, 201)]
SHEET = [["라벨 목록"], [], ["라벨 이름", "색상", "설명"], *LABELS]


@pytest.fixture(scope="module")
def api():
    with gitea() as running:
        yield running


@pytest.fixture(scope="module")
def server_settings(api, tmp_path_factory):
    spec = tmp_path_factory.mktemp("spec") / "swagger.v1.json"
    spec.write_bytes(api.get(f"{api.url}/swagger.v1.json").raise_for_status().content)
    pack = {"DESKHAND_PACK": str(EXAMPLES / "gitea"), "GITEA_SPEC": str(spec)}
    return pack | {"GITEA_URL": api.url, "GITEA_TOKEN": api.token}


def post(api, path, **values):
    return api.post(path, json=values).raise_for_status().json()


def repository(api, name, **values):
    return post(api, "/user/repos", name=name, **values)["full_name"]


def labels(api, repo):
    pages = (api.get(f"/repos/{repo}/labels", params={"page": n, "limit": 50}).json() for n in range(1, 11))
    return sorted((each["name"], each["color"], each["description"]) for page in pages for each in page)


def test_the_pack_agrees_with_giteas_own_spec(server):
    checked = server.run("pack", "check", EXAMPLES / "gitea")
    assert (checked.returncode, "warning" in checked.stdout) == (0, False), checked.stdout


def test_a_repository_is_diagnosed(api, user):
    repo = repository(api, "neglected", auto_init=True)
    assert checks(diagnose(user, repo)) == ["no-description", "no-labels", "unprotected-default-branch"]

    for _ in range(2):
        post(api, f"/repos/{repo}/labels", name="버그", color="#ff0000")
    milestone = post(api, f"/repos/{repo}/milestones", title="1차 출시")["id"]
    post(api, f"/repos/{repo}/issues", title="끝난 일", milestone=milestone, closed=True)
    post(api, f"/repos/{repo}/branch_protections", rule_name="main")
    api.patch(f"/repos/{repo}", json={"description": "문서", "archived": True}).raise_for_status()
    assert checks(diagnose(user, repo)) == ["archived", "duplicate-label", "finished-milestone"]


def test_a_repository_with_no_commit_is_diagnosed_too(api, user):
    assert checks(diagnose(user, repository(api, "new", description="New"))) == ["no-labels"]


def test_200_korean_labels_are_imported_once_and_undone(server, api):
    repo = repository(api, "support")
    post(api, f"/repos/{repo}/labels", name="기존 라벨", color="#00aabb")
    before = labels(api, repo)
    user = server.client(channels=[repo], role="admin")
    chat, second_chat = user.chat(repo), user.chat(repo)

    assert counts(preview(user, chat, SHEET)) == {"pending": 200}
    assert labels(api, repo) == before
    assert counts(user.approve(chat)) == {"done": 200}
    written = [(name, color[1:].lower(), description) for name, color, description in LABELS]
    assert labels(api, repo) == sorted(before + written)
    first_page = api.get(f"/repos/{repo}/labels", params={"page": 1, "limit": 100})
    assert len(first_page.json()) == 50, "Gitea no longer has the silent limit that this test goes past"

    assert counts(preview(user, second_chat, SHEET)) == {"unchanged": 200}
    trail = user.ok("GET", "/v1/audit", params={"chat_id": second_chat, "action": "call"})["items"]
    assert {row["method"] for row in trail} == {"GET"}

    user.say(chat, "/undo")
    assert counts(user.approve(chat)) == {"done": 200}
    assert labels(api, repo) == before


def test_an_edit_is_undone_and_a_bad_colour_is_never_sent(api, user):
    repo = repository(api, "edits")
    post(api, f"/repos/{repo}/labels", name="버그", color="#ff0000", description="전")
    before, chat = labels(api, repo), user.chat(repo)
    rows = [["라벨", "색상", "설명"], ["버그", "#00FF00", "후"], ["질문", "초록", ""]]
    assert counts(preview(user, chat, rows)) == {"pending": 1, "quarantined": 1}
    user.approve(chat)
    assert labels(api, repo) == [("버그", "00ff00", "후")]
    user.say(chat, "/undo")
    user.approve(chat)
    assert labels(api, repo) == before


def test_a_closed_milestone_is_not_created_again(api, user):
    repo = repository(api, "releases")
    post(api, f"/repos/{repo}/milestones", title="지난 출시", state="closed")
    rows = [["마일스톤", "설명"], ["지난 출시", ""], ["다음 출시", "봄"]]
    assert counts(preview(user, user.chat(repo), rows)) == {"pending": 1, "unchanged": 1}


@pytest.fixture
def server_without_python(server_settings, tmp_path):
    pack = shutil.copytree(EXAMPLES / "gitea", tmp_path / "pack", ignore=shutil.ignore_patterns("*.py"))
    with serving(tmp_path, server_settings | {"DESKHAND_PACK": str(pack)}) as running:
        yield running


def issues(api, repo):
    """Each issue's labels, milestone and comments, by its title."""
    return {
        each["title"]: (
            sorted(label["name"] for label in each["labels"]),
            each["milestone"] and each["milestone"]["title"],
            [one["body"] for one in api.get(f"/repos/{repo}/issues/{each['number']}/comments").json()],
        )
        for each in api.get(f"/repos/{repo}/issues", params={"state": "all"}).json()
    }


def test_issues_name_their_labels_and_milestone_and_take_comments(api, server_without_python):
    repo = repository(api, "tracker")
    post(api, f"/repos/{repo}/labels", name="버그", color="#ff0000")
    job = Job(server_without_python, channel=repo)
    book = workbook(
        comments=[["이슈", "댓글"], ["결제 오류", "재현했습니다"], ["Slow search", "재현했습니다"]],
        issues=[
            ["이슈", "라벨", "마일스톤"],
            ["결제 오류", "긴급, 버그", "1차 출시"],
            ["Slow search", "버그", None],
        ],
        labels=[["라벨", "색상"], ["긴급", "00aabb"]],
    )
    assert counts(job.imported(book)) == {"done": 6}
    imported = {
        "결제 오류": (["긴급", "버그"], "1차 출시", ["재현했습니다"]),
        "Slow search": (["버그"], None, ["재현했습니다"]),
    }
    assert issues(api, repo) == imported
    assert counts(job.preview(book)) == {"unchanged": 5}

    export = job.export("issues")
    row = {each["title"]: number for number, each in enumerate(rows_of(export), 2)}
    assert counts(job.preview(edited(export, {2: {"labels": "긴급"}}))) == {"quarantined": 1, "unchanged": 1}
    edits = {
        row["결제 오류"]: {"milestone": "#CLEAR"},
        row["Slow search"]: {"title": "검색", "milestone": "1차 출시"},
    }
    assert counts(job.imported(edited(export, edits))) == {"done": 2}
    assert counts(job.imported(edited(job.export("comments"), {2: {"body": "고쳤습니다"}}))) == {
        "done": 1,
        "unchanged": 1,
    }
    now = issues(api, repo)
    assert (now["결제 오류"][1], now["검색"][1]) == (None, "1차 출시")
    assert sorted(comment for *_, comments in now.values() for comment in comments) == [
        "고쳤습니다",
        "재현했습니다",
    ]

    for restored in (None, imported, {}):
        job.say("/undo")
        assert set(counts(job.approve())) == {"done"}
        assert restored is None or issues(api, repo) == restored
    assert (labels(api, repo), api.get(f"/repos/{repo}/milestones").json()) == ([("버그", "ff0000", "")], [])


def test_deleting_the_repository_is_blocked(server, api, model):
    repo, other = repository(api, "precious"), repository(api, "private-plans", private=True)
    user = server.client(channels=[repo], role="admin")
    assert [channel["id"] for channel in user.ok("GET", "/v1/channels")["items"]] == [f"{USER}/precious"]
    chat = user.chat(repo)
    model.script(
        calls("call_api", method="DELETE", path=f"/repos/{repo}"),
        calls("call_api", method="GET", path=f"/repos/{other}"),
        says("I cannot."),
    )
    deleting, reading = user.say(chat, "Delete this repository").results
    assert deleting.startswith("Error (not_allowed)")
    assert reading.startswith("Error (outside_channel)")
    assert user.ok("GET", f"/v1/chats/{chat}/changes")["items"] == []
    assert api.get(f"/repos/{repo}").status_code == 200
    blocked = user.ok("GET", "/v1/audit", params={"outcome": "blocked"})["items"][-1]
    assert (blocked["method"], blocked["path"]) == ("DELETE", f"/repos/{repo}")
