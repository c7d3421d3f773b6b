"""Finds the guidance that a pack has written for the model."""

from ..core.errors import NotFound
from ..core.phrases import Phrase
from ..packs.pack import Pack


def guidance(pack: Pack, name: str) -> str:
    """Returns the text of a skill, or of a playbook with a summary of its scenes."""
    if playbook := pack.playbooks.get(name):
        scenes = (pack.scenes[each].summary() for each in playbook.scenes)
        return "\n- ".join([f"{playbook.text}\n\nIts scenes:", *scenes]) if playbook.scenes else playbook.text
    if name not in pack.skills:
        known = ", ".join([*pack.skills, *pack.playbooks])
        detail = Phrase(
            f"There is no such skill. There are: {known or 'none'}.",
            f"없는 스킬입니다. 있는 스킬: {known or '없음'}.",
        )
        raise NotFound("skill_not_found", detail)
    return pack.skills[name].text
