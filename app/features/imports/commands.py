"""`/import`: proposes the rows of a spreadsheet as a change set."""

import asyncio
from collections.abc import Mapping, Sequence

from ...changes.model import Source
from ...changes.plan.proposing import Proposal
from ...changes.service import ChannelJob
from ...core.errors import BadInput
from ...core.phrases import Phrase, joined
from ...files.parsed import Parsed
from ...files.quotes import row_origins
from ...files.store import File
from ...records.reader import Reader
from ..command import command
from ..context import RunContext
from ..replies import propose_in, say_preview
from . import card
from .choices import Choices
from .reading import FileImport

_MAPPING_FAULTS = ("bad_mapping", "ambiguous_column")


async def read_sheets(
    context: RunContext,
    file: File,
    resource: str | None,
    mapping: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
    *,
    only: bool = True,
) -> FileImport:
    """Turns a file's rows into records. Without `resource`, each sheet goes to the one that fits it best.

    With `only`, a `mapping` gets just the key and the required fields added by their headers.
    """
    return await _read(context, file, Choices(resource, dict(mapping or {})), sheet, only=only)


async def _read(
    context: RunContext, file: File, choices: Choices, sheet: str | None, *, only: bool
) -> FileImport:
    services, found = context.services, FileImport(file)
    parsed = await services.files.parsed(file)
    sheets, mapping = await asyncio.to_thread(
        choices.rewrite, services.pack, found.choose(parsed.sheets, sheet)
    )
    reader = Reader(services.db, services.gateway, context.caller)
    await found.read(services.pack, reader, sheets, choices.resource, mapping, only, context)
    if file.kind != "sheet":
        await asyncio.to_thread(_name_origins, found, parsed)
    return found


def _name_origins(found: FileImport, parsed: Parsed) -> None:
    """Has each record of a document name its file, heading and page."""
    origins = {sheet.name: row_origins(found.file.name, parsed, sheet) for sheet in parsed.sheets}

    def named(source: Source) -> Source:
        return Source(origins[source.sheet].get(source.row, source.sheet), source.row)

    for wanted in found.records:
        wanted.source = list(map(named, wanted.source))
    found.destinations.rename(named)


async def propose_records(context: RunContext, found: FileImport, files: Sequence[File] = ()) -> Proposal:
    """Proposes what was read from one file, or from several `files`."""
    used = {each.file_id for each in found.records}
    names = ", ".join(file.name for file in files if file.id in used) or found.file.name
    into = ", ".join(dict.fromkeys(each.resource or "" for each in found.records))
    title = Phrase(f"Import {names} into {into}", f"{names} → {into} 가져오기")
    selection = context.require_channels()
    divided = await asyncio.to_thread(found.destinations.divide, found.records, context.caller, selection)
    jobs = {channel: ChannelJob(records, found.warnings) for channel, records in divided.items()}
    return await propose_in(context, "import", title, jobs)


@command(
    "import",
    '[RESOURCE] [field="Column" ...]',
    Phrase("Preview an import of the newest sheet", "최근 시트의 가져오기를 미리 봅니다"),
    "proposes",
    verbatim=True,
    has_tool=True,
)
async def import_newest(context: RunContext, text: str) -> None:
    choices = Choices.parse(text)
    sheets, attached = await _sheets(context)
    first = (attached or sheets)[0]
    try:
        if attached:
            found = await _read_all(context, attached, choices)
        else:
            found = await _read(context, first, choices, None, only=False)
            found.warnings += _passed_over(context, sheets)
    except BadInput as problem:
        if problem.code not in _MAPPING_FAULTS:
            raise
        await card.offer(context, first, choices, problem)
        return
    if not attached[1:]:
        found.warnings += await card.remember(context, first, choices)
    await say_preview(context, await propose_records(context, found, attached))


@command(
    "map",
    "[RESOURCE]",
    Phrase("Match the newest sheet's columns to fields", "최근 시트의 열을 필드에 연결합니다"),
    "reads",
    has_tool=True,
)
async def map_newest(context: RunContext, text: str) -> None:
    sheets, attached = await _sheets(context)
    await card.offer(context, (attached or sheets)[0], Choices(text or None))


async def _sheets(context: RunContext) -> tuple[list[File], list[File]]:
    """Returns the files that could be imported, the newest first, and those that came with the command."""
    uploads, named = await context.uploads(), context.journal.run.input.get("files", ())
    # A document's tables count when it comes with the command and no spreadsheet does, or the chat has none.
    documents = [file for file in uploads if file.sheets and file.kind != "sheet"]
    sheets = [file for file in uploads if file.kind == "sheet"]
    if not any(file.id in named for file in sheets):
        sheets = [file for file in documents if file.id in named] or sheets or documents
    if not sheets:
        detail = Phrase(
            "This chat has no spreadsheet yet. Attach one, then send /import.",
            "이 대화에는 아직 스프레드시트가 없습니다. 파일을 첨부한 뒤 /import 를 보내세요.",
        )
        raise BadInput("no_sheet", detail)
    context.require_editor()
    return sheets, [file for file in reversed(sheets) if file.id in named]


async def _read_all(context: RunContext, files: Sequence[File], choices: Choices) -> FileImport:
    """Reads several files as one import. A file that does not fit gets a warning, unless none fits."""
    whole = FileImport(files[0])
    unfit: list[BadInput] = []
    for file in files:
        try:
            found = await _read(context, file, choices, None, only=False)
        except BadInput as problem:
            unfit.append(problem)
            left = Phrase(f"{file.name} is not imported.", f"{file.name} 파일은 가져오지 않았습니다.")
            whole.warnings.append(joined([left, problem.detail]))
        else:
            whole.records += found.records
            whole.destinations.add(found.destinations)
            whole.warnings += found.warnings
    if len(unfit) == len(files):
        raise BadInput(unfit[0].code, joined(whole.warnings[:3], "\n\n")) if files[1:] else unfit[0]
    return whole


def _passed_over(context: RunContext, sheets: Sequence[File]) -> list[Phrase]:
    """Warns of the sheets that came since the last message, as the newest did, but are not imported."""
    told = "\n".join(entry.data["text"] for entry in context.journal.entries if entry.kind == "note")
    if not (others := ", ".join([file.name for file in sheets[1:] if file.id in told][:10])):
        return []
    return [
        Phrase(
            f"Only the newest sheet, {sheets[0].name}, is imported, and not {others}. "
            "To import several, name them in the message's `files`.",
            f"가장 최근 시트({sheets[0].name})만 가져오고 {others} 파일은 가져오지 않았습니다. "
            "여러 개를 가져오려면 메시지의 `files`에 모두 지정하세요.",
        )
    ]
