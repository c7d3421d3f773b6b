"""Uses every documented import, hook and member of the context. Written against the release, and frozen."""

from pydantic import BaseModel

from deskhand.packs.checks import Finding, Fix
from deskhand.packs.context import Change, Refusal
from deskhand.packs.hooks import Hooks

hooks = Hooks()


class Word(BaseModel):
    word: str


@hooks.check(needs=["rules"])
def shouting_rule(resources):
    for rule in resources["rules"]:
        if rule["title"].isupper():
            values = {"title": rule["title"].capitalize()}
            yield Finding(
                severity="info",
                message={"en": f"{rule['title']} is in capitals.", "ko": "대문자입니다."},
                advice="Calm it.",
                evidence=rule["title"],
                inactive=False,
                resource="rules",
                record=rule,
                fix=Fix(action="update", resource="rules", values=values, label="Calm"),
            )


@hooks.validator("rules", needs=["teams"], message="A team is unknown.", advice="Choose another.")
def known_team(rule, resources):
    teams = [team["id"] for team in resources["teams"]]
    return [] if rule.get("team") in [None, *teams] else ["No such team."]


@hooks.tool(corrections=1)
async def count_rules(context, arguments: Word) -> str:
    """Counts the rules that mention a word."""
    if not arguments.word:
        raise Refusal("no_word", "Give a word.")
    return f"{sum(arguments.word in rule['title'] for rule in await context.read('rules'))} mention it."


@hooks.action()
def shout_back(arguments: Word):
    if not arguments.word:
        raise Refusal("no_word", "Give a word.")
    return {"word": arguments.word.upper()}


@hooks.scene_check()
def short_enough(writes, inputs):
    if len(writes["review"]) > 40:
        yield f"Too long for: {inputs['message']}"


@hooks.command({"en": "Propose the newest sheet", "ko": "최신 시트를 제안합니다"}, usage="TEAM")
async def take_sheet(context, text):
    files = await context.files()
    if not files:
        raise Refusal("no_sheet", "Attach a sheet.")
    rows = await context.rows(files[0].id, "rules", sheet=None)
    first, second, *_ = rules = await context.read("rules")
    changes = [
        *(Change("rules", row.values, rows=[row]) for row in rows),
        Change("rules", {"state": "paused"}, id=first["id"]),
        Change(resource="rules", id=second["id"], delete=True),
        Change("rules", {"title": "Later", "instruction": "Wait."}, left_out="Not yet."),
        Change("rules", values={"title": "Lost", "instruction": "Ask.", "team": text}),
    ]
    proposed = await context.propose(
        {"en": "Take", "ko": "가져오기"}, changes, notes=["A note."], strict=False
    )
    seen = {
        "file": [files[0].name, files[0].kind, len(await context.content(files[0].id))],
        "rows": [[row.values, bool(row.sheet), row.number, row.usable] for row in rows],
        "hidden": not any("handoff" in rule for rule in rules),
        "read": len(rules),
        "pending": proposed.pending,
        "proposed": [rule["title"] for rule in await context.proposed("rules")],
        "words": [context.language, context.words({"en": "Yes", "ko": "네"}), context.escape("*a*")],
    }
    await context.say({"en": "Seen.", "ko": "보았습니다."}, covers=await context.show("seen", seen))
    await context.say(proposed.preview, covers=proposed.id)
