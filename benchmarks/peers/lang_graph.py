"""LangGraph's standard agent, checkpointed once a turn, which is its cheapest durable setting."""

import json
from contextlib import asynccontextmanager

from common import INSTRUCTIONS, MODEL_URL, TOOLS, serve, uncalled
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from starlette.applications import Starlette
from starlette.responses import StreamingResponse
from starlette.routing import Route


@asynccontextmanager
async def lifespan(_):
    async with AsyncSqliteSaver.from_conn_string("peer.db") as saver:
        model = ChatOpenAI(model="mock", base_url=MODEL_URL, use_responses_api=False)
        tools = [
            StructuredTool(
                name=t["name"], description=t["description"], args_schema=t["parameters"], coroutine=uncalled
            )
            for t in TOOLS
        ]
        yield {"agent": create_agent(model, tools, system_prompt=INSTRUCTIONS, checkpointer=saver)}


async def send(request):
    turn = {"messages": [{"role": "user", "content": (await request.json())["text"]}]}
    config = {"configurable": {"thread_id": request.path_params["id"]}}

    async def events():
        async for chunk, _ in request.state.agent.astream(
            turn, config, stream_mode="messages", durability="exit"
        ):
            if chunk.content:
                yield f"data: {json.dumps({'delta': chunk.content})}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


serve(Starlette(routes=[Route("/chats/{id}", send, methods=["POST"])], lifespan=lifespan))
