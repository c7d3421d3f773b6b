"""The kinds of text that keys of `pack.yaml` hold."""

from typing import Annotated

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, Field

from .routes import Route


def _route(text: str) -> str:
    try:
        return str(Route.parse(text))
    except ValueError as error:
        raise ValueError(f"{text!r} is not a route: {error}") from None


def _expression(text: str) -> str:
    try:
        jmespath.compile(text)
    except JMESPathError:
        raise ValueError(f"{text!r} is not a JMESPath expression") from None
    return text


Name = Annotated[str, Field(min_length=1)]
RouteText = Annotated[str, AfterValidator(_route)]
Expression = Annotated[str, AfterValidator(_expression)]
