"""One spelling for text, stop words and the keys of imported vectors.

>>> normalize("Ðảm bảo hoà bình, quý hoàn")
'Đảm bảo hòa bình, quý hoàn'
"""

import re
import unicodedata

_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_INVISIBLE = re.compile("[\xad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f]")
_ODD_SPACE = re.compile("[\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000]")

# Eth for Đ is a keyboard slip. Cyrillic and Greek twins are how posts dodge keyword filters.
_TWINS = dict(
    zip(
        "ÐðƉ" "аеорсухіјѕԁһкптгмн" "АВЕКМНОРСТХУІЈЅ" "οανυιρκ" "ΑΒΕΗΙΚΜΝΟΡΤΥΧ",
        "ĐđĐ" "aeopcyxijsdhkntrmh" "ABEKMHOPCTXYIJS" "oavuipk" "ABEHIKMNOPTYX",
        strict=True,
    )
)  # fmt: skip
_HAS_TWIN = re.compile(f"[{''.join(_TWINS)}]")
_TO_LATIN = str.maketrans(_TWINS)
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
_LATIN = re.compile("[A-Za-zÀ-ɏḀ-ỿ]")
_STYLED = re.compile("[\uff01-\uff5e\U0001d400-\U0001d7ff]+")  # full-width, "bold" and "italic"

# One scan for anything that the passes above could change lets most text skip them all.
_UNUSUAL = re.compile("[^\n -~À-ÏÑ-ïñ-ũƠơƯưẠ-ỹ–—‘’“”…]")

_TONES = "\u0300\u0301\u0303\u0309\u0323"
_TONE_FIRST = {
    unicodedata.normalize("NFC", glide + vowel + tone): unicodedata.normalize(
        "NFC", glide + tone + vowel
    )
    for glides, vowels in (("oO", "aeAE"), ("uU", "yY"))
    for glide in glides
    for vowel in vowels
    for tone in _TONES
}
# Only an open syllable has two spellings (hoà, hòa; never hoàn), and the u of qu is a consonant.
_TONE_LAST = re.compile(
    rf"[oOuU](?<![qQ].)[{''.join(sorted({pair[1] for pair in _TONE_FIRST}))}](?![^\W\d_])"
)


def tidy(text: str) -> str:
    """The form that is stored: NFC, ``\\n`` line ends, no control characters, same spelling."""
    if not _UNUSUAL.search(text):
        return text.strip()
    text = _NOT_TEXT.sub("", _LINE_BREAK.sub("\n", text))
    return unicodedata.normalize("NFC", text).strip()


def normalize(text: str) -> str:
    """The form that is compared: tidy, with plain letters and one tone-mark placement."""
    if _UNUSUAL.search(text):
        text = _plain_letters(text)
    return _TONE_LAST.sub(lambda pair: _TONE_FIRST.get(pair[0], pair[0]), text).strip()


def _plain_letters(text: str) -> str:
    text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", tidy(text)))
    text = _STYLED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = unicodedata.normalize("NFC", text)
    if _HAS_TWIN.search(text):
        text = unicodedata.normalize("NFC", _WORD.sub(_latinize, text))
    return text


def _latinize(word: re.Match[str]) -> str:
    """Replace look-alike letters in a partly Latin word; a wholly Russian word stays Russian."""
    return word[0].translate(_TO_LATIN) if _LATIN.search(word[0]) else word[0]
