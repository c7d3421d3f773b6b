"""Agno's AgentOS, with its default history of three turns."""

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat
from agno.os import AgentOS
from agno.tools.function import Function
from common import INSTRUCTIONS, MODEL_URL, TOOLS, serve, uncalled

agent = Agent(
    id="peer",
    model=OpenAIChat(id="mock", base_url=MODEL_URL),
    instructions=INSTRUCTIONS,
    tools=[
        Function(
            name=t["name"],
            description=t["description"],
            parameters=t["parameters"],
            entrypoint=uncalled,
            skip_entrypoint_processing=True,
        )
        for t in TOOLS
    ],
    db=SqliteDb(db_file="peer.db"),
    add_history_to_context=True,
    telemetry=False,
)
serve(AgentOS(agents=[agent], telemetry=False).get_app())
