"""A text as typed spans, and what stands in the way of acting on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.planner.reading.grammar import parse
from agent.planner.reading.language import Language, language_of
from agent.planner.reading.mentions import Fit, Mention, look_up, tag_names
from agent.planner.reading.revisions import drop_contrasts
from agent.planner.reading.scanning import (
    claim,
    document_numbers,
    join_phrases,
    join_split_words,
    labelled_codes,
    quotations,
    tag_words,
)
from agent.planner.reading.spans import Span, number_clauses, tokenize
from agent.planner.situation import Precedent, Situation
from clerkwell.billing.fields import Model
from clerkwell.billing.names import fold
from clerkwell.tasks.questions import Option
from tools_mcp.lookups.names import Candidate, Candidates

_LONGEST_QUOTE = 160


class Gap(Model):
    """Something that the text leaves out. An answer is written into the text between `start` and `end`."""

    field: str
    tag: str
    why: str
    start: int
    end: int


@dataclass(frozen=True)
class Choice:
    words: str
    options: list[Option]


@dataclass
class Message:
    text: str
    language: Language
    spans: list[Span]
    situation: Situation
    known: Candidates
    chosen: dict[str, str] = field(default_factory=dict)  # The answers to earlier choices, by their folded words.

    # What reading has found, from the lightest to the gravest.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # There is a reading, but someone must confirm it.
    gaps: list[Gap] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # There is no reading to propose.

    def quote(self, spans: Sequence[Span]) -> str:
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        words = " ".join(self.text[start : min(end, start + _LONGEST_QUOTE)].split())
        return words + "…" * (end > start + _LONGEST_QUOTE)

    def is_capital(self, span: Span) -> bool:
        return self.text[span.start : span.start + 1].isupper()

    def doubt(self, sentence: str, *spans: Span, **values: object) -> None:
        self.doubts.append(self._say(sentence, spans, values))

    def problem(self, sentence: str, *spans: Span, **values: object) -> None:
        self.problems.append(self._say(sentence, spans, values))

    def build_on(self, precedents: Sequence[Precedent]) -> None:
        """Words that lean on an earlier request are safe only if that one went through, and for real."""
        if not all(each.completed for each in precedents):
            self.doubt("after_unfinished")
        elif any(each.preview for each in precedents) and not self.wants_draft:
            self.doubt("after_draft")

    def lack(self, name: str, tag: str, where: tuple[int, int] | None = None, /, **values: object) -> None:
        """Note a gap. Its sentence is `need_<tag>`, and the answer will be a span with that tag."""
        start, end = where or (len(self.text), len(self.text))
        why = self.language.say(f"need_{tag}", **values)
        self.gaps.append(Gap(field=name, tag=tag, why=why, start=start, end=end))

    def choose(self, words: str, options: list[Option]) -> str:
        """The option that was chosen. Until there is one the first stands in, and the choice is asked."""
        ids = [option.id for option in options]
        if (chosen := self.chosen.get(fold(words))) in ids:
            return chosen
        if len(ids) > 1:
            self.choices.append(Choice(words, options))
        return ids[0]

    def resolve(self, mention: Mention, span: Span) -> Candidate:
        words = self.quote([span])
        id = self.choose(words, [Option(id=each.id, label=label(each)) for each in mention.candidates])
        candidate = next(each for each in mention.candidates if each.id == id)
        if mention.fit < Fit.PART and len(mention.candidates) == 1:
            self.doubt("near_name", span, name=candidate.name)
        return candidate

    def name_of(self, kind: str, id: str) -> str:
        return next((each.name for each in self.known.found if (each.kind, each.id) == (kind, id)), id)

    @property
    def wants_draft(self) -> bool:
        return any("draft" in span for span in self.spans)

    @property
    def is_in_question(self) -> bool:
        return bool(self.doubts or self.gaps or self.choices or self.problems)

    def _say(self, sentence: str, spans: Sequence[Span], values: dict[str, object]) -> str:
        return self.language.say(sentence, words=self.quote(spans) if spans else "", **values)


def label(candidate: Candidate) -> str:
    return ", ".join(filter(None, (candidate.name, candidate.city, candidate.country)))


def scan(text: str, situation: Situation, usual: str | None = None, *, with_names: bool = True) -> Message:
    """`usual` is the language to take when the words do not tell."""
    tokens = tokenize(text)
    language = language_of(tokens, usual or situation.seller.language)
    tag_words(tokens, language)
    tokens = claim(tokens, document_numbers(text, situation.seller.numbering))
    known = look_up(text, tokens, language, situation) if with_names else Candidates(found=[], crowded=[])
    spans = join_phrases(tag_names(tokens, known, language), text, language)
    join_split_words(spans, language)
    spans = [span for span in claim(spans, quotations(spans, text)) if "decoration" not in span]
    spans = claim(spans, labelled_codes(spans, text))
    bounded = [Span(0, 0, "", {"newline": True}), *spans, Span(len(text), len(text), "", {"stop": True})]
    spans = drop_contrasts(parse(bounded, language, situation.today))
    number_clauses(spans)
    return Message(text, language, spans, situation, known)
