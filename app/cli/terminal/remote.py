"""A client of the public routes. The terminal jobs do nothing that another program could not."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

import httpx2

from ...core.errors import Problem
from ...core.phrases import Phrase, joined
from ...core.text import new_id

Json = dict[str, Any]
Listener = Callable[[Json], None]

_PATIENCE_SECONDS = 30
_OVERLOAD_SECONDS = 60
_BUSY = Phrase(
    "The server is busy. Trying again for up to a minute…", "서버가 붐빕니다. 최대 1분 동안 다시 시도합니다…"
)
_PAGE = 1000


@dataclass
class Turn:
    """What one run has shown so far."""

    chat: str
    run: str | None = None
    cursor: str | None = None
    status: Literal["running", "finished", "refused", "failed", "stopped"] = "running"
    code: str | None = None
    detail: str | None = None
    texts: dict[str, str] = field(default_factory=dict)
    activities: dict[str, Json] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts.values())

    def shown(self, kind: str) -> list[Json]:
        return [each["content"] for each in self.activities.values() if each["type"] == kind]

    def take(self, event: Json) -> None:
        match event["type"]:
            case "RUN_STARTED":
                self.run = event["runId"]
            case "TEXT_MESSAGE_CONTENT":
                self.texts[event["messageId"]] = self.texts.get(event["messageId"], "") + event["delta"]
            case "ACTIVITY_SNAPSHOT":
                shown = {"id": event["messageId"], "type": event["activityType"], "content": event["content"]}
                self.activities[event["messageId"]] = shown
            case "RUN_ERROR":
                self.status, self.code, self.detail = "failed", event["code"], event["message"]
            case "RUN_FINISHED" if event["outcome"]["type"] == "cancelled":
                self.status = "stopped"
            case "RUN_FINISHED":
                self.code = event.get("result", {}).get("refused")
                self.status = "refused" if self.code else "finished"
                self.detail = next(reversed(self.texts.values()), None) if self.code else None


class Remote:
    def __init__(
        self, http: httpx2.Client, warn: Callable[[str], None], *, is_embedded: bool = False
    ) -> None:
        self._http = http
        self._warn = warn
        self.is_embedded = is_embedded
        """Whether the server is this job's own, and so ends with it."""

    def call(self, method: str, path: str, **options: Any) -> Json:
        return _document(self._send(method, path, **options))

    def upload(self, path: str, waiting: Callable[[str], None], **options: Any) -> Json:
        """Posts a file. `waiting` is given the server's words if the file has to wait for its turn."""
        headers = {"Accept": "application/json, text/event-stream"}
        try:
            with self._http.stream("POST", path, headers=headers, **options) as response:
                if response.status_code != 202:
                    response.read()
                    return _document(response)
                for sent in httpx2.EventSource(response, max_event_size=None):
                    match json.loads(sent.data or "{}"):
                        case {"type": "waiting", "waiting": True, "detail": detail}:
                            waiting(detail)
                        case {"type": "result", "result": dict(result)}:
                            return result
                        case {"type": "problem", "status": status} as problem:
                            return _document(httpx2.Response(status, json=problem))
                raise httpx2.ReadError("the stream ended early")
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None

    def download(self, path: str) -> bytes:
        if not (response := self._send("GET", path)).is_success:
            _document(response)
        return response.content

    def _send(self, method: str, path: str, **options: Any) -> httpx2.Response:
        try:
            return self._when_taken(method, path, stream=False, **options)
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None

    def _when_taken(self, method: str, path: str, *, stream: bool, **options: Any) -> httpx2.Response:
        """Sends a request again while a full server says when to. Such a server has stored nothing of it."""
        deadline, told = time.monotonic() + _OVERLOAD_SECONDS, False
        while True:
            response = self._http.send(self._http.build_request(method, path, **options), stream=stream)
            wait = _overload_wait(response)
            if wait is None or time.monotonic() + wait > deadline:
                return response
            if not told:
                self._warn(_BUSY)
                told = True
            time.sleep(wait)

    def items(
        self, change_id: str, status: str | None = None, most: int | None = None, channel: str | None = None
    ) -> Iterator[Json]:
        """Yields the items of a change set, or only the first `most`."""
        query: Json = {"limit": most or _PAGE, "status": status} | ({"channel": channel} if channel else {})
        while True:
            page = self.call("GET", f"/v1/changes/{change_id}/items", params=query)
            yield from page["items"]
            if most or page["next"] is None:
                return
            query["after"] = page["next"]

    def say(self, chat: str, text: str, files: list[str], listener: Listener) -> Turn:
        # With an ID, sending it again after a broken connection starts nothing new.
        turn, body = Turn(chat), {"text": text, "files": files, "id": new_id("msg")}
        with self._stoppable(turn, listener):
            self._follow(turn, listener, body)
        return turn

    def follow(self, chat: str, run: str, listener: Listener) -> Turn:
        turn = Turn(chat, run)
        with self._stoppable(turn, listener):
            self._follow(turn, listener)
        return turn

    def apply(self, change: Json, action: str, body: Json, listener: Listener) -> Turn:
        """Approves or resumes a change set, and follows the run that applies it."""
        turn = Turn(change["chat_id"])
        with self._stoppable(turn, listener):
            turn.run = self.call("POST", f"/v1/changes/{change['id']}/{action}", json=body)["run"]
            self._follow(turn, listener)
        return turn

    @contextmanager
    def _stoppable(self, turn: Turn, listener: Listener) -> Iterator[None]:
        """Ctrl-C is Stop: the run is cancelled, and then read to its true end. A second one just leaves."""
        try:
            yield
        except KeyboardInterrupt:
            self.call("POST", f"{chat_path(turn.chat)}/cancel")
            if turn.run:
                self._follow(turn, listener)
            else:
                turn.status = "stopped"

    def _follow(self, turn: Turn, listener: Listener, message: Json | None = None) -> None:
        """Reads to the run's end, through dropped connections and a restart of the server."""
        deadline = None
        while turn.status == "running":
            before = turn.cursor
            trouble = Problem(
                "stream_ended",
                Phrase(
                    "The server's stream ended before the run did.",
                    "실행이 끝나기 전에 서버의 스트림이 끊겼습니다.",
                ),
            )
            try:
                self._read(turn, listener, None if turn.run else message)
            except httpx2.RequestError as error:
                trouble = self._unreachable(error)
            except Problem as problem:
                if not (turn.run and problem.status in (502, 503, 504)):
                    raise
                trouble = problem
            if deadline is None or turn.cursor != before:
                deadline = time.monotonic() + _PATIENCE_SECONDS
            if turn.status == "running":
                if time.monotonic() > deadline:
                    hint = Phrase(
                        f"The run may go on, in chat {turn.chat}.",
                        f"{turn.chat} 대화에서 실행이 계속되고 있을 수 있습니다.",
                    )
                    raise Problem(trouble.code, joined([trouble.detail, hint]))
                time.sleep(0.5)

    def _read(self, turn: Turn, listener: Listener, message: Json | None) -> None:
        path, headers = chat_path(turn.chat), {"Last-Event-ID": turn.cursor} if turn.cursor else {}
        if message:
            response = self._when_taken(
                "POST", f"{path}/messages", stream=True, json=message, headers=headers
            )
        else:
            query = {"run": turn.run}
            response = self._when_taken("GET", f"{path}/events", stream=True, params=query, headers=headers)
        with closing(response):
            if not response.is_success:
                response.read()
                _document(response)
            for sent in httpx2.EventSource(response, max_event_size=None):
                if sent.data:
                    event = json.loads(sent.data)
                    turn.take(event)
                    turn.cursor = sent.id
                    listener(event)

    def _unreachable(self, error: httpx2.RequestError) -> Problem:
        cause = f"{str(self._http.base_url).rstrip('/')}: {error or type(error).__name__}"
        return Problem(
            "unreachable", Phrase(f"No answer from {cause}.", f"서버가 응답하지 않습니다. {cause}.")
        )


