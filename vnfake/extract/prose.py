"""From selected markup to paragraphs and names."""

import re
from collections.abc import Iterable

import lxml.html
from bs4 import BeautifulSoup, NavigableString, Tag

from vnfake.extract.selectors import Match
from vnfake.text.normalize import tidy

MIN_REPEAT_LENGTH = 40  # characters; a shorter line may be repeated on purpose

_BLOCK = re.compile("p|div|section|article|blockquote|h[1-6r]|[uod]l|li|d[td]|table|tr|br|pre")
_NOT_PROSE = re.compile(
    "(?:no)?script|style|template|iframe|svg|video|audio|(?:fig)?caption|form|button|select|nav"
)
_HIDDEN = re.compile(r"display\s*:\s*none")
_READ_MORE = re.compile(
    r"\W*(?:(?:xem|đọc) (?:thêm|tiếp)|(?:tin|bài) liên quan)?\W*", re.IGNORECASE
)
_ROLE = r"(?:bài|tin|ảnh|video|clip|đồ họa|nội dung|thiết kế|thực hiện)"
_CREDIT = re.compile(rf"\b{_ROLE}(?: ?(?:,|&|và|-) ?{_ROLE})* ?:", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)|(?<!\w)(?:tổng hợp|thực hiện|ghi)\s*$|[^\w\s.,;&'’|–-]")


def paragraphs(found: Iterable[Match]) -> list[str]:
    """The visible paragraphs, headings, list items and table rows, less lines that only link."""
    markup = "".join(f"<div>{_markup(match)}</div>" for match in found)
    lines: list[str] = []
    pieces: list[tuple[str, bool]] = []  # each piece of the current line, and whether it links

    def end_line() -> None:
        if not _READ_MORE.fullmatch("".join(text for text, linked in pieces if not linked)):
            line = tidy("".join(text for text, _ in pieces)).replace("\u200b", "")
            lines.append(" ".join(line.split()))
        pieces.clear()

    todo: list[tuple[object, bool]] = [(BeautifulSoup(markup, "lxml"), False)]
    while todo:
        node, linked = todo.pop()
        if node is None:
            end_line()
        elif type(node) is NavigableString:
            pieces.append((str(node), linked))
        elif isinstance(node, Tag) and _is_prose(node):
            if _BLOCK.fullmatch(node.name):
                end_line()
                todo.append((None, False))
            elif node.name in ("td", "th"):
                pieces.append((" ", False))
            linked |= node.name == "a" and node.has_attr("href")
            todo.extend((child, linked) for child in reversed(node.contents))
    return lines


def without_repeats(lines: Iterable[str]) -> list[str]:
    """Keep the first of each long line: galleries and pull quotes repeat the text."""
    seen: set[str] = set()
    kept = []
    for line in lines:
        if line and (line not in seen or len(line) < MIN_REPEAT_LENGTH):
            kept.append(line)
            seen.add(line)
    return kept


def author_names(bylines: Iterable[str]) -> list[str]:
    """The people in bylines.

    >>> author_names(["Bài & ảnh: Thu Lan - Văn Bình (theo AFP)"])
    ['Thu Lan', 'Văn Bình']
    """
    joined = ";".join(_REMARK.sub("", _CREDIT.sub(";", byline)) for byline in bylines)
    parts = (part.strip() for part in re.split(r"[;,|&]| [-–] ", joined))
    return list(dict.fromkeys(part for part in parts if part and not part.startswith("Theo ")))


def _markup(match: Match) -> str:
    if isinstance(match, str):
        return match
    return lxml.html.tostring(match, encoding="unicode", with_tail=False)


def _is_prose(tag: Tag) -> bool:
    hidden = tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style", "")))
    picture = tag.name == "figure" and tag.find(("table", "blockquote")) is None
    return not (_NOT_PROSE.fullmatch(tag.name) or hidden or picture)
