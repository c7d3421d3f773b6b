"""The causes and the transcripts as clients receive them, and as Markdown for people and for the model."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Literal, Self

from pydantic import BaseModel

from ...core.events import Activity
from ...core.phrases import Phrase, joined
from ...packs.conversations import Outcome
from ...packs.pack import Pack
from ..replies import escape, shorten
from .causes import Cause, Kind
from .rates import OUTCOMES, NamedRecord, percent
from .reading import Conversation, Message, Source, settings_of

_MESSAGES, _MESSAGE_LENGTH = 100, 2_000
_EXAMPLE_MESSAGES, _EXAMPLE_LENGTH = 20, 500
_SAID_CHARACTERS = 2_000
_ROLES = {
    "customer": Phrase("Customer", "고객"),
    "bot": Phrase("Bot", "봇"),
    "staff": Phrase("Staff", "상담원"),
}


class Transcript(BaseModel):
    """A conversation, with personal details masked. `omitted` counts the later messages that are left out."""

    id: str
    time: datetime | None
    outcome: Outcome | None
    rating: float | None
    messages: list[Message]
    omitted: int

    @classmethod
    def of(cls, conversation: Conversation, *, brief: bool = False) -> Self:
        most, length = (_EXAMPLE_MESSAGES, _EXAMPLE_LENGTH) if brief else (_MESSAGES, _MESSAGE_LENGTH)
        messages = conversation.messages or []
        return cls(
            id=conversation.id,
            time=conversation.time,
            outcome=conversation.outcome,
            rating=conversation.rating,
            messages=[Message(role=each.role, text=shorten(each.text, length)) for each in messages[:most]],
            omitted=len(messages[most:]),
        )


class ShownCause(BaseModel):
    kind: Kind
    title: str
    count: int
    """The examined conversations that have this cause."""
    estimate: int
    """How many of all the failed ones have it. It equals `count` unless a sample was taken."""
    records: list[NamedRecord]
    remedy: Literal["add", "edit", "ask", "none"] | None
    """`none` means that the records are right by now. A cause that no record can mend has null."""
    target: str = ""
    """The title of the record to add or to edit."""
    quote: str = ""
    """What staff said, which an addition or an edit rests on."""
    question: str = ""
    examples: list[Transcript]


class Causes(Activity):
    type = "causes"
    channel: str
    name: str
    environment: str
    since: date
    until: date
    """Inclusive, in UTC."""
    gap: str
    """Why not every conversation of the period was read. It is empty if all were."""
    total: int
    failed: int
    examined: int
    """Fewer than `failed` if a sample was taken."""
    causes: list[ShownCause]
    other: int
    """Examined conversations with a rarer cause than those listed, or with no usable label."""

    def render(self) -> Phrase:
        name, period = f"{escape(self.name, 80)} ({escape(self.channel, 80)})", f"{self.since} – {self.until}"
        total, failed, examined = self.total, self.failed, self.examined
        sample = Phrase(
            f"This is a random sample of {examined:,} of them, so the counts with “about” are estimates.",
            f"그중 {examined:,}건을 무작위 표본으로 살펴봤으므로 “약”이 붙은 건수는 추정치입니다.",
        )
        partial = Phrase("Not every conversation was read.", "상담 대화를 모두 읽지는 못했습니다.")
        rest = Phrase(f"With other or unknown causes: {self.other:,}.", f"그 밖의 원인: {self.other:,}건.")
        counted = Phrase(
            f"{period} (UTC): {failed:,} of {total:,} conversations failed.",
            f"{period} (UTC): 상담 대화 {total:,}건 중 {failed:,}건이 실패했습니다.",
        )
        opening = Phrase(
            "`/conversation ID` shows an example.", "`/conversation ID` 로 예시 대화를 볼 수 있습니다."
        )
        blocks = [
            Phrase(f"## Why the bot of {name} failed", f"## {name} 봇이 실패한 원인"),
            joined([counted, sample if examined < failed else ""]),
            joined([partial, escape(self.gap)]) if self.gap else "",
            joined((self._line(number, each) for number, each in enumerate(self.causes, 1)), "\n"),
            joined([rest if self.other else "", opening if self.causes else ""]),
        ]
        return joined(blocks, "\n\n")

    def _line(self, number: int, cause: ShownCause) -> Phrase:
        count, share = cause.estimate, percent(cause.estimate, self.failed)
        about = (
            Phrase("about ", "약 ")
            if self.examined < self.failed and cause.kind != "failed_step"
            else Phrase("", "")
        )
        target, ids = escape(cause.target, 60), ", ".join(escape(each.id, 40) for each in cause.examples)
        remedies = {
            "add": Phrase(f"Fix: add “{target}”.", f"수정안: “{target}” 추가."),
            "edit": Phrase(f"Fix: correct “{target}”.", f"수정안: “{target}” 수정."),
            "ask": joined([Phrase("**Question:**", "**질문:**"), escape(cause.question, 200)]),
            "none": Phrase("The records are right by now.", "지금은 올바르게 되어 있습니다."),
            None: "",
        }
        counted = Phrase(f"{about}{count:,} ({share}).", f"{about.ko}{count:,}건({share}).")
        examples = Phrase(f"Examples: {ids}.", f"예시: {ids}.")
        quote = escape(cause.quote, 120)
        basis = Phrase(f"Staff said: “{quote}”", f"상담원의 답변: “{quote}”") if quote else ""
        title = f"{number}. **{escape(cause.title, 160)}**:"
        return joined([title, counted, remedies[cause.remedy], basis, examples])


class AnsweringRecord(NamedRecord):
    exists: bool
    text: str | None
    """As it is now, which may not be as it was then."""
    failed_step: str = ""
    error: str = ""
    edit: tuple[str, str] | None
    """The command that proposes a new text: what comes before that text, as an SQL string, and after it."""


class ConversationCard(Activity):
    type = "conversation"
    channel: str
    name: str
    environment: str
    transcript: Transcript
    sources: list[AnsweringRecord] | None
    """None where the API does not say which records answered."""
    has_model: bool = False
    """Whether a correction can be asked for in plain words."""

    def render(self, *, offer: bool = True) -> Phrase:
        """With `offer`, it tells a person how to correct each record."""
        shown = self.transcript
        heading = f"{escape(shown.id, 80)} · {escape(self.name, 80)} ({escape(self.channel, 80)})"
        facts = [
            f"{shown.time:%Y-%m-%d %H:%M} UTC" if shown.time else "",
            OUTCOMES[shown.outcome],
            "" if shown.rating is None else Phrase(f"rated {shown.rating:g}", f"평점 {shown.rating:g}"),
        ]
        lines, room = [], _SAID_CHARACTERS
        for each in shown.messages:
            if room > 0:
                lines.append(joined(["> - **", _ROLES[each.role], ":** ", escape(each.text, 500)], ""))
                room -= len(lines[-1])
        if more := len(shown.messages) - len(lines) + shown.omitted:
            lines.append(Phrase(f"> - …and {more:,} more", f"> - …외 {more:,}건"))
        title = Phrase(f"## Conversation {heading}", f"## 상담 대화 {heading}")
        return joined([title, joined(facts, " · "), *self._sources(offer), joined(lines, "\n")], "\n\n")

    def _sources(self, offer: bool) -> Iterator[Phrase]:
        if self.sources is None:
            yield Phrase(
                "The API does not say which record answered.",
                "어떤 항목이 답했는지 API가 알려 주지 않습니다.",
            )
        elif not self.sources:
            yield Phrase("No record answered.", "답변에 쓰인 항목이 없습니다.")
        for each in self.sources or ():
            name = f"**{escape(each.label, 80)}** ({escape(each.resource, 40)}, {escape(each.id, 80)})"
            step, text = (
                escape(f"{each.failed_step} ({each.error})".removesuffix(" ()")),
                escape(each.text or "", 400),
            )
            parts = [
                Phrase(f"The bot answered from {name}.", f"봇이 답변에 쓴 항목: {name}."),
                Phrase(f"It failed at the step {step}.", f"실패한 단계: {step}.") if each.failed_step else "",
                "" if each.exists else Phrase("It no longer exists.", "지금은 없는 항목입니다."),
                Phrase(f"It now says: “{text}”", f"현재 내용: “{text}”") if text else "",
            ]
            yield joined(parts)
            if not (offer and each.edit):
                continue
            if self.has_model:
                yield Phrase("To correct it, say what it should be.", "고치려면 바꿀 내용을 말해 주세요.")
            elif not set("`\n") & set(command := "'…'".join(each.edit)):
                yield Phrase(
                    f"To correct it, send this with the new text in place of the dots: `{command}`",
                    f"고치려면 … 자리에 새 내용을 넣어 보내세요: `{command}`",
                )


def _noun(pack: Pack, resource: str) -> Phrase:
    """Returns what the pack calls one record of a resource. A pack may have no Korean word for it."""
    if (answers := settings_of(pack).answers.get(resource)) is None:
        return Phrase("record", "항목")
    korean = (word for word in pack.resource(resource).words if not word.isascii())
    return Phrase(answers.type or "record", next(korean, "항목"))


def title_of(pack: Pack, cause: Cause, labels: Mapping[Source, str]) -> Phrase:
    names = [f"“{shorten(labels.get(each, each.id), 60)}”" for each in cause.sources]
    topic = f"“{cause.topic}”" if cause.topic else "?"
    if cause.kind == "failed_step":
        step, noun = f"“{shorten(cause.step, 60)}”", _noun(pack, cause.sources[0].resource)
        return Phrase(
            f"The {noun} {names[0]} fails at its step {step}", f"{names[0]} {noun.ko}의 {step} 단계에서 실패"
        )
    if cause.kind == "conflict" and names:
        return Phrase(f"{' and '.join(names)} disagree", f"{', '.join(names)}의 안내가 서로 다름")
    if cause.kind == "outdated" and names:
        return Phrase(f"{names[0]} is out of date", f"{names[0]}의 내용이 오래됨")
    return {
        "missing": Phrase(f"No answer about {topic}", f"{topic}에 대한 답변 없음"),
        "outdated": Phrase(f"An outdated answer about {topic}", f"{topic}에 대한 답변이 오래됨"),
        "conflict": Phrase(f"Answers about {topic} disagree", f"{topic}에 대한 답변이 서로 다름"),
        "wanted_person": Phrase("The customer wanted a person", "고객이 상담원을 원함"),
        "other": Phrase(f"Another problem with {topic}", f"{topic} 관련 그 밖의 문제"),
    }[cause.kind]
