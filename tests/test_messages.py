"""Every message that a person reads is a `Phrase` with both languages. This reads the source to hold that."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

from deskhand.core import errors

SOURCE = Path(__file__).parent.parent / "app"
HANGUL = re.compile("[가-힣]")
WORDS = re.compile("[A-Za-z]{2,}|[가-힣]")
PROBLEMS = [
    name for name, each in vars(errors).items() if isinstance(each, type) and issubclass(each, errors.Problem)
]
# Each call that tells a person something, and the place and name of its message.
TELLING = dict.fromkeys((*PROBLEMS, "Refusal"), (1, "detail")) | {
    "Flaw": (0, "reason"),
    "Complaint": (1, "message"),
    "journal.say": (0, "text"),
    "context.say": (0, "markdown"),
    "screen.line": (0, "text"),
    "screen.complain": (0, "detail"),
    "screen.ask": (0, "question"),
}
# A pack pairs its texts as {"en": …, "ko": …}, which is public.
PACKS = "packs/builtin/"


def name_of(call):
    *_, owner, name = ["", *(part.lstrip("_") for part in ast.unparse(call.func).split("."))]
    return f"{owner}.{name}" if f"{owner}.{name}" in TELLING else name


def literal(node):
    """The words that an expression itself adds to a text, apart from the values that it fills in."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.JoinedStr(values=parts):
            return "".join(literal(part) for part in parts)
        case ast.BinOp(left=one, right=other) | ast.IfExp(body=one, orelse=other):
            return literal(one) + literal(other)
        case ast.BoolOp(values=parts):
            return "".join(map(literal, parts))
    return ""


def filled(node):
    """The variables that a half fills in, and the fields that it leaves for `format`."""
    # A choice between two endings, as for an English plural, fills nothing in.
    endings = [each for each in ast.walk(node) if isinstance(each, ast.IfExp) and len(literal(each)) <= 3]
    unused = {part for each in endings for part in ast.walk(each.test)}
    nodes = [each for each in ast.walk(node) if each not in unused]
    # A function, or a table in which a value's word is looked up, is not itself a value.
    helpers = [each.func for each in nodes if isinstance(each, ast.Call)]
    helpers += [
        each.value for each in nodes if isinstance(each, ast.Subscript) and ast.unparse(each.value).isupper()
    ]
    names = {each.id for each in nodes if isinstance(each, ast.Name) and each not in helpers}
    if isinstance(node, ast.Constant) and re.search(r"\{\w*\}", literal(node)):
        names |= {f"{{{field}}}" for _, field, _, _ in Formatter().parse(node.value) if field is not None}
    return names


def loses_korean(node, assigned):
    """Whether a message is a bare text, or is built in a way that keeps only the English."""
    match node:
        case ast.Name(id=name):
            return any(loses_korean(value, {}) for value in assigned.get(name, ()))
        case ast.IfExp(body=one, orelse=other):
            return loses_korean(one, assigned) or loses_korean(other, assigned)
        case ast.BoolOp(values=parts):
            return any(loses_korean(part, assigned) for part in parts)
        case ast.Call(func=ast.Attribute(attr="join" | "format", value=ast.Constant())):
            return True
        case ast.Call(func=ast.Name(id="joined"), args=[ast.List(elts=parts) | ast.Tuple(elts=parts), *_]):
            return any(" " in literal(part).strip() and WORDS.search(literal(part)) for part in parts)
        case ast.BinOp(op=ast.Add() | ast.Mod()):
            return True
    return bool(WORDS.search(literal(node)))


def is_pair(nodes):
    """Whether two neighbours are an English text and its Korean."""
    texts = [literal(node) for node in nodes]
    return len(texts) == 2 and bool(
        WORDS.search(texts[0]) and not HANGUL.search(texts[0]) and HANGUL.search(texts[1])
    )


def phrase_faults(call):
    if len(call.args) != 2:
        if not any(isinstance(each, ast.Starred) for each in call.args):
            yield "a Phrase takes the English and the Korean"
        return
    english, korean = call.args
    if HANGUL.search(literal(english)) and not re.search("[A-Za-z]", literal(english)):
        yield "the English half is Korean"
    if re.search("[A-Za-z]{2,}", re.sub(r"\{\w*\}", "", literal(english))) and not HANGUL.search(
        ast.unparse(korean)
    ):
        yield "the Korean half has no Korean"
    if literal(english) and literal(korean) and (odd := filled(english) ^ filled(korean)):
        yield f"only one half fills in {', '.join(sorted(odd))}"


