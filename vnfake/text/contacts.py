"""Phone numbers and e-mail addresses in text.

>>> mask_contacts("LH 0912.345.678 hoặc lan@vi.du.vn, giá 1.200.000.000 đồng")
('LH [phone] hoặc [email], giá 1.200.000.000 đồng', 2)
"""

import re

PHONE_MASK, EMAIL_MASK = "[phone]", "[email]"

_GAP = r"[ \xa0._()\-–\u200b]{0,3}"  # what people put between the digits of one number
_ZERO = "[0０oO]"  # posts write the letter O to get past filters
_DIGIT = r"(?:\d|[oO](?![^\W\d_]))"


def _digits(fewest: int, most: int) -> str:
    return f"(?:{_GAP}{_DIGIT}){{{fewest},{most}}}?"


_PHONE_FORMS = (
    # Vietnamese, after 0 or 84: mobiles have 9 digits; landlines, and mobiles until 2018, have 10.
    rf"\(?(?:(?:\+ ?|00)?84{_GAP}0?|{_ZERO}){_GAP}(?:[12]{_digits(9, 9)}|(?!0)\d{_digits(8, 9)})",
    rf"1[89]00(?:{_digits(6, 6)}|{_digits(4, 4)})",  # service lines
    rf"\(?(?:\+|00(?=\d{{9}}))[1-9](?:{_GAP}\d){{8,14}}",  # any other country
    r"(?:\([2-9]\d\d\) ?|[2-9]\d\d-)\d{3}-\d{4}",  # North America, with no country code
)
_NOT_PHONE_FORMS = (
    r"(?:\d\d )?\d\d[.-]\d\d?[.-](?:19|20)\d\d(?![.-]?\d)",  # a date, beside a time
    r"\+?[1-9]\d{0,2}(?:\.\d{3}){3,}(?!\d)(?= ?(?:đ|d\b|vn[dđ]|usd))",  # an amount of money
    r"1[89]00 ?[-–] ?(?:1[89]|20)\d\d(?!\d)",  # a span of years
)
_PHONE = re.compile(
    r"(?=[\d(+]|[oO]\d)(?<!\d)(?<!\d[.,](?=0\d\d[.,]|0\d\d\b))(?<![^\W\d_](?=[oO]))"
    rf"(?!(?i:{'|'.join(_NOT_PHONE_FORMS)}))(?:{'|'.join(_PHONE_FORMS)})(?!\d)"
)
# A segmenter may have put spaces around the @ and the dots.
_EMAIL = re.compile(
    r"[\w.%+-]{1,64}(?:[@＠](?:[\w-]{1,63}\.){1,6}| @ (?:[\w-]{1,63} ?\. ?){1,2})[A-Za-z]{2,24}"
)


def mask_contacts(text: str) -> tuple[str, int]:
    """The text with its phone numbers and e-mail addresses masked, and how many there were."""
    emails = 0
    if "@" in text or "＠" in text:
        text, emails = _EMAIL.subn(EMAIL_MASK, text)
    text, phones = _PHONE.subn(PHONE_MASK, text)
    return text, emails + phones


def holds_contact(text: str) -> bool:
    """Whether a phone number or an e-mail address stands anywhere in the text."""
    return mask_contacts(text)[1] > 0
