"""Takes up what stopped because a user's account was not connected."""

from ..http.endpoint import UserRequest


async def resume_after_connecting(request: UserRequest, chat_id: str, environment: str) -> str | None:
    return await request.services.reconnecting.resume(request.principal, chat_id, environment)
