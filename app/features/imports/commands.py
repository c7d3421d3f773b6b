"""`/import`: proposes the rows of a spreadsheet as a change set."""

from collections.abc import Mapping

from ...changes.plan.proposing import Proposal
from ...core.errors import BadInput
from ...core.phrases import Phrase
from ...files.store import File
from ...records.snapshot import Reader
from ..command import command
from ..context import RunContext
from ..replies import propose, say_preview
from .reading import FileImport


async def read_sheets(
    context: RunContext,
    file: File,
    resource: str | None,
    mapping: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
) -> FileImport:
    """Turns a file's rows into records. Without `resource`, each sheet goes to the one that fits it best."""
    services, found = context.services, FileImport(file)
    sheets = found.choose((await services.files.parsed(file)).sheets, sheet)
    reader = Reader(services.db, services.gateway, context.caller)
    await found.read(services.pack, reader, sheets, resource, mapping)
    return found


async def propose_records(context: RunContext, found: FileImport) -> Proposal:
    into = ", ".join(dict.fromkeys(each.resource or "" for each in found.records))
    title = Phrase(f"Import {found.file.name} into {into}", f"{found.file.name} → {into} 가져오기")
    return await propose(context, "import", title, found.records, found.warnings)


@command(
    "import",
    "[RESOURCE]",
    Phrase("Preview an import of the newest sheet", "최근 시트의 가져오기를 미리 봅니다"),
)
async def import_newest(context: RunContext, resource: str) -> None:
    sheets = [file for file in await context.uploads() if file.kind == "sheet"]
    attached = [file for file in sheets if file.id in context.journal.run.input.get("files", ())]
    if not sheets:
        detail = Phrase(
            "This chat has no spreadsheet yet. Attach one, then send /import.",
            "이 대화에는 아직 스프레드시트가 없습니다. 파일을 첨부한 뒤 /import 를 보내세요.",
        )
        raise BadInput("no_sheet", detail)
    context.require_editor()
    found = await read_sheets(context, (attached or sheets)[0], resource or None)
    await say_preview(context, await propose_records(context, found))
