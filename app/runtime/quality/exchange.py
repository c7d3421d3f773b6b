"""One question and its answer, as a judge is shown them. They are derived from the chat's log."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.events import Entry

# These tell the model how to work. What they return is no evidence for an answer.
_PROCEDURAL = {"load_skill", "find_operations", "submit_plan", "describe_tables"}
_RETRIEVING = {"search_knowledge", "read_file", "grep_file", "query_tables"}


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str
    earlier: list[str]
    """The conversation before the question."""
    evidence: list[str]
    """All that tools and the server had told the model."""
    retrieved: list[str]
    """The part of the evidence that the model looked up for this question."""


def exchange_of(entries: Sequence[Entry], run_id: str) -> Exchange:
    """`entries` is the log up to the end of that run."""
    names = {entry.data["id"]: entry.data["name"] for entry in entries if entry.kind == "call"}
    question, earlier, evidence, retrieved = "", [], [], []
    written: dict[str, str] = {}
    cards: dict[str, str] = {}
    for entry in entries:
        own = entry.run_id == run_id
        if entry.kind == "result" and (name := names.get(entry.data["id"])) not in _PROCEDURAL:
            evidence.append(f"{name}: {entry.data['text']}")
            if own and name in _RETRIEVING and not entry.data.get("error"):
                retrieved.append(entry.data["text"])
        elif entry.step:
            continue
        elif entry.kind == "note":
            evidence.append(f"server: {entry.data['text']}")
        elif entry.kind == "user" and own:
            question = entry.data["text"]
        elif entry.kind == "text" and own:
            texts = cards if entry.data.get("covers") else written
            texts[entry.data["id"]] = texts.get(entry.data["id"], "") + entry.data["text"]
        elif entry.kind == "user" or entry.kind == "text":
            earlier.append(f"{'user' if entry.kind == 'user' else 'assistant'}: {entry.data['text']}")
    # A card's text is by code. It stands for the answer only where the run said nothing else.
    return Exchange(question, "\n\n".join((written or cards).values()), earlier, evidence, retrieved)
