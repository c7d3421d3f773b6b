"""A stand-alone demo of a support product's management API. It imports nothing from the rest."""

from .api import create_app

__all__ = ["create_app"]
