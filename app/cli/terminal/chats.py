"""`deskhand chats`: lists the user's chats, and marks those with news."""

from argparse import Namespace
from datetime import datetime

from ...core.phrases import Phrase, joined
from .connecting import connect
from .conversation import Exit
from .jobs import job
from .remote import Json
from .screen import Screen, print_json

_SHOWN = 50


@job
def chats(arguments: Namespace, screen: Screen) -> int:
    with connect(arguments.url, screen, writes=False) as remote:
        page = remote.call("GET", "/v1/chats", params={"limit": _SHOWN, "unread": arguments.unread})
    if arguments.json:
        print_json(page)
        return Exit.DONE
    for chat in page["items"]:
        screen.line(_row(chat), "bold" if chat["unread"] else None)
    if not page["items"]:
        unread = Phrase("No chat is unread.", "읽지 않은 대화가 없습니다.")
        screen.line(
            unread if arguments.unread else Phrase("There are no chats yet.", "아직 대화가 없습니다.")
        )
    else:
        older = Phrase("Older chats are not listed.", "더 오래된 대화는 표시하지 않았습니다.")
        how = Phrase("To open a chat: deskhand chat --chat ID", "대화를 열려면: deskhand chat --chat ID")
        screen.line(joined([older if page["next"] else "", how]), "dim")
    return Exit.DONE


def _row(chat: Json) -> Phrase:
    marks = [
        Phrase("[unread]", "[읽지 않음]") if chat["unread"] else "",
        Phrase("[running]", "[진행 중]") if chat["run"] else "",
        Phrase("[waiting for approval]", "[승인 대기]") if chat["awaiting_approval"] else "",
    ]
    when = datetime.fromisoformat(chat["updated_at"]).astimezone().strftime("%Y-%m-%d %H:%M")
    return joined([chat["id"], when, joined(marks), chat["title"]], "  ")
