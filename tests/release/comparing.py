"""Compares what is served now with what the release served."""

WORDING = {"warnings", "notes", "reason", "detail"}
"""Fields whose text is not public. They may be reworded or translated, but not lost."""


def losses(old, new, where="", worded=False):
    """Yields each place where `new` lacks or changes something of `old`. An added field is no loss."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            if name in new:
                yield from losses(value, new[name], f"{where}.{name}", name in WORDING)
            else:
                yield f"{where}.{name} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{where} had {len(old)} items, and has {len(new)}"
        for index, (was, now) in enumerate(zip(old, new, strict=False)):
            yield from losses(was, now, f"{where}[{index}]", worded)
    elif old != new and not (worded and old and new and type(old) is type(new)):
        yield f"{where} was {old!r}, and is {new!r}"


def breaks(old, new, where, *, taken):
    """Yields each way in which a JSON schema would break a client of the old one.

    What is `taken` may only become looser. What is given may gain fields and values, and lose none.
    """
    olds, news = (each.get("anyOf") or each.get("oneOf") or [each] for each in (old, new))
    if taken and old.get("default") is not None and old["default"] != new.get("default"):
        yield f"{where} has another default"
    if len(olds) > 1 or len(news) > 1:
        for one in olds if taken else news:
            pairs = [(one, other) for other in news] if taken else [(other, one) for other in olds]
            tried = [list(breaks(was | {"default": None}, now, where, taken=taken)) for was, now in pairs]
            yield from min(tried, key=len)
        return
    if old.get("type") != new.get("type") and "type" in (new if taken else old):
        yield f"{where} was {old.get('type')}, and is {new.get('type')}"
    was, now = (each.get("enum") or ([each["const"]] if "const" in each else []) for each in (old, new))
    if now and (any(value not in now for value in was) or (taken and not was)):
        yield f"{where} allows only {now}"
    required = [set(each.get("required", ())) for each in (old, new)]
    for name in sorted(required[1] - required[0] if taken else required[0] - required[1]):
        yield f"{where}.{name} is {'now' if taken else 'no longer'} required"
    for limit in ("maximum", "maxLength", "maxItems", "minimum", "minLength", "minItems") if taken else ():
        looser = max if limit.startswith("max") else min
        if limit in new and (limit not in old or looser(old[limit], new[limit]) != new[limit]):
            yield f"{where} has a tighter {limit}"
    for name, schema in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from breaks(schema, new["properties"][name], f"{where}.{name}", taken=taken)
        else:
            yield f"{where}.{name} is gone"
    for name in ("items", "additionalProperties"):
        if isinstance(old.get(name), dict) and isinstance(new.get(name), dict):
            yield from breaks(old[name], new[name], f"{where}[]", taken=taken)
