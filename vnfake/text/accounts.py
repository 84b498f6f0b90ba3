"""Recognising social sites, and the columns and addresses that point to an account."""

import re
from functools import lru_cache

from vnfake.text.language import without_diacritics

# Any other ending may be a Vietnamese name's, as in nguyen.ha.my.
SITE_ENDINGS = (".vn", ".com", ".net", ".org", ".info", ".edu", ".gov", ".news", ".example")

_SITES = (
    "facebook.com fb.com fb.me fb.watch fbcdn.net messenger.com instagram.com threads.net "
    "threads.com twitter.com x.com t.co twimg.com tiktok.com youtube.com youtu.be zalo.me t.me "
    "telegram.me reddit.com linkedin.com bsky.app weibo.com lotus.vn gapo.vn m.me wa.me "
    "whatsapp.com viber.com line.me vk.com ok.ru pinterest.com tumblr.com discord.com discord.gg"
)
_SOCIAL = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, _SITES.split()))})(?![\w-])", re.I)
PLATFORM = re.compile(r"\b(?:facebook|fb|fanpage|tiktok|youtube|zalo|twitter|instagram)\b", re.I)
_VIDEO = re.compile(r"https?://(?:(?:www\.|m\.)?youtube\.com/watch\?v=|youtu\.be/)[\w-]+")
_HOST = re.compile(r"(?:https?://)?(?:[\w-]+\.)+[a-z]{2,}(?:[/:?#]\S*)?|https?://\S+", re.I)
_PAGE_AND_POST = re.compile(r"\d{9,}_\d{6,}")  # Facebook's post ids start with the account's

_ACCOUNT = re.compile(
    r"\b(?:user\w*|account\w*|uid|fbid|handle|nick\w*|screen ?name|display ?name|full ?name|"
    r"fanpage\w*|page ?(?:id|name|url)|group ?(?:id|name|url)|channel\w*|profile\w*|poster|"
    r"posted by|shared by|owner\w*|sender\w*|creator\w*|author\w*|commenter\w*|mention\w*|"
    r"e ?mail|phone|(?:from|fb|facebook|zalo|twitter|tiktok) (?:id|name)|tai ?khoan|"
    r"nguoi ?(?:dang|dung|viet|gui|chia se)|tac ?gia|ho (?:va )?ten|ten (?:trang|nhom|kenh))\b|"
    r"^(?:page|group|from|name|ten|trang|nhom|kenh|fb|facebook|zalo|twitter|tiktok)$"
)
# A column such as user_followers_count or sender_type describes an account, and names none.
_DESCRIPTION = re.compile(
    r"\b(?:count|num|total|verified|age|so luong|so luot|type|kind|category|class|role|loai)\b|"
    r"^number\b"
)


@lru_cache(maxsize=4096)
def names_account(column: str) -> bool:
    """Whether a metadata column holds a social account's name or id.

    >>> [names_account(name) for name in ("user_name", "Người đăng", "user_followers_count")]
    [True, True, False]
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", without_diacritics(column))
    words = " ".join(re.findall("[a-z]+", spaced.lower()))
    return bool(_ACCOUNT.search(words)) and not _DESCRIPTION.search(words)


def is_host(text: str) -> bool:
    """Whether the text is a domain or a URL, and not a name."""
    return bool(_HOST.fullmatch(text))


def is_social(text: str) -> bool:
    """Whether the text holds the address of a social site."""
    return bool(_SOCIAL.search(text))


def points_to_account(text: str) -> bool:
    """Whether an address or an id leads to a social account. A bare site or video does not."""
    if _VIDEO.fullmatch(text) or _SOCIAL.fullmatch(text):
        return False
    return is_social(text) or bool(_PAGE_AND_POST.match(text))
