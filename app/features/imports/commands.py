"""The chat commands that propose or export records."""

from collections.abc import Mapping

from ...changes import wording
from ...changes.importing import Reading
from ...changes.plan.proposing import Proposal
from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...core.text import plain
from ...files.store import File
from ..command import Command
from ..context import RunContext


async def import_file(
    context: RunContext,
    file: File,
    resource: str | None,
    mapping: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
) -> Proposal:
    reading = begin(context, file)
    await context.services.changes.sheets.read(context.caller, reading, resource, mapping, sheet)
    return await propose(context, reading)


def begin(context: RunContext, file: File) -> Reading:
    context.require_channel()
    context.caller.principal.require_editor()
    return Reading(file, context.journal.chat.language)


async def propose(context: RunContext, reading: Reading) -> Proposal:
    return await context.services.changes.propose(
        context.journal,
        context.caller,
        kind="import",
        title=reading.title,
        records=reading.records,
        warnings=reading.warnings,
    )


async def _import(context: RunContext, resource: str) -> None:
    chat = context.journal.chat
    uploads = await context.services.files.of_chat(chat.id, chat.owner, "upload")
    sheets = [file for file in uploads if file.kind == "sheet"]
    attached = [file for file in sheets if file.id in context.journal.run.input.get("files", ())]
    if not sheets:
        detail = context.words(
            "This chat has no spreadsheet yet. Attach one, then send /import.",
            "이 대화에는 아직 스프레드시트가 없습니다. 파일을 첨부한 뒤 /import 를 보내세요.",
        )
        raise BadInput("no_sheet", detail)
    await _preview(context, await import_file(context, (attached or sheets)[0], resource or None))


async def _undo(context: RunContext, _: str) -> None:
    context.require_channel()
    await _preview(context, await context.services.changes.undo_newest(context.journal, context.caller))


async def _export(context: RunContext, resource: str) -> None:
    context.require_channel()
    if not resource:
        names = ", ".join(context.services.pack.config.resources)
        detail = context.words(f"Say what to export: {names}.", f"내보낼 대상을 적어 주세요: {names}.")
        raise BadInput("unknown_resource", detail)
    file, listing = await context.services.changes.sheets.export(
        context.journal.chat, context.caller, resource
    )
    await context.journal.show(file.id, "file", {"id": file.id, "name": file.name, "size": file.size})
    link, count = f"[{plain(file.name)}](/v1/files/{file.id}/content)", len(listing.records)
    text = context.words(f"Records exported: {count:,}. {link}", f"{count:,}건을 내보냈습니다. {link}")
    if not listing.complete:
        cut = context.words("This is only a part of the list.", "목록의 일부만 담겼습니다.")
        text += f"\n\n{cut} {plain(listing.reason or '')}"
    await context.journal.say(text, covers=file.id if listing.complete else None)


async def _preview(context: RunContext, proposal: Proposal) -> None:
    text = wording.preview(proposal.change, proposal.view, proposal.items, context.services.pack.config.hide)
    await context.journal.say(text, covers=proposal.change.id)


COMMANDS = [
    Command(
        "import",
        "[RESOURCE]",
        Phrase("Preview an import of the newest sheet", "최근 시트의 가져오기를 미리 봅니다"),
        _import,
    ),
    Command(
        "undo",
        "",
        Phrase("Preview an undo of the last change", "마지막 변경의 되돌리기를 미리 봅니다"),
        _undo,
    ),
    Command(
        "export",
        "RESOURCE",
        Phrase("Download records as a workbook", "레코드를 엑셀 파일로 내보냅니다"),
        _export,
    ),
]
