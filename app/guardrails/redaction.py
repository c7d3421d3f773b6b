"""Takes credentials out of text, and a pack's hidden fields out of replies."""

import re
from collections.abc import Iterable
from typing import Any

REDACTED = "[redacted]"

# Anything shorter is as likely to be an ordinary word or number.
SHORTEST_SECRET = 8

# Each pattern may start only where a run of token characters starts, and never gives characters back,
# so the time is linear. `\b` would not do: Korean particles are word characters and touch the token.
_START = r"(?<![A-Za-z0-9_-])"
_KEYS = re.compile(
    _START
    + r"""(?:
        eyJ[\w-]{8,}+(?:\.[\w-]*+){1,3}\.[\w-]++                 # JWT, signed or encrypted
      | dh_[\w-]{20,}+                                          # Deskhand
      | sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]{20,}+          # OpenAI, Anthropic
      | (?:[sr]k_(?:live|test)|whsec|gh[pousr]|hf|npm)_[A-Za-z0-9]{16,}+
      | (?:github_pat_|glpat-|xox[abeprs]-|xapp-|ya29\.|GOCSPX-)[\w-]{16,}+
      | AIza[\w-]{35,}+
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])
      | SG\.[\w-]{20,}+\.[\w-]{20,}+
    )""",
    re.ASCII | re.VERBOSE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:[^-]++|-(?!----))*+-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,200}+:)[^\s/@]{1,500}+(?=@)")
_AUTHORIZATION = re.compile(
    r"""(authorization["']?[ ]{0,3}[:=][ ]{0,3}["']?(?:bearer|basic|token)[ ]{1,3})[\w.~+/=-]{8,}+""",
    re.ASCII | re.IGNORECASE,
)
_BEARER = re.compile(r"(?<![a-z])((?:bearer|token)[ ]{1,3})([\w.~+/=-]{16,}+)", re.ASCII | re.IGNORECASE)
_LABELLED = re.compile(
    r"""(?P<label>
            (?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])pwd|비밀[ ]?번호|패스워드|비번)
             | (?<!page)(?<!page_)(?<!next)(?<!next_)token | secret | (?:api|access|secret|private)[ _-]?key
             | 토큰 | 시크릿 | (?:api|액세스|인증)[ ]?키)
            (?:["'`*]{0,2}[ ]{0,3}(?P<sign>[:=：])[*]{0,2}|[은는]|[ ]is(?=[ ]))[ \t]{0,3}
        )
        (?:(?P<quote>["'`])(?P<quoted>[^"'`\n]{1,500}+)(?P=quote)
          | (?P<bare>(?:(?![&;,](?:\w{1,40}=|[\s"']|$))[!#-&(-_a-~])++))   # up to the next field or word""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]++[ _/-]?|[A-Z]++(?![a-z])[ _/-]?)*+")
_PLACEHOLDER = re.compile(r"\$?\{.*\}|<.*>|\[.*\]|\$[A-Z_]+|[*x.]*|https?://.*|\d{1,2}[-~]\d{1,2}")


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replaces each `known` secret, and whatever has the shape or the label of a credential."""
    text = _PRIVATE_KEY.sub(REDACTED, scrub(text, known))
    text = _KEYS.sub(REDACTED, text)
    text = _URL_PASSWORD.sub(rf"\1{REDACTED}", text)
    text = _AUTHORIZATION.sub(rf"\1{REDACTED}", text)
    text = _BEARER.sub(lambda found: found[1] + REDACTED if _is_random(found[2]) else found[0], text)
    return _LABELLED.sub(_redact_value, text)


def scrub(text: str, known: Iterable[str]) -> str:
    """Replaces the `known` secrets alone, the longest first, since one may contain another."""
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, REDACTED)
    return text


def hide_fields(value: Any, names: Iterable[str]) -> Any:
    """Returns `value` without the fields of these names, at any depth and in any letter case."""
    hidden = {name.casefold() for name in names}

    def without(node: Any) -> Any:
        if isinstance(node, dict):
            return {
                key: without(item) if isinstance(item, (dict, list)) else item
                for key, item in node.items()
                if str(key).casefold() not in hidden
            }
        return [without(item) for item in node] if isinstance(node, list) else node

    return without(value) if hidden else value


def _is_random(value: str) -> bool:
    return not _WORDS.fullmatch(value.rstrip(".!?):"))


def _redact_value(found: re.Match[str]) -> str:
    """Redacts a labelled value, as in `password: hunter2`, but not `Forgot password: click the link`."""
    quote = found["quote"] or ""
    value = found["quoted"] or found["bare"].rstrip(".)")
    if len(value) < (4 if found["password"] else SHORTEST_SECRET) or _PLACEHOLDER.fullmatch(value):
        return found[0]
    assigned = found["sign"] == "=" or (quote and found["sign"] and value.isascii() and " " not in value)
    ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r")
    alone = found["sign"] and ends_line and value == found["bare"] and (found["password"] or len(value) >= 16)
    if not (assigned or alone or (value.isascii() and _is_random(value))):
        return found[0]
    return f"{found['label']}{quote}{REDACTED}{quote}{(found['bare'] or '')[len(value) :]}"
