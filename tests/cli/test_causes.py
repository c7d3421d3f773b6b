"""`/causes` in the terminal, with a scripted model."""

from tests.features.conversations.analyst import analyses


def test_the_causes_are_shown_once_and_then_the_fixes(job, model):
    analyses(model)
    shown = job("chat", "/causes 2025-03-03 2025-03-04", "--channel", "1001").stdout
    causes, _, fixes = " ".join(shown.split()).partition("Fixes from the conversations")
    assert causes.count("The task “Refund” fails") == 1 and "Do you match prices?" in causes
    assert "Reading the failed conversations" in causes and "14 days" in fixes
