"""Writes `/help`: every command, and the main jobs with an example of each."""

from collections.abc import Iterator

from ...core.phrases import Phrase, joined
from ...features.context import RunContext
from ...records.shape import editable_resources
from ...tables.names import API, spelled

_IN_WORDS = Phrase(
    "Say what you need in your own words, such as “In all my channels, replace 1588-1234 with 1600-0000”. "
    "Each job also has a command:",
    "“내 채널 전체에서 1588-1234를 1600-0000으로 바꿔 줘”처럼 필요한 일을 편하게 말씀하세요. "
    "명령어로도 할 수 있습니다.",
)
_PROMISE = Phrase(
    "A job covers every selected channel. Nothing is written until a person approves its preview.",
    "작업은 선택한 채널 전체에 적용됩니다. 미리 보기를 승인하기 전에는 아무것도 바뀌지 않습니다.",
)


def help_text(context: RunContext) -> Phrase:
    jobs = (
        joined(["- ", what, f": `{example}`"], "")
        for what, example in _jobs(context)
        if example.split()[0][1:] in context.services.commands
    )
    # A chat shows the end of a long message, so the jobs come last.
    parts = [
        Phrase("**All commands**", "**전체 명령어**"),
        listing(context),
        Phrase("**What you can do**", "**할 수 있는 일**"),
        _IN_WORDS if context.services.scene_runner else "",
        joined(jobs, "\n"),
        _PROMISE,
    ]
    return joined(parts, "\n\n")


def listing(context: RunContext) -> Phrase:
    commands = context.services.commands.values()
    lines = (joined([f"- `{each.synopsis}`:", each.description]) for each in commands)
    return joined(lines, "\n")


def _jobs(context: RunContext) -> Iterator[tuple[Phrase, str]]:
    """Yields the jobs that the pack and the user's role allow."""
    pack, writes = context.services.pack, context.journal.run.principal.role != "viewer"
    editable = editable_resources(pack)
    names = editable or list(pack.config.resources)
    yield Phrase("Work on several channels at once", "여러 채널에서 한꺼번에 작업하기"), "/select all"
    yield Phrase("Check their set-up", "설정 진단하기"), "/diagnose"
    if names:
        count = f"/query SELECT _channel, count(*) FROM {API}.{spelled(names[0])} GROUP BY 1"
        yield Phrase("Find and count records", "레코드 찾고 세기"), count
    if writes and editable:
        table = f"{API}.{spelled(editable[0])}"
        yield Phrase("Replace a text everywhere", "모든 곳에서 글 바꾸기"), '/replace "1588-1234" "1600-0000"'
        change = f"/change UPDATE {table} SET FIELD = 'NEW' WHERE FIELD = 'OLD'"
        yield Phrase("Change many records", "여러 레코드 한꺼번에 바꾸기"), change
        yield Phrase("Import a spreadsheet that you attach", "첨부한 스프레드시트 가져오기"), "/import"
    yield Phrase("See what was changed, and by whom", "누가 무엇을 바꿨는지 보기"), "/history"
    if context.services.scene_runner:
        yield Phrase("Find why the bot failed this week", "이번 주에 봇이 실패한 원인 찾기"), "/causes 7"
    elif "causes" in context.services.commands:
        yield Phrase("See where the bot fails", "봇이 실패하는 지점 보기"), "/diagnose"
    yield Phrase("Repeat a job", "작업 예약하기"), "/schedule weekdays 9:00 /diagnose"
