"""Draws the activities that the model is told the user sees, and that no text may cover."""

from rich import box
from rich.table import Table
from rich.text import Text

from ...core.phrases import Phrase
from .remote import Json
from .screen import Screen, one_line

_ROWS_SHOWN = 20


def diagnosis(screen: Screen, content: Json) -> None:
    # It loads much of the server, which a job against --url otherwise does without.
    from ...features.diagnose import Diagnosis, render

    screen.prose(render(Diagnosis.model_validate(content), screen.language))


def sql(screen: Screen, content: Json) -> None:
    screen.line(content["sql"], "cyan")
    if "error" in content:
        return
    for warning in content.get("warnings", ()):
        screen.line(warning, "yellow")
    table, rows = Table(box=box.SIMPLE_HEAD, show_edge=False), content["rows"][:_ROWS_SHOWN]
    for name in content["columns"]:
        table.add_column(Text(one_line(name)))
    for row in rows:
        table.add_row(*(Text("" if cell is None else one_line(str(cell)[:200])) for cell in row))
    screen.console.print(table)
    if (more := content["total"] - len(rows)) > 0:
        screen.line(Phrase(f"… and {more:,} more", f"… 외 {more:,}건"), "dim")


def progress(kind: str, content: Json) -> tuple[int, int] | None:
    """Returns how much is done, and of how much, while the activity is under way."""
    if kind == "fleet_progress":
        return content["done"], content["total"]
    if kind == "plan" and content["status"] == "running":
        return sum(step["status"] == "done" for step in content["steps"]), len(content["steps"])
    if kind == "change_set" and content["status"] == "applying":
        counts = content["counts"]
        sent = counts["done"] + counts["failed"] + counts["unknown"]
        return sent, sent + counts["pending"] + counts["sending"]
    return None


VIEWS = {"diagnosis": diagnosis, "sql": sql}
