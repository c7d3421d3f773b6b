"""Speaks MCP through the official SDK. Each request stands alone, so any replica can answer it."""

import base64
import logging
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from ...runtime.mcp.catalog import Offer
from ...runtime.mcp.replies import Reply
from ...runtime.mcp.service import Client, McpService

logger = logging.getLogger(__name__)

_VERSION = version("deskhand")


class Exchange(Response):
    """The SDK's answer to one request, whose body has been read and whose sender is known."""

    def __init__(self, service: McpService, client: Client, request_body: bytes) -> None:
        super().__init__()
        self._service = service
        self._client = client
        self._request_body = request_body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": self._request_body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        server: Server[Any] = Server(
            "deskhand",
            title="Deskhand",
            version=_VERSION,
            instructions=self._service.instructions,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=len(self._request_body) + 1
        )
        async with manager.run():
            await manager.handle_request(scope, replay, send)

    async def _list_tools(
        self, _: ServerRequestContext[Any], __: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(offer) for offer in self._service.offers.values()])

    async def _call_tool(
        self, _: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if params.name not in self._service.offers:
            raise MCPError(types.INVALID_PARAMS, f"There is no tool {params.name[:80]!r}.")
        try:
            return _result(await self._service.call(self._client, params.name, params.arguments or {}))
        except Exception:
            logger.exception("The MCP call of %s failed", params.name)
            raise MCPError(types.INTERNAL_ERROR, "The call failed. The server's log has the cause.") from None


def _tool(offer: Offer) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=offer.read_only, destructive_hint=offer.destructive)
    return types.Tool(
        name=offer.name, description=offer.description, input_schema=offer.schema, annotations=hints
    )


def _result(reply: Reply) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=reply.text)]
    if reply.image:
        data, media_type = reply.image
        content.append(types.ImageContent(data=base64.b64encode(data).decode(), mime_type=media_type))
    # Some clients give their model only the structured content, so it holds the text too.
    facts = None if reply.image else {"text": reply.text, **reply.facts}
    return types.CallToolResult(content=content, structured_content=facts, is_error="error" in reply.facts)
