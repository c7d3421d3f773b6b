"""The text of one reply of a model, on its way to the user and into the log."""

from collections.abc import Sequence

from openai.types.responses import Response

from ...core.events import Draft, TextEnd
from ...core.text import new_id, storable
from ...features.context import RunContext
from .providers.call import Delta
from .repairs import TagFilter


class ReplyText:
    """Streams each message of the reply. In a step nothing is shown, and the text is logged at the end.

    A message that only repeats the one before it, as a final answer can repeat its commentary, is left out.
    """

    def __init__(self, context: RunContext, tools: Sequence[str]) -> None:
        self._journal, self._step, self._tools = context.journal, context.step, tools
        self.text = ""
        """The newest message, which is the answer."""
        self.wrote_a_call = False
        self._id = new_id("msg")
        self._phase: str | None = None
        self._drafts: list[Draft] = []
        self._incoming: Delta | None = None
        self._tags = TagFilter(tools)
        self._held: str | None = None
        """The start of the next message, for as long as it repeats `text`."""

    async def feed(self, delta: Delta) -> None:
        if self._incoming and delta.message != self._incoming.message:
            await self._end_incoming(self._incoming.phase)
            self._tags, self._held = TagFilter(self._tools), "" if self.text else None
        self._incoming = delta
        await self._add(self._tags.feed(delta.text))

    async def finish(self, response: Response) -> list[Draft]:
        """Returns the entries that are left to log. Text that did not stream is taken from `response`."""
        messages = [item for item in response.output if item.type == "message"]
        for number, message in enumerate([] if self._incoming else messages):
            parts = (part.refusal if part.type == "refusal" else part.text for part in message.content)
            await self.feed(Delta("".join(filter(None, parts)), number, message.phase))
        await self._end_incoming(messages[-1].phase if messages else None)
        return [*self._drafts, *self._closing()]

    async def _add(self, text: str) -> None:
        if self._held is not None:
            self._held += text
            if not self.text.startswith(self._held.rstrip()):
                await self._begin_next()
        elif text:
            self.text += text
            if not self._step:
                await self._journal.stream(self._id, text)

    async def _end_incoming(self, phase: str | None) -> None:
        await self._add(self._tags.flush())
        self.wrote_a_call |= self._tags.wrote_a_call
        if self._held and self._held.strip() != self.text.strip():
            await self._begin_next()
        self._phase = phase

    async def _begin_next(self) -> None:
        if self._step:
            self._drafts += self._closing()
        else:
            self._journal.defer(*self._closing())
        held, self._held, self._id, self.text = self._held or "", None, new_id("msg"), ""
        await self._add(held)

    def _closing(self) -> list[Draft]:
        if not self.text:
            return []
        end: TextEnd = {"id": self._id, "phase": self._phase} if self._phase else {"id": self._id}
        whole = Draft("text", {"id": self._id, "text": storable(self.text), "first": True}, self._step)
        return [*([whole] if self._step else []), Draft("text_end", end, self._step)]
