"""One chat, from the terminal: attach files, send messages, and decide on what is proposed."""

from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import partial
from pathlib import Path

from ...core.config import UPLOAD_BYTES
from ...core.errors import BadInput, Problem, TooLarge
from ...core.phrases import Phrase, joined
from ...core.text import language_of, storable
from . import parts, preview, questions, saving
from .remote import Json, Remote, Turn, chat_path
from .screen import Screen
from .watching import watch

Upload = tuple[str, bytes]
_RUNS_SHOWN = 5


class Exit(IntEnum):
    DONE = 0
    FAULTS = 1
    """Findings at or above --fail-on, or rows that were not written."""
    FAILED = 2
    NOT_APPROVED = 3
    STOPPED = 130


def worst(exits: Sequence[Exit]) -> Exit:
    order = (Exit.STOPPED, Exit.FAILED, Exit.NOT_APPROVED, Exit.FAULTS)
    return next((each for each in order if each in exits), Exit.DONE)


def exit_of(turn: Turn) -> Exit:
    return {"finished": Exit.DONE, "stopped": Exit.STOPPED}.get(turn.status, Exit.FAILED)


def read_upload(path: Path) -> Upload:
    try:
        with path.expanduser().open("rb") as stream:
            data = stream.read(UPLOAD_BYTES + 1)
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        detail = Phrase(f"Cannot read {path}: {cause}.", f"{path} 파일을 읽을 수 없습니다: {cause}.")
        raise BadInput("unreadable_file", detail) from None
    if len(data) > UPLOAD_BYTES:
        raise TooLarge(
            "too_large", Phrase(f"{path} is larger than 50 MB.", f"{path} 파일이 50MB를 넘습니다.")
        )
    return storable(path.name), data


