"""Phone numbers and e-mail addresses in text.

>>> mask_contacts("LH 0912.345.678 hoặc lan@vi.du.vn, giá 1.200.000.000 đồng")
('LH [phone] hoặc [email], giá 1.200.000.000 đồng', 2)
"""

import re
import unicodedata

PHONE_MASK, EMAIL_MASK = "[phone]", "[email]"

# Digits in other styles, and what may stand between digits. Each becomes one plain character, so
# that a match in the plain text has the same place in the original.
_STYLED_DIGITS = [*range(0xFF10, 0xFF1A), *range(0x1D7CE, 0x1D800)]  # full-width, "bold"
_PLAIN = {code: str(unicodedata.digit(chr(code))) for code in _STYLED_DIGITS}
_PLAIN |= dict.fromkeys(map(ord, "\xa0\u200b\u202f\ufe0f\u20e3"), " ")  # the last two: keycaps
_PLAIN |= dict.fromkeys(map(ord, "\u2011–—"), "-") | {ord("＠"): "@"}
_NEEDS_PLAIN = re.compile(f"[{''.join(map(chr, _PLAIN))}]")

_GAP = r"[ ._()-]{0,3}"
_DIGIT = r"(?:\d|[oO](?![^\W\d_]))"  # posts write the letter O to get past filters


def _digits(fewest: int, most: int) -> str:
    return f"(?:{_GAP}{_DIGIT}){{{fewest},{most}}}?"


_PHONE_FORMS = (
    # Vietnamese, after 0 or 84: mobiles have 9 digits; landlines, and mobiles until 2018, have 10.
    rf"\(?(?:(?:\+ ?|00)?84{_GAP}0?|[0oO]){_GAP}(?:[12]{_digits(9, 9)}|(?!0)\d{_digits(8, 9)})",
    r"0[1-9]\d\d?[,/*]\d{3}[,/*]\d{3,4}",
    rf"(?:(?<=(?i:[dđ]t|lh|lo)[: ])|(?<=(?i:[dđ]t|lh|lo): ))[35789]{_digits(8, 8)}",  # sđt: 912...
    rf"1[89]00(?:{_digits(6, 6)}|{_digits(4, 4)})",  # service lines
    rf"\(?(?:\+|00(?=\d{{9}}))[1-9](?:{_GAP}\d){{8,14}}",  # any other country
    r"(?:\([2-9]\d\d\) ?|[2-9]\d\d-)\d{3}-\d{4}",  # North America, with no country code
)
_NOT_PHONE_FORMS = (
    r"(?:\d\d[ -]{1,3})?\d\d[.-]\d\d?[.-](?:19|20)\d\d(?![.-]?\d)",  # a date, beside a time or date
    r"\+?[1-9]\d{0,2}(?:\.\d{3}){2,}(?!\d)(?= ?(?:đ|d\b|vn[dđ]|usd))",  # an amount of money
    r"1[89]00 ?- ?(?:1[89]|20)\d\d(?!\d)",  # a span of years
)
_NOT_INSIDE_A_NUMBER = r"(?<!\d)(?<!\d\.(?=0\d\d\b))(?<!\d,(?=0\d\d,))(?<![^\W\d_](?=[oO]))"
_PHONE = re.compile(
    rf"(?=[\d(+]|[oO]\d){_NOT_INSIDE_A_NUMBER}"
    rf"(?!(?i:{'|'.join(_NOT_PHONE_FORMS)}))(?:{'|'.join(_PHONE_FORMS)})(?!\d)"
)

_AT = r"(?:@|%40|\(at\)|\[at\])"
_HAS_AT = re.compile(_AT)
_DOMAIN_FORMS = (
    rf" ?{_AT} ?(?i:gmail|yahoo|hotmail|outlook|icloud) ?\. ?(?i:com(?:\.vn)?)",
    rf"{_AT}(?:[\w-]{{1,63}}\.){{1,6}}[A-Za-z]{{2,24}}",
    r" @ (?:[\w-]{1,63} ?\. ?){1,2}[A-Za-z]{2,24}",  # as a segmenter leaves it
)
_EMAIL = re.compile(rf"[\w.+-]{{1,64}}(?:{'|'.join(_DOMAIN_FORMS)})")


def mask_contacts(text: str) -> tuple[str, int]:
    """The text with its phone numbers and e-mail addresses masked, and how many there were."""
    plain = text.translate(_PLAIN) if _NEEDS_PLAIN.search(text) else text
    found = [(*match.span(), PHONE_MASK) for match in _PHONE.finditer(plain)]
    if _HAS_AT.search(plain):
        found += [(*match.span(), EMAIL_MASK) for match in _EMAIL.finditer(plain)]
    pieces, done, count = [], 0, 0
    for start, end, mask in sorted(found, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], mask]
            count += 1
        done = max(done, end)
    return "".join([*pieces, text[done:]]), count


def holds_contact(text: str) -> bool:
    """Whether a phone number or an e-mail address stands anywhere in the text."""
    return mask_contacts(text)[1] > 0
