"""The jobs whose requests are held to a size here, and counted in tokens by `benchmarks/tokens.py`.

The pack has 168 KB of skills, the user has 50 channels, and the attachment is 100 KB. The model is scripted.
"""

import json
import shutil
from itertools import cycle, islice
from os.path import commonprefix

from tests.support.model import calls, says
from tests.support.sandbox import copy_channel_pack

SKILL_BYTES = 14 * 1024
_MORE_SKILLS = ("teams", "hand-offs", "tone", "launching", "reporting", "translating", "privacy")
_ANSWER = (
    "Here is what I found. The chatbot is on, and most of its rules and articles are published. Two rules "
    "overlap, so a customer who asks about a late parcel may get either answer, and one task hands over to a "
    "team that no longer exists. I suggest fixing the task first, as customers get stuck there. Nothing has "
    "changed yet: I will show you each change, and it runs once you approve it."
)


def heavy_pack(folder):
    """The built-in pack, with twelve skills of 14 KB each."""
    copy_channel_pack(folder)
    own = {path.stem: path.read_text("utf-8") for path in sorted((folder / "skills").glob("*.md"))}
    prose = "".join(text.split("---", 2)[2] for text in own.values())
    more = {
        name: f"---\nname: {name}\ndescription: How to handle {name} in a channel, step by step.\n---\n"
        for name in _MORE_SKILLS
    }
    shutil.rmtree(folder / "skills")
    (folder / "skills").mkdir()
    for name, text in islice((own | more).items(), 12):
        (folder / "skills" / f"{name}.md").write_bytes(
            (text + prose * 5).encode()[:SKILL_BYTES].decode(errors="ignore").encode()
        )
    return {"DESKHAND_PACK": str(folder)}


def attachment():
    korean = "배송 문의 {0},주문 {0}번은 결제 후 2~3일 안에 도착합니다. 늦어지면 앱을 확인하세요.\n"
    english = "Refund question {0},Order {0} is refunded to the same card within five days of its return.\n"
    text, rows = "Inquiry type,Reply\n", 0
    while len(text.encode()) < 100 * 1024:
        rows += 1
        text += (korean if rows % 2 else english).format(rows)
    return text


def is_summary(request):
    return not request.get("tools")


def ask(user, model, chat, text, *steps, answer=_ANSWER, **fields):
    """One turn. A request for a summary may come between its steps."""
    steps = [*steps, says(answer)]
    model.fallback = lambda request: says(_ANSWER * 4) if is_summary(request) else steps.pop(0)
    events = user.say(chat, text, **fields)
    assert events.ending == "success" and not steps, events[-1]
    assert not any(result.startswith("Error") for result in events.results), events.results
    return events


def greeting(user, model):
    chat = user.chat("1001")
    ask(user, model, chat, "Hello!", files=[user.upload(chat, "rules.csv", attachment())["id"]])


def five_turns(user, model, channel, skill=None, by_sql=False):
    """Returns the IDs of the chat and of its file. Without `by_sql`, the rule is amended by API calls."""
    chat, rules = user.chat(channel), f"/channels/{channel}/rules"
    rule, days = f"{rules}/rule_{channel}02", 30 if skill else 14
    ask(user, model, chat, "What is wrong with this channel?", calls("run_command", text="/diagnose"))
    file = user.upload(chat, "rules.csv", attachment())["id"]
    ask(user, model, chat, "What is in this file?", calls("read_file", file_id=file), files=[file])
    loading = [calls("load_skill", name=skill)] if skill else []
    importing = calls("propose_import", file_id=file, resource="rules")
    ask(user, model, chat, "Import it as rules.", *loading, importing)
    assert user.approve(chat)["status"] == "applied"
    amending = (
        calls("find_operations", query="update a rule"),
        calls("call_api", method="GET", path=rules, query={"limit": 10}),
        calls("call_api", method="PATCH", path=rule, body={"instruction": f"Refund within {days} days."}),
    )
    reading, named = calls("call_api", method="GET", path=rule), f"WHERE id = 'rule_{channel}02'"
    if by_sql:
        statement = f"UPDATE api.rules SET instruction = 'Refund within {days} days.' {named}"
        amending = [calls("propose_changes", sql=statement)]
        reading = calls("query_tables", sql=f"SELECT * FROM api.rules {named}")
    ask(user, model, chat, f"Change the refund rule to {days} days.", *amending)
    assert user.approve(chat)["status"] == "applied"
    confirmed = ask(user, model, chat, "Is that live now?", reading)
    assert f"{days} days" in confirmed.results[0]
    return chat, file


def more_turns(user, model, chat, file, channel, turns):
    """Reading, searching, calling the API and talking in turn, with a skill every fifteenth turn."""
    skills = cycle(("rules", "tasks", "knowledge"))
    for n in range(turns):
        steps = (
            [calls("read_file", file_id=file, start=1 + n * 7 % 700)],
            [calls("call_api", method="GET", path=f"/channels/{channel}/knowledge")],
            [],
            [calls("grep_file", file_id=file, pattern=f"question {n % 9 + 1}[0-4].,")],
            [calls("call_api", method="GET", path=f"/channels/{channel}/tasks")],
        )[n % 5]
        steps += [calls("load_skill", name=next(skills))] if n % 15 == 7 else []
        ask(user, model, chat, f"Question {n}: 이 부분도 확인해 주세요. What should we change there?", *steps)


def flat(request):
    """A request as one text, in the order in which providers cache it. Its JSON syntax is counted too."""
    parts = [*request.get("tools", ()), *request["messages"]]
    return "".join(json.dumps(part, ensure_ascii=False, separators=(",", ":")) for part in parts)


def fresh(sequences):
    """For each sequence, the length of what follows the prefix that it shares with the one before."""
    return [
        len(each) - len(commonprefix([before, each]))  # noqa: RUF071
        for before, each in zip([sequences[0][:0], *sequences], sequences, strict=False)
    ]
