"""The `deskhand` command. Each command's module is imported only when it runs, so `--help` is instant."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import Problem, SetupError
from ..core.phrases import localize
from .arguments import parser
from .language import language_for


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    # At the default of 700, the collector takes a fifth of start-up, and keeps walking live streams after it.
    gc.set_threshold(50_000)
    module, function = arguments.run.split(":")
    try:
        status: int = getattr(import_module(f".{module}", __name__), function)(arguments)
    except (SetupError, Problem) as error:
        print(f"deskhand: {localize(error.args[0], language_for(arguments))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        sys.stdout = None
        return 141
    return status
