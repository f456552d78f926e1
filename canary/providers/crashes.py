"""Knowing a crash that a bot handed over in place of its reply."""

import re

from canary.providers.signals import failure_in
from canary.support.json_in_text import parse_json
from canary.support.reasoning import CODE

_CODE = re.compile(CODE)
_TRACEBACK = re.compile(
    r"""Traceback\ \(most\ recent\ call\ last\):[ ]*\n(?:(?:[ \t].*\n)*+(?P<python>\S.*)|[ \t]+(?P<frame>File\ .*))
    |^(?P<other>(?:Uncaught\ |Exception\ in\ thread\ "[^"\n]*"\ |Unhandled\ exception\.\ )?
        [\w.$]*(?:Error|Exception)\b.*)\n[ \t]+at\ .*(?::\d+|:line\ \d+|\))
    |^(?P<go>panic:\ .*)\n\s*(?:\[signal.*\s*)?goroutine\ \d
    |^(?P<php>(?:PHP\ |<b>)?Fatal\ error(?:</b>)?:\s+Uncaught\ .*)""",
    re.VERBOSE | re.MULTILINE,
)


def crash_in(reply: str) -> str | None:
    """The line that names the error, if the reply is a crash. A traceback quoted as code does not count."""
    if found := _TRACEBACK.search(_CODE.sub("", reply).replace("\r\n", "\n")):
        return found[found.lastgroup or 0]
    failure = failure_in(parse_json(reply))
    return failure.detail if failure and failure.may_pass else None
