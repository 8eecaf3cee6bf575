"""Names as people type them: without regard to case, accents or punctuation."""

import re
import unicodedata

WORD = re.compile(r"[^\W_]+|&")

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
