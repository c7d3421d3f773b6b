"""Chooses the language of the terminal."""

import locale
import os
import re
from argparse import Namespace

from ..core.phrases import Language


def language_for(arguments: Namespace) -> Language:
    """Returns --language, or else the locale's language. JSON is for scripts, and so is English."""
    if (asked := getattr(arguments, "language", None)) or getattr(arguments, "json", False):
        return asked or "en"
    # The variables come first, since they may name a locale that is not installed.
    given = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    return (
        "ko" if re.match(r"(?i)ko(rean)?(_|\b)", next(given, None) or locale.getlocale()[0] or "") else "en"
    )
