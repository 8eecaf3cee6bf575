"""Names as people type them: without regard to case, accents or punctuation."""

import re
import unicodedata

WORD = re.compile(r"[^\W_]+|&")
ROOT = 6  # Words that share this many first letters may be forms of one.
LEGAL_FORMS = frozenset(
    WORD.findall(
        "ab ag aps bv co corp corporation eg eurl ev gbr gmbh inc kg kgaa limited llc llp ltd ltda mbh nv ohg oy plc "
        "pty sa sarl sas sasu se sl snc spa sprl srl ug"
    )
)

_ENDING = re.compile(r"(?:[eisnxy]|er|al|au){1,5}$")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


def fold_word(word: str) -> str:
    if word == "&":
        return "and"
    letters = unicodedata.normalize("NFKD", word.casefold().translate(_PLAIN_LETTERS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def fold(text: str) -> str:
    return " ".join(fold_word(word) for word in WORD.findall(unicodedata.normalize("NFC", text)))


def spellings(name: str) -> set[str]:
    """Müller is typed as Muller and as Mueller."""
    return {fold(name), fold(name.casefold().translate(_SPELLED_OUT))} - {""}


def stem(word: str) -> str:
    """What a folded word shares with its plurals. It is rough: good for finding candidates, not for choosing one."""
    return word[:3] + _ENDING.sub("", word[3:])


def stems(name: str) -> set[str]:
    """The stems of the words that tell this name from others."""
    words = {word for spelling in spellings(name) for word in spelling.split()}
    return {stem(word) for word in words - LEGAL_FORMS if len(word) > 1}