def chat_path(chat: str) -> str:
    return f"/v1/chats/{quote(chat, safe='', errors='replace')}"


def _overload_wait(response: httpx2.Response) -> int | None:
    """Returns the seconds after which to try again, if a full server refused the request."""
    if response.status_code == 503:
        with suppress(ValueError, LookupError, TypeError):
            if json.loads(response.read())["code"] == "overloaded":
                return max(int(response.headers["retry-after"]), 1)
    return None


def _document(response: httpx2.Response) -> Json:
    """Returns the reply's JSON, or raises its problem document."""
    if response.status_code == 204:
        return {}
    try:
        document = response.json()
    except ValueError:
        document = None
    if isinstance(document, dict) and response.is_success:
        return document
    if isinstance(document, dict) and {"code", "detail"} <= document.keys():
        problem = Problem(document["code"], joined([document["detail"]]))
    else:
        url, status = response.url.copy_with(query=None), response.status_code
        problem = Problem(
            "bad_reply",
            Phrase(
                f"{url} answered {status}, and not as Deskhand does. Check --url.",
                f"{url} 의 응답({status})은 Deskhand의 응답이 아닙니다. --url 을 확인하세요.",
            ),
        )
    problem.status = response.status_code
    if problem.code == "unauthenticated":
        problem = Problem(
            problem.code,
            Phrase(
                "The server does not accept DESKHAND_API_KEY.",
                "서버가 DESKHAND_API_KEY 를 받아들이지 않습니다.",
            ),
        )
    raise problem
