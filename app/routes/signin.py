"""Routes that begin and end a console session."""

from starlette.responses import RedirectResponse, Response

from .auth import COOKIE
from .endpoint import Api, Ask, Input, Name, Visit

api = Api("Sign-in")


class Link(Input):
    token: Name


@api.route("GET /signin", status=303)
async def sign_in_by_link(visit: Visit, query: Link) -> Response:
    """Spend a link from `deskhand link`, and go to the console."""
    visit.doorman.origin(visit.request)
    principal = await visit.services.credentials.spend("link", query.token)
    response = RedirectResponse("/" if principal else "/?signin=expired", 303)
    if principal:
        await visit.doorman.sign_in(visit.request, response, principal)
    return response


@api.route("POST /v1/signout", status=204)
async def sign_out(ask: Ask) -> Response:
    """End the console's session."""
    await ask.services.credentials.spend("session", ask.request.cookies.get(COOKIE, ""))
    response = Response(status_code=204)
    response.delete_cookie(COOKIE)
    return response
