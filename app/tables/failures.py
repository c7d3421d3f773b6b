"""Says why SQL did not run, with what a correction needs."""

import re
from collections.abc import Sequence
from typing import Any

from ..core.config import Limits
from ..core.phrases import Phrase, joined
from . import prompt
from .catalog import Listed
from .channels import Api
from .names import quoted
from .process import Loaded
from .worker.functions import LONGEST_VALUE

ONLY_SELECT = Phrase(
    "Only one SELECT can run. The tables are read-only.",
    "SELECT 문 하나만 실행할 수 있습니다. 표는 읽기 전용입니다.",
)
ONLY_WRITES = Phrase(
    "Only INSERT, UPDATE and DELETE on the tables of `api` can be proposed. Sheets and rowid are read-only.",
    "`api`의 표에 대한 INSERT, UPDATE, DELETE 문만 제안할 수 있습니다. 시트와 rowid는 바꿀 수 없습니다.",
)
_WRONG_COLUMN = re.compile(r"no such column|table .* has no column|table .* columns but")
_FUNCTIONS = "replace, substr, instr, trim, lower, printf, json_extract, json_set, REGEXP, regexp_replace, ||"


def of_limit(code: str, limits: Limits, most_rows: int) -> Phrase:
    seconds, megabytes = limits.sql_seconds, limits.sql_megabytes
    return {
        "sql_timeout": Phrase(
            f"The query ran for more than {seconds:g} s. Check its joins, or ask for less.",
            f"쿼리가 {seconds:g}초를 넘겼습니다. 조인을 확인하거나 범위를 줄이세요.",
        ),
        "sql_memory": Phrase(
            f"The query needs more than {megabytes} MB.", f"쿼리가 메모리 한도 {megabytes}MB를 넘습니다."
        ),
        "too_many_rows": Phrase(
            f"It gives more than {most_rows:,} rows. Narrow it with WHERE.",
            f"결과가 {most_rows:,}행을 넘습니다. WHERE로 범위를 줄이세요.",
        ),
    }[code]


def of_sql(reply: dict[str, Any], sheets: Sequence[Listed], loaded: Loaded, api: Api | None) -> Phrase:
    error: str = reply["detail"]
    place = Phrase(f"Statement {reply['at'] + 1}:", f"{reply['at'] + 1}번째 문:") if reply["at"] else ""
    if error.startswith("no such table"):
        known = ", ".join(filter(None, [prompt.names(sheets), prompt.resources(api.names if api else ())]))
        why = Phrase(f"{error} The tables are: {known}.", f"없는 표입니다({error}) 있는 표: {known}.")
    elif _WRONG_COLUMN.match(error):
        columns = {name: [each.name for each in table.columns] for name, table in loaded.sheets.items()}
        columns |= {name: [each for each, _ in table.columns] for name, table in loaded.stored.items()}
        lines = [api.describe(table.name) for table in loaded.records if api]
        lines += [f"{name}({', '.join(map(quoted, each))})" for name, each in columns.items()]
        known = "; ".join(lines)[:4_000]
        why = Phrase(
            f"{error} A text goes in 'single quotes'. The columns are: {known}.",
            f"열이 맞지 않습니다({error}) 문자열은 '작은따옴표'로 감싸세요. 있는 열: {known}.",
        )
    elif error.startswith("no such function"):
        why = Phrase(
            f"{error} This is SQLite. It has, among others: {_FUNCTIONS}.",
            f"없는 함수입니다({error}) SQLite에서 쓸 수 있는 함수의 예: {_FUNCTIONS}.",
        )
    elif error.startswith("string or blob too big"):
        why = Phrase(
            f"A value is too big: it may have up to {LONGEST_VALUE:,} bytes.",
            f"값이 너무 큽니다. 값 하나는 {LONGEST_VALUE:,}바이트까지 쓸 수 있습니다.",
        )
    else:
        why = Phrase(error, f"SQL 오류: {error}")
    return joined([place, why])
