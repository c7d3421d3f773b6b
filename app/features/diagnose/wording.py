"""The diagnosis's own words, in English and Korean. A finding's words come from the pack."""

from ...core.phrases import Language

_PHRASES = {
    "needs_unread": ("needs {names}, which could not be read", "읽지 못한 항목이 필요합니다: {names}"),
    "needs_whole": ("needs all of {names}, which was cut off", "목록이 잘려 판단할 수 없습니다: {names}"),
    "check_failed": ("the check failed: {error}", "검사 중 오류가 났습니다: {error}"),
    "invalid": ("this record of {resource} is not valid.", "{resource}의 이 항목이 올바르지 않습니다."),
    "correct_it": ("Correct the errors that are listed.", "표시된 오류를 고치세요."),
    "create": ("Add to {resource}", "{resource}에 추가"),
    "update": ("Update {resource}", "{resource} 수정"),
    "delete": ("Delete from {resource}", "{resource}에서 삭제"),
    "title": (
        "Diagnosis of {name} ({channel}, {environment})",
        "{name} 진단 결과 ({channel}, {environment})",
    ),
    "critical": ("Critical", "심각"),
    "warning": ("Warning", "경고"),
    "info": ("Note", "참고"),
    "healthy": ("No problems found.", "발견된 문제가 없습니다."),
    "partial": (
        "This diagnosis is incomplete, so there may be problems that it does not show.",
        "진단이 완전하지 않아, 여기에 나오지 않은 문제가 있을 수 있습니다.",
    ),
    "in_use": ("What is active", "사용 중인 항목"),
    "active": ("{active} of {total} active", "{total}개 중 {active}개 사용 중"),
    "none": ("none", "없음"),
    "cut_off": (" (the list was cut off; there are more)", " (목록이 잘려 일부만 읽었습니다)"),
    "unread": ("Could not be read", "읽지 못한 항목"),
    "skipped": ("Checks skipped", "건너뛴 검사"),
    "fix": ("Fix available: {label}", "자동 수정 가능: {label}"),
    "more_alike": ("…and {count} more of this kind.", "…같은 종류 {count}건이 더 있습니다."),
    "more": ("…and {count} more.", "…외 {count}건."),
    "how_to_fix": (
        "Findings with a fix: {count}. `/fix` proposes them in this channel's chat.",
        "자동 수정할 수 있는 항목: {count}건. 이 채널의 대화에서 `/fix` 를 보내면 제안합니다.",
    ),
    "recheck": ("After the fixes", "수정 후 재진단"),
    "cleared": ("Cleared", "해결됨"),
    "remaining": ("Still found", "남아 있음"),
    "appeared": ("New", "새로 발견됨"),
    "unchecked": ("Could not be checked", "확인하지 못함"),
    "fleet": ("Diagnosis of all channels ({environment})", "전체 채널 진단 결과 ({environment})"),
    "fleet_verdict": (
        "Channels: {total}. With critical findings: {critical}. Not fully checked: {partial}. "
        "No problems: {healthy}.",
        "채널 {total}개 중 심각한 문제 {critical}개, 진단 불완전 {partial}개, 문제 없음 {healthy}개.",
    ),
    "commonest": (
        "Commonest findings, by channels affected: {checks}.",
        "가장 흔한 문제(해당 채널 수): {checks}.",
    ),
    "incomplete": ("Not fully checked", "진단 불완전"),
    "channels": ("Channels", "채널"),
    "findings": ("Findings", "발견 사항"),
    "channel": ("Channel", "채널"),
    "name": ("Name", "이름"),
    "worst": ("Top finding", "주요 문제"),
    "finding_columns": (
        "Severity,Check,Finding,Evidence,Advice,Fix",
        "심각도,검사,내용,근거,조치,자동 수정",
    ),
}


def phrase(key: str, language: Language, /, **values: object) -> str:
    english, korean = _PHRASES[key]
    return (korean if language == "ko" else english).format(**values)


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"
