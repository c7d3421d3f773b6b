"""Runs a pack's checks over a channel's resources."""

from .engine import diagnose
from .markdown import render
from .report import Diagnosis

__all__ = ["Diagnosis", "diagnose", "render"]
