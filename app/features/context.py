"""Gives commands, tools and scenes their chat, their caller and the services."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

from ..changes.service import Changes
from ..core.config import Limits
from ..core.errors import BadInput, NotFound, Unavailable
from ..core.events import MAIN
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..files.store import File, FileStore
from ..guardrails.dataflow import Step
from ..packs.pack import Pack
from ..packs.scenes import Scene
from ..search.service import Search
from ..sessions.journal import Journal
from ..storage.database import Database
from ..tables.service import Tables
from ..telemetry.observer import Observer
from ..upstream.channels import ChannelDirectory
from ..upstream.gateway import Gateway

if TYPE_CHECKING:
    from .command import Command
    from .schedules.service import Schedules

AnswerCheck = Callable[[Any], Awaitable[list[str]]]
"""Returns the complaints about a scene's answer. With none, the answer passes."""


class SceneRunner(Protocol):
    """Runs scenes on the model."""

    async def reply(self, context: "RunContext", scene: Scene) -> None:
        """Answers the chat's newest message, streaming into the conversation, or sets the agenda."""

    async def run_step(
        self, context: "RunContext", scene: Scene, task: str, check: AnswerCheck | None = None
    ) -> Any:
        """Does `task` with fresh context, and returns the answer once it has passed its checks."""

    async def ask(
        self, context: "RunContext", scene: Scene, task: str, check: AnswerCheck, correct: bool
    ) -> Any:
        """Like `run_step`, but with no tools and nothing in the log. Unless `correct`, it asks only once."""


@dataclass(frozen=True)
class RunServices:
    """The services that outlive runs. `scene_runner` is None when no model is set."""

    pack: Pack
    limits: Limits
    db: Database
    gateway: Gateway
    channels: ChannelDirectory
    files: FileStore
    changes: Changes
    scene_runner: SceneRunner | None
    search: Search = field(kw_only=True)
    tables: Tables = field(kw_only=True)
    schedules: "Schedules" = field(kw_only=True)
    observer: Observer = field(default_factory=Observer, kw_only=True)
    commands: Mapping[str, "Command"] = field(default_factory=dict, kw_only=True)


@dataclass
class Agenda:
    """What a run is to do next: a new plan, the unfinished one, or with no steps, nothing."""

    steps: list[Step] | None = None
    resume: bool = False
    number: int | None = None
    """The plan to resume, if the user named one."""
    routed: bool = False
    """Code chose it, not the default scene."""
    after_crash: bool = False

    @property
    def decided(self) -> bool:
        return self.steps is not None or self.resume

    def clear(self) -> None:
        self.steps, self.resume, self.routed, self.after_crash = None, False, False, False
        self.number = None


@dataclass(frozen=True)
class RunContext:
    """One run's view of its chat. It holds no credential: the gateway gets a token for each call."""

    services: RunServices
    journal: Journal
    step: str = MAIN
    worker: bool = False
    """One of many that work side by side. It shows no cards, and does not choose the chat's channel."""
    agenda: Agenda = field(default_factory=Agenda)

    @property
    def caller(self) -> Caller:
        chat, run = self.journal.chat, self.journal.run
        return Caller(run.principal, chat.environment, chat.channel, chat.id, run.id)

    def in_step(self, step: str) -> "RunContext":
        return replace(self, step=step)

    def require_channel(self) -> str:
        channel = self.journal.chat.channel
        if channel is None:
            detail = Phrase(
                "This chat has no channel yet. Choose one first: /channel ID.",
                "이 대화에는 아직 채널이 없습니다. 먼저 /channel ID 로 채널을 선택하세요.",
            )
            raise BadInput("no_channel", detail)
        self.journal.run.principal.require_channel(channel)
        return channel

    def require_channels(self) -> dict[str, str]:
        """Returns the name of each selected channel, by ID. Every job works on all of them."""
        self.require_channel()
        return self.journal.chat.selection

    def require_editor(self) -> str:
        """Returns the chat's channel, if the user may propose changes to it."""
        channel = self.require_channel()
        self.journal.run.principal.require_editor()
        return channel

    def require_model(self) -> SceneRunner:
        if self.services.scene_runner is None:
            raise Unavailable("no_model", Phrase("This needs a language model.", "언어 모델이 필요합니다."))
        return self.services.scene_runner

    async def uploads(self) -> list[File]:
        """Returns the files that were attached to the chat, the newest first."""
        return await self.services.files.of_chat(self.journal.chat.id, self.journal.chat.owner, "upload")

    async def file(self, file_id: str) -> File:
        """Returns one of the chat's files. The error for a wrong ID lists the right ones."""
        try:
            return await self.services.files.get(file_id, self.journal.chat.owner, self.journal.chat.id)
        except NotFound as error:
            hint = Phrase("None is attached.", "첨부된 파일이 없습니다.")
            if known := ", ".join(each.describe() for each in (await self.uploads())[:10]):
                hint = Phrase(f"Attached: {known}.", f"첨부된 파일: {known}.")
            raise NotFound(error.code, joined([error.detail, hint])) from None

    async def add_file(self, name: str, data: bytes) -> File:
        """Stores a report that the user can download."""
        return await self.services.files.add(
            self.journal.chat.id, self.journal.chat.owner, name, data, "report"
        )
