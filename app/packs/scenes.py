"""A scene: a prompt, its tools, and what its answer must look like."""

from typing import Any

from pydantic import Field

from .section import Section


class Scene(Section):
    name: str
    instructions: str
    tools: list[str] = Field(default_factory=list)
    turns: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=0.1, ge=0, le=0.1)
    output: dict[str, Any] | None = None
    """The JSON schema of the answer. Without one, the answer is text."""
