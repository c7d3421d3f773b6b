"""Checks that a text is something that a schedule can run."""

from collections.abc import Mapping

from ...core.errors import BadInput, Conflict, TooLarge
from ...core.phrases import Phrase
from ...packs.pack import Pack
from ..command import Command, split_command

JOB_LENGTH = 10_000


def require_runnable(text: str, pack: Pack, commands: Mapping[str, Command], has_model: bool) -> None:
    """It is checked when the schedule is saved and before each run, since the server's set-up can change."""
    if not text.strip():
        detail = Phrase(
            "A schedule needs a message or a command to run.", "예약에는 실행할 메시지나 명령어가 필요합니다."
        )
        raise BadInput("empty_message", detail)
    if len(text) > JOB_LENGTH:
        detail = Phrase(
            f"A schedule's job may be {JOB_LENGTH:,} characters long.",
            f"예약할 작업은 {JOB_LENGTH:,}자까지 적을 수 있습니다.",
        )
        raise TooLarge("message_too_large", detail)
    if found := split_command(text):
        _require_command(found[0], commands)
        needs_model = any(each.command == found[0] and each.model for each in pack.scenes.values())
    else:
        needs_model = not any(each.matches(text) and not each.model for each in pack.scenes.values())
    if needs_model and not has_model:
        detail = Phrase(
            "This job needs a language model, and none is set. A command such as /diagnose needs none.",
            "이 작업에 필요한 언어 모델이 없습니다. /diagnose 같은 명령어는 모델 없이 실행됩니다.",
        )
        raise Conflict("no_model", detail)


def _require_command(name: str, commands: Mapping[str, Command]) -> None:
    if name not in commands:
        detail = Phrase(f"There is no command /{name[:39]}.", f"/{name[:39]} 명령어는 없습니다.")
        raise BadInput("unknown_command", detail)
    if name in ("schedule", "schedules"):
        detail = Phrase(
            "A schedule cannot make or change schedules.", "예약으로 다른 예약을 만들거나 바꿀 수는 없습니다."
        )
        raise BadInput("user_only", detail)
