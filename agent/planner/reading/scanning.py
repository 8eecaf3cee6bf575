"""Tags tokens with what they mean by themselves: words of the language, numbers, and references."""

import re
from bisect import bisect_left
from decimal import Decimal
from functools import lru_cache

from text_to_num import text2num  # type: ignore[import-untyped]

from agent.planner.reading.language import Language, languages
from agent.planner.reading.spans import Span, Tags, having, joined, tokenize
from clerkwell.billing.numbering import Numbering

_CODE = re.compile(r"[^\W_]{1,40}(?:[-/_.][^\W_]{1,40}){0,8}")
_QUOTED = re.compile(r"""["“„«]\s?([^"“”„«»\n]{1,500}?)\s?["”“»]|(?<!\w)['‘]([^'‘’\n]{2,200})['’](?!\w)""")
_LONGEST_NUMERAL = 7
_LONGEST_FIGURE = 24
# People mix languages in keywords. Small words stay with their own: "die" and "on" are words in two.
_BORROWED = {"kind", "month", "unit", "discount", "draft", "reference", "please", "closing", "greeting", "due", "net"}
_BORROWED |= {"without", "only", "gross"}
_PREFIXES = ("times", "quarter_sign", "half_year", "net", "currency", "reference", "number_word", "month", "kind")
_COMPOUND_TAILS = {"kind", "unit", "charges", "discount", "draft", "price_word", "flat", "noun", "half", "customer"}


def word_tags(token: Span, language: Language) -> Tags:
    """What a single token means. `unknown` marks a word that the language does not list."""
    typed = token.tags.get("letters", "").lower()
    if tags := language.accented.get(typed) or language.phrases.get((token.key,)):
        return tags
    if "digits" in token:
        return _figure(token["digits"], language)
    if "letters" not in token:
        # Emoji and decoration mean nothing. The signs that do are listed as words.
        return {"decoration": True} if "sign" in token else {}
    return _unlisted(typed, token.key, language)


@lru_cache(maxsize=20_000)
def _unlisted(typed: str, key: str, language: Language) -> Tags:
    if (value := _numeral(typed, language.code)) is not None:
        return {"number": value, "numeral": True}
    borrowed = (other.phrases.get((key,), {}) for other in languages().values() if len(key) > 2)
    tags = language.inflected(key) or next((each for each in borrowed if each.keys() & _BORROWED), None)
    numerals = (_numeral(typed, code) for code in languages() if len(key) > 5)
    if tags or any(numerals):
        return tags or {"vague": True}
    return {"unknown": True} | ({"everyday": topic} if (topic := language.topic(key)) else {})


def _numeral(words: str, language: str) -> Decimal | None:
    try:
        return Decimal(text2num(words, language))
    except ValueError:
        return None


def _figure(digits: str, language: Language) -> Tags:
    """In "1.200" the language says what the point is. Where it says a decimal point, that is open to doubt."""
    plain = re.sub(r"[^\d.,]", "", digits)
    *groups, last = re.split("[.,]", plain)
    marks = re.findall("[.,]", plain)
    could_group = bool(marks) and len(last) == 3 and len(groups[0]) <= 3 and groups[0][0] != "0"
    grouped = could_group and len(set(marks)) == 1 and (len(marks) > 1 or marks[0] != language.decimal_mark)
    if len(plain) > _LONGEST_FIGURE or any(len(group) != 3 for group in groups[1:]):
        return {"vague": True}
    if grouped or not marks:
        return {"number": Decimal("".join([*groups, last]))}
    value = Decimal(f"{''.join(groups)}.{last}")
    return (
        {"number": value}
        | ({"sum": True} if len(last) == 2 else {})
        | ({"unsure": True} if could_group and len(marks) == 1 else {})
    )


def tag_words(tokens: list[Span], language: Language) -> None:
    for token in tokens:
        token.tags |= word_tags(token, language)
        if "figure" in token:
            token.tags |= {"number": Decimal(token.tags.pop("figure")), "numeral": True}


def join_phrases(spans: list[Span], text: str, language: Language) -> list[Span]:
    """Join the longest phrases and numerals, and take slips in keywords for what they were meant to be."""
    result, at = [], 0
    while at < len(spans):
        span = spans[at]
        length, tags = _phrase_at(spans, at, language) or _numeral_at(spans, at, text, language) or _code_at(spans, at)
        if length > 1:
            span = joined(spans[at : at + length], dict(tags))
        elif "unknown" in span and not span.has("product", "everyday") and (meant := language.misspelt(span.key)):
            span.tags = dict(meant)
        result.append(span)
        at += length
    return result


def join_split_words(spans: list[Span], language: Language) -> None:
    """Give the meaning of "ne … que" and "schreib … gut" to the second part."""
    opened: dict[str, Tags] = {}
    for span in spans:
        if span.key in opened:
            span.tags, opened = dict(opened[span.key]), {}
        elif span.has("stop", "comma", "newline", "not"):
            opened = {}
        else:
            opened |= {second: tags for (first, second), tags in language.split.items() if first == span.key}


def _phrase_at(spans: list[Span], at: int, language: Language) -> tuple[int, Tags] | None:
    keys = tuple(span.key for span in spans[at : at + language.longest.get(spans[at].key, 0)])
    lengths = (length for length in range(len(keys), 1, -1) if keys[:length] in language.phrases)
    return next(((length, language.phrases[keys[:length]]) for length in lengths), None)


def _code_at(spans: list[Span], at: int) -> tuple[int, Tags]:
    """ "A40" is one word, unlike "x40" and "EUR40"."""
    span, following = spans[at], spans[at + 1 : at + 2]
    is_glued = "letters" in span and any("digits" in each and each.start == span.end for each in following)
    return (2, {"unknown": True}) if is_glued and not span.has(*_PREFIXES) else (1, {})


