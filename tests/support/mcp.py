"""The official Python MCP client, for tests that are not async."""

from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Agent:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def tools(self):
        return {each.name: each for each in self._portal.call(self.client.list_tools).tools}

    def start(self, tool, /, **arguments):
        """Returns a future of the whole result."""
        return self._portal.start_task_soon(self.client.call_tool, tool, arguments)

    def call(self, tool, /, **arguments):
        """Returns the structured content, once it is seen to agree with the rest of the result."""
        result = self.start(tool, **arguments).result()
        facts = result.structured_content
        assert (result.content[0].text, result.is_error) == (facts["text"], "error" in facts)
        return facts

    def ok(self, tool, /, **arguments):
        facts = self.call(tool, **arguments)
        assert "error" not in facts, facts
        return facts


@contextmanager
def agent_of(server, key, path="/mcp", **options):
    @asynccontextmanager
    async def connect():
        headers = {"Authorization": f"Bearer {key}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=120) as http,
            Client(streamable_http_client(server.url + path, http_client=http), **options) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connect()) as client:
        yield Agent(portal, client)
