"""The route to a pack's actions."""

import asyncio
from typing import Any

from pydantic import RootModel, ValidationError

from ..core.errors import BadInput, NotFound
from ..core.phrases import Phrase
from ..core.validation import describe
from .http.endpoint import Api, UserRequest

api = Api("Pack")


class JsonObject(RootModel[dict[str, Any]]):
    pass


@api.route("POST /v1/actions/{id}", new_work=True)
async def run_action(request: UserRequest, body: JsonObject) -> JsonObject:
    """Run one of the pack's actions: a pure function of the body, which reads and changes nothing."""
    action = request.services.pack.hooks.actions.get(request.id)
    if action is None:
        raise NotFound(
            "action_not_found", Phrase("The pack has no such action.", "이 팩에는 그런 액션이 없습니다.")
        )
    try:
        arguments = action.arguments.model_validate(body.root)
    except ValidationError as error:
        raise BadInput("invalid_request", describe(error)) from None
    return JsonObject(await asyncio.to_thread(action.run, arguments))
