"""Finds the accounts and products that a text names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agent.planner.reading.language import UMLAUTS, Language
from agent.planner.reading.scanning import compound_parts
from agent.planner.reading.spans import Span, Tags, having, joined, tag_set, tokenize
from agent.planner.situation import Situation
from clerkwell.billing.names import LEGAL_FORMS, ROOT, fold
from tools_mcp.lookups.names import Candidate, Candidates, find_candidates

_LONGEST_PHRASE = 3
# Words of these kinds may stand anywhere in a name. Others, such as "7" or "May", count only beside their neighbour.
_NAMING = tag_set("unknown noun trade unit risk touchy adjective country charges price_word flat")
_OWNED = ("kind", "month", "charges", "relative", "unpaid", "noun", "everyday", "order", "adjective")


class Fit(IntEnum):
    CROWDED = -1  # So many names hold these words that not all were looked up.
    TYPO = 0
    VAGUE = 1  # Only words that many names could hold.
    PART = 2
    WHOLE = 3


@dataclass(frozen=True)
class Mention:
    candidates: tuple[Candidate, ...]
    fit: Fit

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(each.id for each in self.candidates)


@dataclass(frozen=True)
class _Names:
    """The tokens of all that one account or product is called."""

    spelt: list[list[str]]
    id: list[str]
    words: set[str]
    pairs: set[tuple[str, str]]


def look_up(text: str, tokens: list[Span], language: Language, situation: Situation) -> Candidates:
    """Every account and product that the text may mean, in one call."""
    words = fold(text).split()
    heads = [parts[0].key for token in tokens if (parts := compound_parts(token, language))]
    phrases = {
        " ".join(words[at : at + length]) for at in range(len(words)) for length in range(1, _LONGEST_PHRASE + 1)
    }
    small = {token.key for token in tokens if not token.has(*_NAMING, "digits")}
    unknown = {token.key for token in tokens if "unknown" in token and "everyday" not in token}
    return situation.toolbox(
        find_candidates,
        situation.seller.id,
        sorted(phrase for phrase in phrases if len(phrase) < 200),
        sorted({word for word in (*words, *heads) if len(word) < 60} - small),
        sorted(word for word in unknown if 3 < len(word) < 30),
        situation.caller.account,
    )


def tag_names(tokens: list[Span], known: Candidates, language: Language) -> list[Span]:
    """Names come before phrases, since "May & March" and "Credit Alpin" are customers first."""
    words = {form for each in known.found for word in _names(each).words for form in language.singulars(word)}
    split = []
    for token in tokens:
        parts = [] if language.singulars(token.key) & words else compound_parts(token, language)
        split += parts if parts and (_is_known(parts) or language.singulars(parts[0].key) & words) else [token]

    runs: dict[tuple[int, int], list[tuple[Candidate, Fit, bool]]] = defaultdict(list)
    for candidate, hits in _hits(split, known.found, language):
        for start, end in _runs(split, candidate, hits):
            fit, outranks = _fit(split[start:end], [hits.get(at) for at in range(start, end)], candidate, known.crowded)
            if fit != Fit.CROWDED:
                runs[start, end].append((candidate, fit, outranks))

    taken: set[int] = set()
    chosen = {}
    for start, end in sorted(runs, key=lambda run: (run[0] - run[1], -max(fit for _, fit, _ in runs[run]), run)):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            chosen[start] = _mention(split[start:end], runs[start, end])
    spans = [chosen.get(at, token) for at, token in enumerate(split) if at in chosen or at not in taken]
    _tag_details(spans, language)
    return spans


def _is_known(parts: list[Span]) -> bool:
    """Any kind of discount is a discount, but an "Abschlagsrechnung" is not just a "Rechnung"."""
    if "discount" in parts[1] and parts[0].has("unknown", "quantity_word", "noun", "number"):
        parts[0].tags = {"adjective": True}
    return "unknown" not in parts[0]


def _names(candidate: Candidate) -> _Names:
    return _tokenized(candidate.id, candidate.name, *candidate.aliases)


@lru_cache(maxsize=4096)
def _tokenized(id: str, *names: str) -> _Names:
    spellings = dict.fromkeys(each for name in names for each in (name, name.lower().translate(UMLAUTS)))
    spelt = [[token.key for token in tokenize(each)] for each in (id, *spellings)]
    # "B.V." is also typed as "BV", "Bon app'" without its apostrophe, and "S-100" as "S100".
    spelt += [[token.key for token in tokenize(each.replace(".", ""))] for each in spellings if "." in each]
    bare = [[key for key in keys if key[0].isalnum()] for keys in spelt if all(keys)]
    pairs = {pair for keys in (*spelt, *bare) for pair in pairwise(keys)}
    return _Names(bare[1:], bare[0], {key for keys in spelt for key in keys}, pairs)


_Hit = tuple[str, bool]  # The name's word, and whether it was typed right.


def _hits(
    tokens: list[Span], found: list[Candidate], language: Language
) -> Iterator[tuple[Candidate, dict[int, _Hit]]]:
    """For each candidate, the positions of the tokens that are words of its names."""
    holders: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for index, candidate in enumerate(found):
        for word in _names(candidate).words:
            for form in language.singulars(word) if candidate.kind == "product" else {word}:
                holders[form].append((index, word))
    forms = [form for form in holders if len(form) > 3]
    stems: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for form in (form for form in forms if len(form) > ROOT):
        stems[form[:ROOT]] += (each for each in holders[form] if found[each[0]].kind == "product")
    hits: dict[int, dict[int, _Hit]] = defaultdict(dict)
    for at, token in enumerate(tokens):
        if "unknown" in token and "everyday" not in token and len(token.key) > 3:
            slips = 1 + (len(token.key) > 7)
            for form, _, _ in process.extract(token.key, forms, scorer=OSA.distance, score_cutoff=slips):
                for index, word in holders[form]:
                    hits[index][at] = word, False
            for index, word in stems.get(token.key[:ROOT], ()):  # "Relabelled" for "relabelling".
                hits[index][at] = word, False
        # An added "s" makes another name, except in "Müllers Rechnung" and "both Novas".
        is_owner = language.compounds and having(tokens[at + 1 : at + 3], *_OWNED)
        owns = token.key.endswith("s") and bool(is_owner or having(tokens[at - 1 : at], "both"))
        if "and" in token:  # "&" is "et" and "und" too.
            for index, word in holders.get("and", ()):
                hits[index][at] = word, True
        # "Roll-ups": a word too short to have a plural of its own can still end a name.
        short = {token.key[:2]} if token.key[2:] == "s" and "unknown" in token else set()
        for form in sorted(language.singulars(token.key) | short, key=len):
            for index, word in holders.get(form, ()):
                if found[index].kind == "product" or form == token.key or (owns and form == token.key[:-1]):
                    hits[index][at] = word, True
    return ((found[index], each) for index, each in hits.items())


def _runs(tokens: list[Span], candidate: Candidate, hits: dict[int, _Hit]) -> Iterator[tuple[int, int]]:
    """The stretches of neighbouring tokens that all belong to the candidate's names."""
    pairs = _names(candidate).pairs

    def is_free(at: int) -> bool:
        return tokens[at].has(*_NAMING) or tokens[at].key in LEGAL_FORMS

    def follows(before: int, at: int) -> bool:
        if at - before == 2 and candidate.kind == "product" and "of" in tokens[before + 1]:
            return is_free(before) and is_free(at) and "unit" not in tokens[before] and hits[before] != hits[at]
        if at - before == 2 and tokens[before + 1].has("comma", "dash") and tokens[at].key in LEGAL_FORMS:
            return True
        pair = hits[before][0], hits[at][0]
        in_order = pair in pairs or (candidate.kind == "product" and pair[::-1] in pairs and "and" not in pair)
        return at - before == 1 and (in_order or (is_free(before) and is_free(at) and hits[before] != hits[at]))

    groups: list[list[int]] = []
    for at in sorted(hits):
        if groups and follows(groups[-1][-1], at):
            groups[-1].append(at)
        else:
            groups.append([at])
    for group in groups:
        if len(group) > 1 and "owns" in tokens[group[-1]] and (tokens[group[-1]].key, ".") in pairs:
            group.pop()  # The "s" of "Tavola's" is not that of "S.r.l.".
        if not _spells([hits[at][0] for at in group], candidate):
            while group and tokens[group[-1]].has("filler", "and") and not is_free(group[-1]):
                group.pop()
            while group and tokens[group[0]].has("filler", "sign"):
                group.pop(0)
        if any(is_free(at) for at in group) or (group and _spells([hits[at][0] for at in group], candidate)):
            yield group[0], group[-1] + 1


