"""What this pack takes from Deskhand."""

from typing import TYPE_CHECKING

# A pack is imported as a package of its own, while the type checker knows this tree as `app`.
if TYPE_CHECKING:
    from ...checks import Finding, Fix, Phrase, Resources, Text, joined
    from ...context import Change, Context, Refusal, Row
    from ...hooks import Hooks
else:
    from deskhand.packs.checks import Finding, Fix, Phrase, Resources, Text, joined
    from deskhand.packs.context import Change, Context, Refusal, Row
    from deskhand.packs.hooks import Hooks

__all__ = [
    "Change",
    "Context",
    "Finding",
    "Fix",
    "Hooks",
    "Phrase",
    "Refusal",
    "Resources",
    "Row",
    "Text",
    "joined",
]
