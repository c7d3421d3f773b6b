"""`deskhand chat`: one message, a pipe of messages, or a prompt."""

import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from ...core.errors import Problem, SetupError
from ...core.phrases import Phrase
from . import preview, schedules
from .conversation import Conversation, Exit, exit_of, read_upload, worst
from .jobs import conversing, explain, job
from .remote import Json, Turn
from .screen import Screen, print_json


@job
def chat(arguments: Namespace, screen: Screen) -> int:
    if arguments.yes and arguments.message is None:
        raise SetupError(
            Phrase(
                "--yes needs a message: it approves what that one message proposes.",
                "--yes 는 메시지와 함께 써야 합니다. 그 메시지가 제안한 내용만 승인합니다.",
            )
        )
    uploads = [read_upload(path) for path in arguments.file]
    with conversing(
        arguments, screen, writes=True, channel=arguments.channel, chat=arguments.chat
    ) as conversation:
        for upload in uploads:
            conversation.attach(upload, arguments.encoding)
        if arguments.message is not None:
            return _exchange(conversation, arguments.message, yes=arguments.yes)
        if conversation.screen.can_ask:
            return _prompt(conversation)
        exits = []
        for line in _piped(has_files=bool(uploads)):
            exits.append(_exchange(conversation, line))
            # A later line may rest on this one, as an import does on the choice of a channel.
            if exits[-1] in (Exit.FAILED, Exit.STOPPED):
                break
        return worst(exits)


def _exchange(conversation: Conversation, text: str, *, yes: bool = False) -> Exit:
    turn = conversation.say(text)
    conversation.report(turn)
    exits, changes = [exit_of(turn)], []
    for change in turn.shown("change_set"):
        # What a run that did not finish has proposed may be half of what was asked.
        if change["status"] == "proposed" and turn.status == "finished" and Exit.STOPPED not in exits:
            status, change = conversation.decide(change["id"], yes=yes)
            exits.append(status)
        changes.append(change)
    for draft in turn.shown("schedule_draft"):
        if draft["schedule"] is None and turn.status == "finished" and Exit.STOPPED not in exits:
            # --yes covers what the user typed, and never what the model drafted.
            exits.append(_confirm(conversation, turn, draft, yes=yes and text.split()[:1] == ["/schedule"]))
    if conversation.remote.is_embedded and any(each["schedule"] for each in turn.shown("schedule_draft")):
        conversation.screen.line(schedules.NEEDS_SERVER, "yellow")
    if conversation.screen.as_json:
        activities = [each for each in turn.activities.values() if each["type"] != "change_set"]
        reply = {"chat_id": turn.chat, "status": turn.status, "text": turn.text}
        error = {"error": {"code": turn.code, "detail": turn.detail}} if turn.code else {}
        print_json(reply | {"activities": activities, "changes": changes} | error)
    return worst(exits)


def _confirm(conversation: Conversation, turn: Turn, draft: Json, *, yes: bool) -> Exit:
    """Starts a drafted schedule if the user wants it, and brings its card in `turn` up to date."""
    if not (yes or schedules.offer(conversation.screen, draft)):
        return Exit.NOT_APPROVED
    conversation.report(confirmed := conversation.say(draft["command"]))
    turn.activities |= confirmed.activities
    turn.texts |= confirmed.texts
    return exit_of(confirmed)


def _piped(*, has_files: bool) -> Iterator[str]:
    """Yields each line as a message. Files with no line at all are a message by themselves."""
    for raw in sys.stdin.buffer:
        if line := raw.decode(errors="replace").strip():
            has_files = False
            yield line
    if has_files:
        yield ""


def _prompt(conversation: Conversation) -> Exit:
    screen = conversation.screen
    with suppress(ImportError):
        import_module("readline")  # gives `input` editing and history
    screen.line(
        Phrase(
            "/help lists the commands. /attach FILE adds a file, /review shows open changes, /quit leaves.",
            "/help 명령어 목록, /attach 파일 첨부, /review 승인 대기 보기, /quit 종료",
        ),
        "dim",
    )
    if not conversation.is_empty:
        conversation.show_earlier()
    line = "/review" if conversation.proposals() else ""
    while line not in ("/quit", "/exit"):
        try:
            _run_line(conversation, line)
        except Problem as problem:
            explain(screen, problem)
        except KeyboardInterrupt:
            screen.line()
        line = _read_line(screen)
    if not conversation.is_empty:
        again = f"deskhand chat --chat {conversation.id}"
        screen.line(Phrase(f"To go on later: {again}", f"이어서 하려면: {again}"), "dim")
    return Exit.DONE


def _run_line(conversation: Conversation, line: str) -> None:
    screen = conversation.screen
    command, _, rest = line.partition(" ")
    if command == "/attach":
        path, encoding, *_ = *re.split(r"\s--encoding[=\s]", rest), ""
        file = conversation.attach(read_upload(Path(path.strip().strip("'\""))), encoding.strip())
        name, read_as = file["name"], file.get("encoding", "utf_8")
        screen.line(Phrase(f"{name} goes with your next message.", f"{name}: 다음 메시지에 첨부됩니다."))
        if not encoding and not read_as.startswith("utf"):
            screen.line(
                Phrase(
                    f"Read as {read_as}. For another encoding: /attach FILE --encoding NAME",
                    f"{read_as} 인코딩으로 읽었습니다. 바꾸려면: /attach 파일 --encoding 이름",
                ),
                "dim",
            )
    elif command == "/earlier":
        conversation.show_earlier()
    elif command == "/review":
        proposals, unfinished = conversation.proposals(), conversation.unfinished()
        if not (proposals or unfinished):
            screen.line(Phrase("No proposal is open.", "승인을 기다리는 제안이 없습니다."))
        for change in proposals:
            if conversation.decide(change["id"], yes=False)[0] == Exit.STOPPED:
                return
        # Read again, since an undo that was approved just now has closed its original.
        for change in conversation.unfinished() if proposals else unfinished:
            preview.show_counts(screen, change)
            if conversation.take_up(change)[0] == Exit.STOPPED:
                return
    elif line:
        _exchange(conversation, line)


def _read_line(screen: Screen) -> str:
    screen.line()
    try:
        if screen.as_json:
            screen.console.print("> ", end="")
        return input("" if screen.as_json else "> ").strip()
    except (EOFError, KeyboardInterrupt):
        screen.line()
        return "/quit"