def _spells(words: list[str], candidate: Candidate) -> bool:
    names = _names(candidate)
    return any(
        name and set(name) - LEGAL_FORMS <= set(words) for name in (names.id, *names.spelt) if set(name) - LEGAL_FORMS
    )


def _fit(run: list[Span], hits: list[_Hit | None], candidate: Candidate, crowded: list[str]) -> tuple[Fit, bool]:
    """How well the run names the candidate, and whether that outranks others whose names only hold these words."""
    words = [hit[0] for hit in hits if hit]
    if not all(hit[1] for hit in hits if hit):
        return Fit.TYPO, False
    if any(name and set(name) <= set(words) for name in _names(candidate).spelt):
        return Fit.WHOLE, True
    keys = [token.key for token in run if "sign" not in token]
    if all(each in crowded for each in (*keys, " ".join(keys))):
        return Fit.CROWDED, False
    if _spells(words, candidate):
        return Fit.WHOLE, False
    telling = ("unknown", "noun", "trade") if candidate.kind == "product" else ("unknown",)
    is_telling = any(token.has(*telling) and "charges" not in token and token.key not in LEGAL_FORMS for token in run)
    leads = len(words) > 1 and any(name[:2] == words[:2] for name in _names(candidate).spelt)
    return Fit.PART if is_telling or leads else Fit.VAGUE, False


