"""The `deskhand` command. Each command's module is imported only when it runs, so `--help` is instant."""

import gc
import sqlite3
import sys
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import Problem, SetupError
from ..core.phrases import Phrase, localize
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
    except (OSError, sqlite3.OperationalError) as error:
        print(f"deskhand: {localize(_explained(error), language_for(arguments))}", file=sys.stderr)
        return 2
    return status


def _explained(error: Exception) -> Phrase:
    return Phrase(
        f"The system refused: {error}. If that is in the data folder (DESKHAND_DATA_DIR), check that the "
        "folder and its files can be written to, and that its disk has room.",
        f"시스템이 작업을 거부했습니다: {error}. 데이터 폴더(DESKHAND_DATA_DIR)에서 생긴 문제라면 폴더와 "
        "파일에 쓸 수 있는지, 디스크에 여유 공간이 있는지 확인하세요.",
    )
