"""The ways in which a model can depart from OpenAI's API. Each is learnt from the error that it causes."""

import re
from enum import Enum


class Quirk(Enum):
    """Each value is a pattern for the error. What is sent instead is in `provider` and `messages`."""

    NO_TEMPERATURE = "temperature"
    NO_ENCRYPTED_REASONING = "^include:|encrypted content is not supported"
    NO_REASONING_WITH_TOOLS = "function tools with reasoning_effort"  # OpenAI, on Chat Completions
    MAX_COMPLETION_TOKENS = "use .?max_completion_tokens"  # OpenAI behind Azure or a proxy
    REASONING_WITH_EVERY_CALL = "reasoning_content.{0,40}(is missing|passed back)"  # DeepSeek, Kimi
    SHORT_CALL_IDS = "tool call id.*length (of )?9"  # Mistral
    STRICT_ROLE_ORDER = "unexpected role 'user' after role 'tool'|expected last role user or tool"  # Mistral

    def explains(self, error: str) -> bool:
        return bool(re.search(self.value, error, re.IGNORECASE))
