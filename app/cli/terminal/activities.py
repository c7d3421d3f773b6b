"""Draws the activities that the model is told the user sees, and that no text may cover."""

from rich import box
from rich.table import Table
from rich.text import Text

from ...core.phrases import Phrase, joined, localize
from .remote import Json
from .schedules import show_draft
from .screen import Screen, one_line

_ROWS_SHOWN = 20


def diagnosis(screen: Screen, content: Json) -> None:
    # It loads much of the server, which a job against --url otherwise does without.
    from ...features.diagnose import Diagnosis, render

    screen.prose(render(Diagnosis.model_validate(content), screen.language))


def causes(screen: Screen, content: Json) -> None:
    from ...features.conversations.cards import Causes

    screen.prose(localize(Causes.model_validate(content).render(), screen.language))


def conversation(screen: Screen, content: Json) -> None:
    from ...features.conversations.cards import ConversationCard

    screen.prose(localize(ConversationCard.model_validate(content).render(), screen.language))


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


def derivation(screen: Screen, content: Json) -> None:
    """Says what the job will cost before it starts, and what it has cost when it ends."""
    done, total, failed, tokens = (content[name] for name in ("done", "total", "failed", "tokens"))
    if content["status"] != "running":
        ended = Phrase(
            f"Answered {done:,} of {total:,} rows, with {tokens:,} tokens. Failed: {failed:,}.",
            f"{total:,}행 중 {done:,}행 완료, {tokens:,} 토큰 사용. 실패: {failed:,}행.",
        )
        screen.line(ended, "dim" if done == total else "yellow")
    elif done == content["reused"]:
        left, estimate, budget = total - done, content["estimate"], content["budget"]
        starting = Phrase(
            f"Rows for the model to read: {left:,}. About {estimate:,} tokens, of {budget:,} that are left.",
            f"모델이 읽을 행: {left:,}행. 예상 약 {estimate:,} 토큰, 남은 예산 {budget:,} 토큰.",
        )
        screen.line(one_line(content["title"]), "dim")
        screen.line(starting, "yellow" if estimate > budget else "dim")


def selection(screen: Screen, content: Json) -> None:
    count, first = len(content["ids"]), ", ".join(each["name"] for each in content["channels"])
    first += ", …" if count > len(content["channels"]) else ""
    screen.line(
        Phrase(f"Now working on {count:,} channels: {first}", f"작업 채널 {count:,}개: {first}"), "dim"
    )


def channel_suggestion(screen: Screen, content: Json) -> None:
    """Lists every suggested channel, since the user is about to select them all."""
    count, command = len(content["channels"]), content["command"]
    screen.line(joined((f"{each['name']} ({each['id']})" for each in content["channels"]), ", "))
    asking = Phrase(
        f"Suggested channels: {count:,}. To select them and go on, send: {command}",
        f"제안된 채널: {count:,}개. 선택하고 계속하려면 다음을 보내세요: {command}",
    )
    screen.line(asking, "yellow")


def waiting(screen: Screen, content: Json) -> None:
    if content["waiting"]:
        screen.line(content["detail"], "dim")


def progress(kind: str, content: Json) -> tuple[int, int] | None:
    """Returns how much is done, and of how much, while the activity is under way."""
    if kind == "fleet_progress":
        return content["done"], content["total"]
    if kind == "derivation" and content["status"] == "running":
        return content["done"] + content["failed"], content["total"]
    if kind == "plan" and content["status"] == "running":
        return sum(step["status"] == "done" for step in content["steps"]), len(content["steps"])
    if kind == "change_set" and content["status"] == "applying":
        counts = content["counts"]
        sent = counts["done"] + counts["failed"] + counts["unknown"]
        return sent, sent + counts["pending"] + counts["sending"]
    return None


VIEWS = {
    "selection": selection,
    "channel_suggestion": channel_suggestion,
    "causes": causes,
    "conversation": conversation,
    "derivation": derivation,
    "diagnosis": diagnosis,
    "schedule_draft": show_draft,
    "sql": sql,
    "waiting": waiting,
}