class Conversation:
    def __init__(
        self, remote: Remote, screen: Screen, chat: str, *, is_new: bool, folder: Path | None
    ) -> None:
        self.id = chat
        self.remote = remote
        self.screen = screen
        self.is_empty = is_new
        self._folder = folder
        self._attached: list[str] = []
        self._earlier: Json | None = None if is_new else {}
        """The query for the messages that have not been shown, if there are any."""

    def attach(self, upload: Upload, encoding: str | None = None) -> Json:
        """Uploads a file, which goes with the next message. A text file is read in `encoding`, if given."""
        query = {"encoding": encoding} if encoding else {}
        file = self.remote.upload(
            f"{chat_path(self.id)}/files",
            partial(self.screen.line, style="dim"),
            files={"file": upload},
            params=query,
        )
        self._attached.append(file["id"])
        return file

    def say(self, text: str, *, only_results: bool = False) -> Turn:
        self.screen.language = language_of(text) or self.screen.language
        with watch(self.screen, only_results=only_results) as listener:
            turn = self.remote.say(self.id, storable(text), self._attached, listener)
        self.is_empty, self._attached = False, []
        # `/schedules run` starts a run in another chat, which is the answer that the user waits for.
        for queued in turn.shown("schedule_queued"):
            with watch(self.screen, only_results=only_results) as listener:
                turn = self.remote.follow(queued["chat_id"], queued["run"], listener)
        for file in saving.made_by(turn):
            self.save(file["name"], f"/v1/files/{file['id']}/content")
        return turn

    def show_earlier(self) -> None:
        """Shows the last few turns that came before all that has been shown."""
        screen = self.screen
        if self._earlier is None:
            screen.line(Phrase("There are no earlier messages.", "더 이전 메시지가 없습니다."), "dim")
            return
        page = self.remote.call("GET", chat_path(self.id), params={"runs": _RUNS_SHOWN} | self._earlier)
        for message in page["messages"]:
            if message["role"] == "user":
                files = (each["name"] for each in message["metadata"].get("files", ()))
                screen.line()
                screen.line(joined([">", message["content"], *files]), "bold")
            elif message["role"] == "assistant" and "content" in message:
                screen.prose(message["content"])
        self._earlier = {"before": page["earlier"]} if page.get("earlier") else None
        if self._earlier:
            screen.line(Phrase("/earlier shows older messages.", "/earlier 로 이전 메시지를 봅니다."), "dim")

    def save(self, name: str, path: str) -> None:
        if self._folder:
            saved = saving.save(self._folder, name, self.remote.download(path))
            self.screen.line(Phrase(f"Saved {saved}", f"저장했습니다: {saved}"), "dim")

    def report(self, turn: Turn) -> None:
        """Says how a run ended, when it was not well. A refusal has said so itself."""
        if turn.status == "failed":
            self.screen.complain(turn.detail or "")
        elif turn.status == "stopped":
            self.screen.line(Phrase("Stopped.", "중지했습니다."), "dim")

    def proposals(self) -> list[Json]:
        """Lists the proposals that are still open, the oldest first."""
        changes = self.remote.call("GET", f"{chat_path(self.id)}/changes")["items"]
        return [
            each for each in reversed(changes) if each["status"] == "proposed" and each["counts"]["pending"]
        ]

    def unfinished(self) -> list[Json]:
        """Lists the change sets that stopped and can be taken up, the oldest first."""
        changes = self.remote.call("GET", f"{chat_path(self.id)}/changes")["items"]
        return list(filter(questions.is_unfinished, reversed(changes)))

    def decide(self, change_id: str, *, yes: bool) -> tuple[Exit, Json]:
        """Shows a proposal, and applies it if it is approved. Returns the change set as it then stands."""
        screen, path = self.screen, f"/v1/changes/{change_id}"
        change = self.remote.call("GET", path)
        if change["status"] != "proposed":
            return _exit_of_change(change), change
        preview.show(screen, self.remote, change)
        answer = "y" if yes and change["can"]["approve"] else None
        if not yes:
            answer, change = self._ask(change)
        if not change["counts"]["pending"] and answer != "n":
            screen.line(Phrase("There is nothing to write.", "반영할 내용이 없습니다."))
            return Exit.FAULTS if _left_some_out(change) else Exit.DONE, change
        if answer is None:
            screen.line(self._left_open(change))
            return Exit.NOT_APPROVED, change
        if answer == "n":
            change = self.remote.call("POST", f"{path}/reject")
            screen.line(Phrase("Rejected. Nothing was written.", "거절했습니다. 반영된 내용은 없습니다."))
            return Exit.NOT_APPROVED, change
        status, change = self._apply(change, "approve", {"digest": change["digest"]})
        return (status, change) if yes else self.take_up(change, status)

    def take_up(self, change: Json, status: Exit = Exit.FAULTS) -> tuple[Exit, Json]:
        """Asks what to do about a change set that did not finish, for as long as something can be done."""
        while status != Exit.STOPPED and questions.is_unfinished(change):
            answer = questions.about_the_rest(self.screen, change)
            if answer is None:
                break
            if answer == "d":
                change = questions.decide_together(self.screen, self.remote, change)
                status = _exit_of_change(change)
                preview.show_counts(self.screen, change)
            elif answer == "u":
                path = f"/v1/changes/{change['id']}"
                undone, _ = self.decide(self.remote.call("POST", f"{path}/undo")["id"], yes=False)
                status = undone if undone == Exit.STOPPED else Exit.FAULTS
                change = self.remote.call("GET", path)
            else:
                status, change = self._apply(change, "resume", {"retry_failed": answer == "f"})
        return status, change

    def _apply(self, change: Json, action: str, body: Json) -> tuple[Exit, Json]:
        with watch(self.screen) as listener:
            turn = self.remote.apply(change, action, body, listener)
        if turn.status == "failed":
            self.screen.complain(turn.detail or "")
        change = self.remote.call("GET", f"/v1/changes/{change['id']}")
        return worst([exit_of(turn), _exit_of_change(change)]), change

    def discard_if_empty(self) -> None:
        """Deletes a new chat that never got as far as a message."""
        if self.is_empty:
            with suppress(Problem):
                if not self.remote.call("GET", chat_path(self.id))["messages"]:
                    self.remote.call("DELETE", chat_path(self.id))

    def _ask(self, change: Json) -> tuple[str | None, Json]:
        """Returns `y`, `n` or None, and the proposal as it was last shown."""
        while (
            change["can"]["approve"]
            or questions.can_decide_quarantined(change)
            or questions.can_choose_channels(change)
        ):
            answer = questions.about_proposal(self.screen, change)
            if answer not in ("v", "d", "c"):
                return answer, change
            if answer == "d":
                change = questions.decide_together(self.screen, self.remote, change)
            elif answer == "c":
                change = questions.choose_channels(self.screen, self.remote, change)
            preview.show(self.screen, self.remote, change, whole=answer == "v")
        return None, change

    def _left_open(self, change: Json) -> Phrase:
        if change["needs_second_approver"]:
            return Phrase(
                f"Nothing was written. Someone else must approve {change['id']}.",
                f"반영된 내용은 없습니다. 다른 사람이 {change['id']} 을(를) 승인해야 합니다.",
            )
        if not change["can"]["approve"]:
            return Phrase(
                f"Nothing was written. This key cannot approve. A person must approve {change['id']} in the "
                "console.",
                f"반영된 내용은 없습니다. 이 키로는 승인할 수 없으니 콘솔에서 {change['id']} 을(를) 승인해 "
                "주세요.",
            )
        later = f"deskhand chat --chat {self.id}"
        return Phrase(
            f"Nothing was written. Approve it in the console or with `{later}`, or run again with --yes.",
            f"반영된 내용은 없습니다. 콘솔이나 `{later}` 에서 승인하거나, --yes 를 붙여 다시 실행하세요.",
        )


def _exit_of_change(change: Json) -> Exit:
    if change["status"] in ("proposed", "rejected", "expired"):
        return Exit.NOT_APPROVED
    return Exit.DONE if change["status"] == "applied" and not _left_some_out(change) else Exit.FAULTS


def _left_some_out(change: Json) -> bool:
    return bool(change["counts"]["quarantined"]) or parts.has_gaps(change)
