"""Finds a resource by the name that a person types, and reads all of its records."""

from ..core.calls import Record
from ..core.errors import BadInput, Conflict
from ..core.identity import Caller
from ..core.phrases import Phrase, joined
from ..files.sheets.cells import header_key
from ..packs.pack import Pack
from ..records.listing import list_records
from ..records.shape import Shape, shape_of
from ..upstream.gateway import Gateway


def find_resource(pack: Pack, text: str) -> Shape:
    """Returns the resource that has `text` as its name or as one of its `words`."""
    resources, key = pack.config.resources, header_key(text)
    alike = (name for name, each in resources.items() if key in map(header_key, [name, *each.words]))
    return shape_of(pack, text if text in resources else next(alike, text))


def find_importable(pack: Pack, text: str) -> Shape:
    shape = find_resource(pack, text)
    if why := why_not_importable(shape):
        detail = Phrase(
            f"Nothing can be imported into {shape.name}: {why}.",
            f"{shape.name}에는 가져올 수 없습니다. {why.ko}.",
        )
        raise BadInput("not_importable", detail)
    return shape


def why_not_importable(shape: Shape) -> Phrase | None:
    if not shape.allowed & {"create", "update"}:
        return Phrase("the pack allows no create or update", "팩이 추가와 수정을 허용하지 않습니다")
    if not (shape.resource.key or shape.resource.single):
        return Phrase(
            "the pack gives it no `key`, so doing it twice would double every record",
            "팩에 `key`가 없어, 두 번 실행하면 모든 레코드가 중복됩니다",
        )
    return None


async def read_whole(gateway: Gateway, caller: Caller, resource: str) -> list[Record]:
    """Returns every record of a resource. A list that was cut off is an error, never a shorter list."""
    listing = await list_records(gateway, caller, resource)
    require_whole(resource, None if listing.complete else joined([listing.reason or ""]))
    return listing.records


def require_whole(resource: str, cut_off: Phrase | None) -> None:
    if cut_off is not None:
        cut = Phrase(
            f"The list of {resource} could not be read to its end.",
            f"{resource} 목록을 끝까지 읽지 못했습니다.",
        )
        raise Conflict("listing_incomplete", joined([cut, cut_off]))
