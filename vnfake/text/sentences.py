"""Splitting Vietnamese text into sentences.

>>> sentences("TS. Lê Văn A. đến TP. Hà Nội lúc 7.30. Mưa khắp TP. Ai cũng ướt")
['TS. Lê Văn A. đến TP. Hà Nội lúc 7.30. ', 'Mưa khắp TP. ', 'Ai cũng ướt']
"""

import re

LONGEST = 700  # characters; text without stops is cut into pieces of this size

_END = re.compile(r"""[.!?…]["”’')]*\s+|\n\s*""")
_ABBREVIATION = re.compile(r"(?<!\w)(?:[A-ZĐ]|T[PpXTS]|Th[Ss]|P?GS|BS|Mrs?|Ms|Dr|St)$")
_TWO_WORDS = re.compile(r"(\w+) ?(\w?)")
_LONGEST_ABBREVIATION = 3
_PIECE = re.compile(rf".{{1,{LONGEST}}}(?:\s+|$)|.{{{LONGEST}}}", re.S)


def sentences(text: str) -> list[str]:
    """The sentences, each with the white space after it, so that joining them gives the text."""
    found, start = [], 0
    for end in _END.finditer(text):
        if _ends_sentence(end):
            found.append(text[start : end.end()])
            start = end.end()
    found.append(text[start:])
    return [piece for one in found if one for piece in _cut(one)]


def _ends_sentence(end: re.Match[str]) -> bool:
    """After an abbreviation or an ellipsis, a sentence goes on if lower case or a name follows."""
    text, at = end.string, end.start()
    is_ellipsis = text[at] == "…" or text.endswith(".", 0, at)
    is_abbreviation = text[at] == "." and _ABBREVIATION.search(text, at - _LONGEST_ABBREVIATION, at)
    if "\n" in end[0] or not (is_ellipsis or is_abbreviation):
        return True
    if not (following := _TWO_WORDS.match(text, end.end())):
        return False
    word, next_initial = following.groups()
    is_name = word.isupper() or next_initial.isupper()
    return word[0].isupper() and not (is_abbreviation and is_name)


def _cut(sentence: str) -> list[str]:
    return _PIECE.findall(sentence) if len(sentence) > LONGEST else [sentence]
