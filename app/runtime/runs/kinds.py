"""What handles each kind of run."""

from .answering import answer
from .applying import apply
from .manager import RunKind

KINDS = {"message": RunKind(answer), "inbound": RunKind(answer), "apply": RunKind(apply, watches_stop=True)}