def _numeral_at(spans: list[Span], at: int, text: str, language: Language) -> tuple[int, Tags] | None:
    found = None
    for length, span in enumerate(spans[at : at + _LONGEST_NUMERAL], 1):
        if not span.has("numeral", "one", "and") or "and" in spans[at]:
            break
        words = text[spans[at].start : span.end].lower()
        if length > 1 and "and" not in span and (value := _numeral(words, language.code)) is not None:
            found = length, {"number": value}
    return found


def compound_parts(token: Span, language: Language) -> list[Span]:
    """ "Augustrechnung" as "August" and "rechnung". Empty for a word that ends in nothing known."""
    if not language.compounds or "unknown" not in token or len(token.key) > 40:
        return []
    typed = token["letters"]
    for cut in range(3, len(typed) - 2):
        parts = tokenize(f"{typed[:cut]} {typed[cut:]}")
        tail = language.phrases.get((parts[-1].key,)) or language.inflected(parts[-1].key) or {}
        if tail.keys() & _COMPOUND_TAILS:
            head, last = parts
            head.start, head.end, last.start, last.end = token.start, token.start + cut, token.start + cut, token.end
            tag_words(parts, language)
            return parts
    return []


def claim(spans: list[Span], claims: list[tuple[int, int, Tags]]) -> list[Span]:
    """Make one span of the tokens in each range of characters. Of ranges that overlap, the first holds."""
    waiting = sorted(claims, key=lambda each: -each[0])
    result: list[Span] = []
    for span in spans:
        if result and span.start < result[-1].end:
            continue
        while waiting and waiting[-1][0] < span.start:
            waiting.pop()
        if waiting and waiting[-1][0] == span.start:
            start, end, tags = waiting.pop()
            span = Span(start, end, "", tags)
        result.append(span)
    return result


def document_numbers(text: str, numbering: Numbering) -> list[tuple[int, int, Tags]]:
    """Numbers in the seller's own patterns, however their case, hyphens and zeros were typed."""
    claims = []
    for name, series in numbering:
        if series is None or not re.search("[A-Za-z]|year", re.sub(r"\{number.*?\}", "", series.pattern)):
            continue
        shapes = {"{year}": r"(?P<year>\d{4})", "{number": r"(?P<number>\d{1,12})"}
        parts = re.findall(r"\{.*?\}|.", series.pattern)
        shape = "".join(shapes.get(part[:7], part if part.isalnum() else r"[-/_+‑– ]?") for part in parts)
        shape = re.sub(r"(\(\?P<year>.*?\).*)\(\?P<year>.*?\)", r"\1(?P=year)", shape)
        for found in re.finditer(rf"(?<![\w-]){shape}(?![\w]|[-/]\d)", text, re.IGNORECASE):
            number = series.pattern.format(year=found.groupdict().get("year"), number=int(found["number"]))
            # Without a letter, only the exact form tells a number from a month or an amount.
            if found[0] == number or not number[0].isdigit():
                claims.append((*found.span(), {"document": ("invoice" if name == "bill_run" else name, number)}))
    return claims


def quotations(spans: list[Span], text: str) -> list[tuple[int, int, Tags]]:
    """Words to print as they are. Quotation marks around known words, or around a key, only set them off."""
    starts = [span.start for span in spans]
    claims: list[tuple[int, int, Tags]] = []
    for found in _QUOTED.finditer(text):
        first, end = (bisect_left(starts, each) for each in found.span())
        is_note = having(spans[max(0, first - 3) : first], "note_word")
        is_own = having(spans[first:end], "unknown", "noun", "trade", "risk", "touchy") and not having(
            spans[first:end], "digits"
        )
        if is_note or (is_own and (" " in found[0] or not having(spans[end : end + 1], "colon"))):
            claims.append((*found.span(), {"quoted": found[1] or found[2]}))
    return claims


def labelled_codes(spans: list[Span], text: str) -> list[tuple[int, int, Tags]]:
    """The code after "PO" is the buyer's reference, and one after "invoice" is a document's number."""
    claims: list[tuple[int, int, Tags]] = []
    for at, label in enumerate(spans):
        if not label.has("reference", "order", "kind"):
            continue
        own = _CODE.match(text, label.start)
        if "reference" in label and own and own.end() > label.end and re.search(r"\d", own[0]):
            claims.append((label.start, own.end(), {"buyer_reference": own[0]}))
            continue
        announced = "reference" in label
        for span, after in zip(spans[at + 1 : at + 6], [*spans[at + 2 : at + 7], label], strict=False):
            code = _CODE.match(text, span.start)
            if code and re.search(r"\d", code[0]) and not span.has("document", "account", "product"):
                if tags := _code_tags(label, code[0], announced, after):
                    claims.append((label.start, code.end(), tags))
                break
            if "quoted" in span and "reference" in label:
                claims.append((label.start, span.end, {"buyer_reference": span["quoted"]}))
            announced |= "number_word" in span
            if not span.has("number_word", "colon", "dash", "is", "open") and not (announced and "reference" in span):
                break
    return claims


def _code_tags(label: Span, code: str, announced: bool, after: Span) -> Tags | None:
    is_code = bool(re.search(r"[^\W\d]{2}.*\d{3}|\d{3}-\d{3}", code))
    if "kind" in label:
        return {"document": (label["kind"], code.upper())} if announced or is_code else None
    counts = code.isdigit() and len(code) < 4 and after.has("product", "unit", "times")
    return (
        {"buyer_reference": code}
        if (announced and not counts) or is_code or (code.isdigit() and len(code) > 4)
        else None
    )
