"""Chooses the language of the terminal."""

import locale
import os
import re

from ..core.phrases import Language


def locale_language() -> Language:
    """Reads the user's locale. The variables come first, since they may name one that is not installed."""
    given = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    return (
        "ko" if re.match(r"(?i)ko(rean)?(_|\b)", next(given, None) or locale.getlocale()[0] or "") else "en"
    )