def _mention(run: list[Span], rivals: list[tuple[Candidate, Fit, bool]]) -> Span:
    """`account` and `product` are names beyond doubt. A `maybe_` keeps what the words mean otherwise."""
    exact = [each for each in rivals if each[1] > Fit.TYPO] or rivals
    best = [each for each in exact if each[2]] or exact
    mentions = {}
    for kind in ("product", "account"):
        if mine := [(candidate, fit) for candidate, fit, _ in best if candidate.kind == kind]:
            candidates = tuple(sorted((candidate for candidate, _ in mine), key=lambda each: each.id))
            mentions[kind] = Mention(candidates, max(fit for _, fit in mine))
    # On a tie the product comes first: "consulting" is a word in many a company's name.
    kind = max(mentions, key=lambda each: mentions[each].fit)
    mention, alone = mentions[kind], run[0] if len(run) == 1 else None
    is_keyword = alone is not None and not alone.has(*_NAMING)
    if mention.fit >= Fit.PART and not is_keyword:
        tags: Tags = {kind: mention}
        if mention.fit == Fit.PART and kind == "product":
            tags |= (alone.tags if alone else {}) | {"unknown": True}
        return joined(run, tags)
    span = alone or joined(run, {"unknown": True})
    if "digits" in span:
        span.tags |= {f"numbered_{kind}": mention for kind, mention in mentions.items()}
    elif kind == "product" and mention.fit == Fit.WHOLE and not span.has("kind", "month", "one", "not"):
        span.tags |= {"product": mention}
    else:
        span.tags |= {f"maybe_{kind}": mention for kind, mention in mentions.items()}
    return span


def _tag_details(spans: list[Span], language: Language) -> None:
    """The towns of the accounts named, and the units of the products, are words of this text too."""
    named = [each for span in spans for tag in ("account", "product") if tag in span for each in span[tag].candidates]
    towns = {word: each.city for each in named for word in fold(each.city or "").split()}
    units = {fold(each.unit) for each in named if each.unit}
    for span in spans:
        if "unknown" in span and span.key in towns:
            span.tags = {"town": towns[span.key]}
        elif "unit" not in span and span.key and (same := language.singulars(span.key) & units):
            span.tags["unit"] = min(same)
        elif "unknown" in span and len(span.key) > 5:
            # Many a unit is nearly the same word in the next language: "canister" and "Kanister".
            alike = (unit for unit in units for form in language.singulars(span.key) if OSA.distance(unit, form) < 2)
            if unit := min(alike, default=None):
                span.tags["unit"] = unit
