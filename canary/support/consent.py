"""Whether a message is a plain yes. The words of each language are in `consent.toml`."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

MAX_LENGTH = 2000
"""Characters. Nobody needs more to say yes."""

_CLAUSE_END = r"[,;:!\n。、…~〜()]|\.(?!\w)|\.\.+|\s-+\s|[–—]|(?<=[^\x00-\x7f]) +"
_DECORATION = r"(?<![a-z0-9])_+|_+(?![a-z0-9])|[*`\ufe0f\U0001f3fb-\U0001f3ff🙏😊🙂😀😃😄☺♪]|###stop###|:-?\)"


@cache
def _words() -> dict[str, re.Pattern[str]]:
    languages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    english, japanese = languages["english"], languages["japanese"]
    either = {
        name: rf"(?<![a-z0-9'])(?:{'|'.join(english[name])})(?![a-z0-9'])|{'|'.join(japanese[name])}"
        for name in english
    }
    filler = f"(?:(?:{either['filler']}) ?)*"
    yes = f"(?:{either['yes']})"
    sources = {
        "harmless": either["harmless"],
        "doubt": rf"[?¿👎❌🤔🙄]|{either['doubt']}",
        "other_matter": either["other_matter"],
        "go_ahead": f"{filler}(?:(?:{yes}|{either['assent']}) ?){{0,3}}{filler}(?:{either['go_ahead']})",
        "yes": filler + yes,
        "assent": f"{filler}(?:(?:{either['assent']}) ?){{1,3}}(?:{either['courtesy']})?",
        "request": f"{filler}(?:{either['request']}|please$)",
        "aside": f"{filler}(?:{either['courtesy']}|{either['request']})?",
    }
    return {name: re.compile(source) for name, source in sources.items()}


def is_agreement(text: str) -> bool:
    """A yes with no condition, question or retraction, in English or Japanese. When in doubt, it is not."""
    if len(text) > MAX_LENGTH:
        return False
    words = _words()
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    text = re.sub(r"[^\S\n]+", " ", re.sub(_DECORATION, "", text))
    if words["doubt"].search(words["harmless"].sub(" ", text)):
        return False
    clauses = [clause for part in re.split(_CLAUSE_END, text) if (clause := part.strip())]
    if any(map(words["go_ahead"].match, clauses)):
        return True
    if words["other_matter"].search(text):
        return False
    rest = [clause for clause in clauses if not words["assent"].fullmatch(clause)]
    for position, clause in enumerate(rest):
        if words["yes"].match(clause):
            # After other news, a yes may answer any of several questions.
            is_opening = all(map(words["aside"].fullmatch, rest[:position]))
            return is_opening or any(map(words["request"].match, rest[position + 1 :]))
    # "OK" also starts answers that agree to nothing, so nothing else may be said.
    return len(rest) < len(clauses) and all(map(words["aside"].fullmatch, rest))
