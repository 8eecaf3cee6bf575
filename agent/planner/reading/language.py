"""A language's words, patterns and sentences, from its file in `languages/`."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from string import ascii_lowercase
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.planner.reading.patterns import Pattern
from agent.planner.reading.spans import Span, Tags, tag_set, tokenize

UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})

_FOLDER = files(__package__) / "languages"
_COMMON = "common"
# An ending changes what the other kinds of word mean: "bill" asks for something, and "billed" does not.
_DECLINED = tag_set(
    "noun trade unit charges discount country language unpaid adjective full order narration vague crowd"
)
_CONJUGATED = tag_set("filler risk touchy favour taken demanded wondering wish accepted disputed alter elsewhere omit")
_KEYWORDS = {"kind", "billed", "month", "discount", "draft", "please", "language", "period_word", "due"}


class Language:
    def __init__(self, code: str, data: dict[str, dict[str, Any]]) -> None:
        own, common = data[code], data[_COMMON]
        self.code = code
        self.decimal_mark: str = own["decimal_mark"]
        self.day_first: bool = own["day_first"]
        self.compounds: bool = own["compounds"]
        self.sentences: dict[str, str] = own["say"]
        self.plurals, self.endings = (
            [(typed, base) for typed, _, base in (each.partition(">") for each in own[name].split())]
            for name in ("plurals", "endings")
        )
        self.patterns = {
            rule: [Pattern(each) for source in (own, common) for each in source["patterns"].get(rule, [])]
            for rule in own["patterns"] | common["patterns"]
        }
        self._everyday: dict[str, str] = {
            token.key: topic
            for topic, words in own["everyday"].items()
            for token in tokenize(f"{words} {words.translate(UMLAUTS)}")
        }
        self.phrases: dict[tuple[str, ...], Tags] = {}
        self.accented: dict[str, Tags] = {}
        self.split: dict[tuple[str, str], Tags] = {}
        self._learn([*_entries(common["words"]), *_entries(own["words"])])
        # A negation or condition bears in whichever language it is slipped in.
        for phrase, tag, _ in (entry for other in data.values() for entry in _entries(other["words"])):
            if tag in ("not", "condition") and "…" not in phrase:
                self.phrases.setdefault(tuple(token.key for token in tokenize(phrase)), {tag: True})
        self.letters = {letter for phrase, _, _ in _entries(own["words"]) for letter in phrase} | set(ascii_lowercase)
        self.longest = {phrase[0]: len(phrase) for phrase in sorted(self.phrases, key=len)}
        self._keywords = [key[0] for key, tags in self.phrases.items() if len(key) == 1 and tags.keys() & _KEYWORDS]

    def _learn(self, entries: list[tuple[str, str, Any]]) -> None:
        """An accent tells two words apart only where both are listed, as with "facture" and "facturé"."""
        plain = {phrase for phrase, _, _ in entries}
        for phrase, tag, value in entries:
            key = tuple(token.key for token in tokenize(phrase))
            if len(key) == 3 and key[1] == "...":
                self.split.setdefault((key[0], key[2]), {})[tag] = value
            elif len(key) == 1 and key[0] != phrase and key[0] in plain:
                self.accented.setdefault(phrase, {})[tag] = value
            else:
                for spelling in {key, tuple(token.key for token in tokenize(phrase.translate(UMLAUTS)))}:
                    self.phrases.setdefault(spelling, {})[tag] = value

    def say(self, sentence: str, /, **values: object) -> str:
        return self.sentences[sentence].format(**values)

    def singulars(self, word: str) -> set[str]:
        return {word, *_bases(word, self.plurals)}

    def inflected(self, word: str) -> Tags | None:
        singulars = self.singulars(word)
        for base in _bases(word, self.plurals + self.endings):
            tags = self.phrases.get((base,), {})
            if self.compounds and word == base + "s" and tags.keys() & {"kind", "month"}:
                return tags  # The joint of a compound: "Rechnungsentwurf".
            allowed = _DECLINED | _CONJUGATED if base in singulars else _CONJUGATED
            kept = {tag: value for tag, value in tags.items() if tag in allowed}
            if kept and (len(base) > 3 or "filler" not in kept):
                return kept
        return None

    def topic(self, word: str) -> str | None:
        """Under which an everyday word is listed."""
        return next(filter(None, map(self._everyday.get, (word, *_bases(word, self.plurals + self.endings)))), None)

    def misspelt(self, word: str) -> Tags | None:
        """A keyword with one slip. In a short word only a swap counts, since another letter makes another word."""
        for keyword, _, _ in process.extract(word, self._keywords, scorer=OSA.distance, score_cutoff=1):
            is_long = len(keyword) > (5 if "month" in self.phrases[keyword,] else 6)
            if (is_long and keyword[0] == word[0]) or (len(keyword) > 3 and sorted(keyword) == sorted(word)):
                return self.phrases[keyword,]
        return None


def _bases(word: str, endings: list[tuple[str, str]]) -> Iterator[str]:
    return (
        word.removesuffix(typed) + base
        for typed, base in endings
        if word.endswith(typed) and len(word) > len(typed) + 2
    )


def _entries(words: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
    """A tag lists its phrases, or has a table of values that each list theirs."""
    for tag, listed in words.items():
        for value, phrases in listed.items() if isinstance(listed, dict) else [(True, listed)]:
            for phrase in phrases if isinstance(phrases, list) else phrases.split(","):
                if phrase.strip():
                    yield phrase.strip(), tag, value


@cache
def languages() -> dict[str, Language]:
    data = {file.name.removesuffix(".toml"): tomllib.loads(file.read_text("utf-8")) for file in _FOLDER.iterdir()}
    return {code: Language(code, data) for code in sorted(data) if code != _COMMON}


def language_of(tokens: Sequence[Span], usual: str) -> Language:
    """The language that knows most of the words. A document's name counts double, since names hold small words."""

    words = [token for token in tokens if "letters" in token]

    def score(language: Language) -> tuple[int, bool, bool]:
        known = (
            language.phrases.get((token.key,)) for token in words if language.letters >= set(token["letters"].lower())
        )
        votes = sum(
            2 if "kind" in tags or "please" in tags else 1
            for tags in known
            if tags and tags.keys() != {"language_code"}
        )
        return votes, language.code == usual, language.code == "en"

    return max(languages().values(), key=score)