def node_faults(node, assigned, is_pack):
    match node:
        case ast.Call() if name_of(node) == "Phrase":
            yield from phrase_faults(node)
        case ast.Call() if name_of(node) in TELLING:
            place, keyword = TELLING[name_of(node)]
            given = [*node.args[place : place + 1], *(k.value for k in node.keywords if k.arg == keyword)]
            if any(loses_korean(each, assigned) for each in given):
                yield f"{name_of(node)} is given a text that is not a Phrase"
        case ast.Call(args=[*_, _, _] as pair) | ast.Tuple(elts=pair) if (
            is_pair(pair[-2:]) and len(pair) <= 3
        ):
            yield "English and Korean are paired without a Phrase"
        case ast.IfExp(test=test, body=one, orelse=other) if "'ko'" in ast.unparse(
            test
        ) or "'en'" in ast.unparse(test):
            if HANGUL.search(literal(one) + literal(other)) or {"english", "korean"} & filled(node):
                yield "a language is chosen without localize"
        case ast.Dict(keys=keys) if (languages := {literal(key) for key in keys}) and languages <= {
            "en",
            "ko",
        }:
            if is_pack and len(languages) == 1:
                yield "a pack's text lacks a language"
            elif not is_pack and any(HANGUL.search(ast.unparse(value)) for value in node.values):
                yield "English and Korean are paired without a Phrase"


def faults(source, *, is_pack=False):
    """Lists `(line, fault)`. A name is followed to what its own function or its module assigns to it."""
    found = set()

    def visit(scope, inherited):
        nodes, inner, assigned = list(ast.iter_child_nodes(scope)), [], {}
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                inner.append(node)
                continue
            # What a text is compared with is what users type, and no message.
            nodes += [node.left] if isinstance(node, ast.Compare) else ast.iter_child_nodes(node)
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.NamedExpr(target=ast.Name(id=name), value=value)
                ):
                    assigned.setdefault(name, []).append(value)
                case ast.AugAssign(target=ast.Name(id=name), op=op, value=value):
                    assigned.setdefault(name, []).append(ast.BinOp(node.target, op, value))
        assigned = inherited | assigned
        found.update((node.lineno, fault) for node in nodes for fault in node_faults(node, assigned, is_pack))
        for node in inner:
            visit(node, assigned)

    visit(ast.parse(source), {})
    return sorted(found)


def test_every_message_has_both_languages():
    paths = {path.relative_to(SOURCE).as_posix(): path for path in sorted(SOURCE.rglob("*.py"))}
    assert len(paths) > 100
    found = [
        f"app/{name}:{line}: {fault}"
        for name, path in paths.items()
        for line, fault in faults(path.read_text(encoding="utf-8"), is_pack=name.startswith(PACKS))
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ('Phrase("No file.")', "takes the English and the Korean"),
        ('Phrase("No file.", "No file.")', "no Korean"),
        ('Phrase("No file.", "")', "no Korean"),
        ('Phrase("파일이 없습니다.", "파일이 없습니다.")', "English half is Korean"),
        ('Phrase(f"No file {name}.", "파일이 없습니다.")', "fills in name"),
        ('Phrase("At most {0}, not {1}", "{0} 이하")', "fills in {1}"),
        ('raise NotFound("gone", "No file.")', "not a Phrase"),
        ('raise NotFound("gone", detail=f"No file {name}.")', "not a Phrase"),
        ('raise Refusal("gone", one + other)', "not a Phrase"),
        ('raise BadInput("bad", "; ".join(phrases))', "not a Phrase"),
        ('raise BadInput("bad", joined([phrase, "Try again."]))', "not a Phrase"),
        ('def f():\n detail = "No file."\n raise Conflict("gone", detail)', "not a Phrase"),
        ('def f():\n detail = one\n detail += other\n raise Conflict("gone", detail)', "not a Phrase"),
        ('Flaw(reason or "is empty")', "not a Phrase"),
        ('self._journal.say("Done." if done else phrase)', "not a Phrase"),
        ('context.words("Done.", "완료했습니다.")', "without a Phrase"),
        ('STATES = {"done": ("done", "완료")}', "without a Phrase"),
        ('TEXT = {"en": "Done.", "ko": "완료했습니다."}', "without a Phrase"),
        ('text = "완료" if language == "ko" else "Done"', "without localize"),
    ],
)
def test_a_message_that_lacks_a_language_is_found(source, fault):
    [(_, found)] = faults(source)
    assert fault in found


def test_a_pack_may_pair_its_texts_but_not_leave_a_language_out():
    assert faults('say({"en": "Done.", "ko": "완료했습니다."})', is_pack=True) == []
    assert faults('say({"en": "Done."})', is_pack=True) == [(1, "a pack's text lacks a language")]


def test_a_sound_message_passes():
    assert faults('raise NotFound("gone", Phrase(f"No {kind} {name}.", f"{name} {kind.ko} 없음"))') == []
