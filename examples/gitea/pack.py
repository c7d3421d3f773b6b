"""The checks that compare records with each other, which one expression cannot."""

import re
from collections import Counter
from collections.abc import Iterator

from deskhand.core.calls import Record
from deskhand.packs.checks import Finding, Resources
from deskhand.packs.hooks import Hooks

hooks = Hooks()


@hooks.check(needs=["branches", "repository"])
def unprotected_default_branch(resources: Resources) -> Iterator[Finding]:
    for branch in resources["branches"]:
        if (name := branch["name"]) == resources["repository"]["default_branch"] and not branch["protected"]:
            yield Finding(
                severity="warning",
                record=branch,
                message={
                    "en": f"The default branch, {name}, is not protected.",
                    "ko": f"기본 브랜치 {name}에 보호 규칙이 없습니다.",
                },
                advice={
                    "en": "Any writer can force-push to it. Add a rule under Settings, Branches.",
                    "ko": "쓰기 권한만 있으면 강제 푸시할 수 있습니다. 설정의 브랜치에서 규칙을 추가하세요.",
                },
            )


@hooks.check(needs=["labels"])
def duplicate_label(resources: Resources) -> Iterator[Finding]:
    """It offers no fix: deleting a label takes it off its issues, which no undo puts back."""
    seen: Counter[str] = Counter()
    for label in resources["labels"]:
        name = label["name"]
        seen[name.casefold()] += 1
        if seen[name.casefold()] == 2:
            yield Finding(
                severity="warning",
                record=label,
                message={
                    "en": f"Several labels are named “{name}”.",
                    "ko": f"“{name}” 라벨이 여러 개입니다.",
                },
                advice={
                    "en": "Move the issues to one of them, and delete the others.",
                    "ko": "이슈를 한 라벨로 모으고 나머지는 삭제하세요.",
                },
            )


@hooks.validator("labels")
def label_color(label: Record, _: Resources) -> list[str]:
    """The spec allows any text, and Gitea refuses it only once it is sent."""
    sound = re.fullmatch(r"#?(?:[0-9a-fA-F]{3}){1,2}", label.get("color") or "")
    return [] if sound else ["color must be a hex code, like #1f93ff."]
