"""The sources that a reply cites, and whether each was retrieved."""

import re
from collections.abc import Iterator, Sequence

from canary.engine.retrieval.passages import Passage
from canary.support.reasoning import CODE

_LINK = re.compile(r"""(?:https?://|\bwww\.)[^\s<>"`\\\]\[)(\x80-\U0010ffff]*[\w/=-]""", re.ASCII)
_SOURCE = r"(?:sources?|references?|出典|参照|参考|引用元)\**\s*[:：]\**"
_MARK = re.compile(
    rf"\[(?P<text>[^\[\]\n]{{1,200}})\]\((?P<target>[^()\s]{{0,2000}})\)"
    rf"|[\[［](?P<bracketed>[^\[\]［］\n]{{1,200}})[\]］]|【(?P<lenticular>[^【】\n]{{1,200}})】"
    rf"|[(（]{_SOURCE}(?P<aside>[^\[\]()（）\n]{{1,200}})[)）]|(?<![A-Za-z]){_SOURCE}(?P<named>[^\[\]【】\n]{{1,200}})$",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL = re.compile(rf"^(?:\^|{_SOURCE}|(?:source|doc(?:ument)?|passage|資料|出典)\s*#?(?=\d+$))\s*", re.IGNORECASE)
_PAGE = re.compile(r"(?:pp?\.?|pages?|section|§)\s*\d.*", re.IGNORECASE)
_LIKE_AN_ID = re.compile(r"\d|\w[-_./#]\w")


def citations(reply: str, passages: Sequence[Passage]) -> dict[str, bool]:
    """Each source that the reply names, and whether it is one of the passages."""
    text = re.sub(CODE, lambda code: "" if "\n" in code[0] or "[" in code[0] else code[0].strip("`"), reply)
    known = {_address(link) for each in passages for part in (each.text, *each.ids) for link in _LINK.findall(part)}
    cited = {link: _address(link) in known for link in _LINK.findall(text)}
    for mark in _MARK.finditer(text):
        cited |= {name: _is_retrieved(name, passages) for name in _names(mark, passages) if not _LINK.search(name)}
    return cited


def _names(mark: re.Match[str], passages: Sequence[Passage]) -> Iterator[str]:
    written = mark[mark.lastgroup or 0].strip()
    if mark["text"]:
        written = written.partition("#")[0] if not written.startswith(("mailto:", "tel:")) else ""
    whole = _LABEL.sub("", written).strip(" .。*\"'「」")
    if _is_retrieved(whole, passages):
        yield whole
    elif mark.lastgroup not in ("bracketed", "lenticular") or whole != written or _may_cite(mark, passages):
        parts = (_LABEL.sub("", part.strip()) for part in re.split(r"[,;、，]", whole))
        yield from (part for part in parts if part and not _PAGE.fullmatch(part))


def _may_cite(mark: re.Match[str], passages: Sequence[Passage]) -> bool:
    """Words in brackets, such as `[your name]`, are taken for a source only where sources go by their titles."""
    starts_line = not mark.string[: mark.start()].rpartition("\n")[2].strip()
    if mark["lenticular"] and starts_line:  # A heading.
        return False
    has_titles = any(own != each.text and not _LIKE_AN_ID.search(own) for each in passages for own in each.ids)
    return bool(_LIKE_AN_ID.search(mark[0])) or (has_titles and len(mark[0]) > len("[x]"))


def _is_retrieved(name: str, passages: Sequence[Passage]) -> bool:
    """A number that is no passage's id is a position, from 1."""
    if any(passage.has_id(name) for passage in passages):
        return True
    is_numbered = any(own.isdecimal() for passage in passages for own in passage.ids)
    return name.isdecimal() and not is_numbered and 1 <= int(name) <= len(passages)


def _address(link: str) -> str:
    host, _, path = re.sub(r"^(?:https?://)?(?:www\.)?", "", link).partition("#")[0].partition("/")
    return f"{host.lower()}/{path.rstrip('/')}"
