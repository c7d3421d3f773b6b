"""`deskhand diagnose` and `import`, and what they share with `deskhand chat`."""

import signal
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps

from ...core.errors import Problem, SetupError
from ...core.phrases import Phrase, joined, localize
from ...core.text import storable
from ..arguments import SEVERITIES
from ..language import language_for
from . import saving
from .connecting import connect
from .conversation import Conversation, Exit, read_upload
from .remote import Json, Turn, chat_path
from .screen import Screen, print_json


def job(run: Callable[[Namespace, Screen], int]) -> Callable[[Namespace], int]:
    """Gives a command its screen. If it fails, says why in one line, and with --json in a document too."""

    @wraps(run)
    def guarded(arguments: Namespace) -> int:
        # A job that is terminated, as by a CI's timeout, stops its run as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        screen = Screen(language_for(arguments), as_json=arguments.json)
        try:
            return run(arguments, screen)
        except (Problem, SetupError) as error:
            explain(screen, error)
            return Exit.FAILED

    return guarded


def explain(screen: Screen, error: Problem | SetupError) -> None:
    screen.complain(detail := localize(error.args[0], screen.language))
    if screen.as_json:
        print_json({"error": {"code": getattr(error, "code", "bad_setting"), "detail": detail}})


@contextmanager
def conversing(
    arguments: Namespace, screen: Screen, *, writes: bool, channel: str | None = None, chat: str | None = None
) -> Iterator[Conversation]:
    if arguments.save:
        saving.prepare(arguments.save)
    with connect(arguments.url, screen, writes=writes) as remote:
        given = {"channel": channel, "language": arguments.language, "environment": arguments.environment}
        fields = {name: storable(value) for name, value in given.items() if value is not None}
        if chat is None:
            found = remote.call("POST", "/v1/chats", json=fields | {"language": screen.language})
        else:
            found = remote.call("GET", chat_path(chat), params={"runs": 1})
            if fields.pop("environment", found["environment"]) != found["environment"]:
                raise SetupError(
                    Phrase(
                        f"That chat is in {found['environment']}, and a chat keeps its environment.",
                        f"그 대화의 환경은 {found['environment']}이며, 대화의 환경은 바꿀 수 없습니다.",
                    )
                )
            found = (
                remote.call("PATCH", chat_path(chat), json=fields, params={"runs": 1}) if fields else found
            )
            if found.get("unread"):
                remote.call("POST", f"{chat_path(chat)}/read")
        screen.language = found["language"]
        conversation = Conversation(remote, screen, found["id"], is_new=chat is None, folder=arguments.save)
        try:
            if (wanted := getattr(arguments, "select", None)) is not None:
                _select(conversation, wanted)
            yield conversation
        finally:
            conversation.discard_if_empty()


def _select(conversation: Conversation, wanted: str) -> None:
    """Selects channels, or ends the job, which must not go on in those that the chat had."""
    if not wanted.strip():
        raise Problem("no_channels", Phrase("--select names no channel.", "--select 에 채널을 적어 주세요."))
    _require_finished(conversation.say(f"/select {wanted}", only_results=True))


@job
def diagnose(arguments: Namespace, screen: Screen) -> int:
    with conversing(arguments, screen, writes=False) as conversation:
        turn = conversation.say(f"/diagnose {arguments.id}", only_results=True)
        report = _result(turn, "fleet", "diagnosis")
    if arguments.json:
        print_json(report | {"chat_id": turn.chat})
    channels = report["channels"] if turn.shown("fleet") else [_summary(report)]
    failing = SEVERITIES[: SEVERITIES.index(arguments.fail_on) + 1] if arguments.fail_on else ()
    if unsure := [each["id"] for each in channels if not each["complete"]]:
        named = ", ".join(unsure[:20])
        screen.complain(
            Phrase(f"Not everything could be checked in: {named}.", f"일부를 확인하지 못한 채널: {named}.")
        )
    if any(each["counts"].get(severity) for each in channels for severity in failing):
        return Exit.FAULTS
    return Exit.FAILED if unsure else Exit.DONE


@job
def import_file(arguments: Namespace, screen: Screen) -> int:
    upload = read_upload(arguments.file)
    with conversing(arguments, screen, writes=True, channel=arguments.channel) as conversation:
        file = conversation.attach(upload, arguments.encoding)
        if not file.get("sheets"):
            kind = file["kind"]
            raise Problem(
                "no_sheet",
                Phrase(
                    f"{arguments.file} is read as {kind}, not as a spreadsheet.",
                    f"{arguments.file} 파일은 스프레드시트가 아니라 {kind} 형식으로 읽힙니다.",
                ),
            )
        turn = conversation.say(
            f"/import {arguments.resource or ''} {arguments.map}".strip(), only_results=True
        )
        status, change = conversation.decide(_result(turn, "change_set")["id"], yes=arguments.yes)
        conversation.save("report.xlsx", f"/v1/changes/{change['id']}/report.xlsx")
        if arguments.json:
            print_json(change | {"items": list(conversation.remote.items(change["id"]))})
    return status


def _result(turn: Turn, *kinds: str) -> Json:
    """Returns the activity that a command was to show."""
    _require_finished(turn)
    if not (shown := [each for kind in kinds for each in reversed(turn.shown(kind))]):
        raise _failure(turn)
    return shown[0]


def _require_finished(turn: Turn) -> None:
    if turn.status == "stopped":
        raise KeyboardInterrupt
    if turn.status != "finished":
        raise _failure(turn)


def _failure(turn: Turn) -> Problem:
    return Problem(turn.code or "no_result", joined([turn.detail or turn.text]))


def _summary(diagnosis: Json) -> Json:
    """Summarises one channel, in the shape that `/diagnose all` gives for each."""
    read_whole = all(each["complete"] for each in diagnosis["resources"])
    return {
        "id": diagnosis["channel"],
        "counts": Counter(finding["severity"] for finding in diagnosis["findings"]),
        "complete": read_whole and not diagnosis["unread"] and not diagnosis["skipped"],
    }
