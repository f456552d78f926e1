"""The JavaScript assertions that are only a comparison or two, as sentences."""

import re

from canary.documents.promptfoo.templates import UntranslatableError
from canary.language import ir
from canary.language.syntax import sentence

_TEXT = r"""'[^'\\{}]+'|"[^"\\{}]+\""""
_NUMBER = r"-?\d+(?:\.\d+)?"
JSON_PART = r"JSON\.parse\(output\)(?P<path>(?:\??\.(?!length\b)[A-Za-z_]\w*|\[\d+\])+)"
_SEARCH = re.compile(
    rf"(?P<not>!)?output(?P<folded>\.toLowerCase\(\))?\.(?P<verb>includes|startsWith|endsWith)\((?P<text>{_TEXT})\)"
)
_COMPARISON = re.compile(
    rf"(?:output(?:\.trim\(\))?|{JSON_PART})(?P<length>\.length)?"
    rf"\s*(?P<sign>[<>]=?|[=!]==?)\s*(?P<value>{_TEXT}|{_NUMBER}|true|false)"
)
_VERBS = {
    "includes": ("contains", "does not contain"),
    "startsWith": ("starts with", "does not start with"),
    "endsWith": ("ends with", "does not end with"),
}
_SIGNS = {"<": "is less than", "<=": "is at most", ">": "is more than", ">=": "is at least"}
_WRAPPING = re.compile(r"(?:return\s+)?(.*?)(?:\?\s*1\s*:\s*0)?\s*;?", re.DOTALL)
_PARSED_FIRST = re.compile(r"(?:const|let|var) (\w+) = JSON\.parse\(output\)[;\s]+return\s(.*)", re.DOTALL)
_JOINS = {"&&": "and", "||": "or"}


def javascript_sentence(code: str) -> str:
    if found := _PARSED_FIRST.fullmatch(code.strip()):
        code = re.sub(rf"(^|&&|\|\|)\s*{found[1]}(?=[.?\[])", r"\1JSON.parse(output)", found[2])
    expression = _WRAPPING.fullmatch(code.strip())
    pieces = re.split(r"(&&|\|\|)", expression[1] if expression else "")
    return " ".join(_JOINS.get(piece) or _bracketed(piece.strip()) for piece in pieces)


def json_field(path: str) -> str:
    return "json" + path.replace("?.", ".")


def _bracketed(code: str) -> str:
    """A test, with the brackets of any groups that start or end at it."""
    test = code.lstrip("( ")
    opened, closed = code.count("(") - test.count("("), 0
    while test.endswith(")") and (bare := re.sub(_TEXT, "", test)).count(")") > bare.count("("):
        test, closed = test[:-1].rstrip(), closed + 1
    return "(" * opened + _test(test) + ")" * closed


def _test(code: str) -> str:
    if (found := _SEARCH.fullmatch(code)) and not (found["folded"] and found["text"] != found["text"].lower()):
        verb = _VERBS[found["verb"]][bool(found["not"])]
        return f"output {verb} {_value(found['text'])}{' ignoring case' * bool(found['folded'])}"
    if found := _COMPARISON.fullmatch(code):
        subject = "length of " * bool(found["length"]) + (json_field(found["path"]) if found["path"] else "output")
        verb = _SIGNS.get(found["sign"]) or ("is not" if found["sign"][0] == "!" else "is")
        return f"{subject} {verb} {_value(found['value'])}"
    raise UntranslatableError("it is JavaScript; write it as a sentence or a Python check")


def _value(code: str) -> str:
    return sentence(ir.Quoted(code[1:-1])) if code[0] in "'\"" else code
