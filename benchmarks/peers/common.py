"""What the peers share. Each is run as `python NAME.py PORT`, in an empty folder for its database."""

import json
import os
import sys
from pathlib import Path

import uvicorn

MODEL_URL = os.environ["OPENAI_BASE_URL"]
# A request of Deskhand's, as the mock model recorded it. The peers send the same instructions and tools.
_RECORDED = json.loads(Path("../model/request.json").read_bytes())
INSTRUCTIONS = _RECORDED["messages"][0]["content"]
TOOLS = [] if "--no-tools" in sys.argv else [tool["function"] for tool in _RECORDED["tools"]]


async def uncalled(*_, **__):
    raise AssertionError("The mock model calls no tool.")


def serve(app):
    """On uvloop and httptools, as Deskhand is, and with no access log."""
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[-1]), log_level="warning", timeout_keep_alive=75)
