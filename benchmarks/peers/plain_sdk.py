"""The Agents SDK as its documentation shows it, with one client and one engine for all chats."""

import json
from contextlib import asynccontextmanager

from agents import Agent, FunctionTool, OpenAIChatCompletionsModel, Runner, set_tracing_disabled
from agents.extensions.memory import SQLAlchemySession
from common import INSTRUCTIONS, MODEL_URL, TOOLS, serve, uncalled
from openai import AsyncOpenAI
from sqlalchemy.ext.asyncio import create_async_engine
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.routing import Route

set_tracing_disabled(True)
model = OpenAIChatCompletionsModel("mock", AsyncOpenAI(base_url=MODEL_URL))
tools = [
    FunctionTool(t["name"], t["description"], t["parameters"], uncalled, strict_json_schema=False)
    for t in TOOLS
]
agent = Agent("peer", instructions=INSTRUCTIONS, model=model, tools=tools)
engine = create_async_engine("sqlite+aiosqlite:///peer.db", connect_args={"timeout": 60}, pool_timeout=120)


@asynccontextmanager
async def lifespan(_):
    await SQLAlchemySession("first", engine=engine, create_tables=True).get_items()
    yield


async def send(request):
    session = SQLAlchemySession(request.path_params["id"], engine=engine)
    result = Runner.run_streamed(agent, (await request.json())["text"], session=session)

    async def events():
        async for event in result.stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                yield {"data": json.dumps({"delta": event.data.delta})}

    return EventSourceResponse(events())


serve(Starlette(routes=[Route("/chats/{id}", send, methods=["POST"])], lifespan=lifespan))
