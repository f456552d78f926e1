"""Whatever has been typed so far, every question gets an answer whose positions lie in the text."""

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from canary.lsp.buffer import Buffer
from canary.lsp.completion import complete
from canary.lsp.diagnostics import problems_in
from canary.lsp.fixes import quick_fixes
from canary.lsp.hover import hover

POLICY = """\
tools: [refund, {name: 照会, parameters: {properties: {id: {}}}}]
max_steps: 10
forbidden_tools: [wipe]
include: other.policy
rules:
  - define money as refund
  - warn: "never say \\"😀\\" aftr 照会"
  - rule: >
      call money only where id is
      at most total of the latest 照会
    allows: [[{tool: refund, args: {id: 1}}]]
"""
SUITE = """\
defaults: {assertions: ['output is json'], tools: [{name: a, result: {b: 1}}]}
cases:
  - name: a
    turns:
      - user: hi
        assertions:
          - do not call a
"""
TEXT = 'define failure of a as result is "no"\nafter a failed a, must say 「😀」 within 3 steps # why\n'
FILES = [("p.yaml", POLICY), ("s.yaml", SUITE), ("a.policy", TEXT)]
KEYS = st.sampled_from([*"\"'[]{}:,#-|>&*!\\\t\n \u3000\u2028\x00😀", "\r\n", ": ", "- ", "\n---\n", "\ud83d", ""])


@settings(max_examples=80)
@given(st.sampled_from(FILES), st.data())
def test_no_state_of_a_file_upsets_the_server(tmp_path, file, data):
    name, text = file
    start = data.draw(st.integers(0, len(text)))
    head = text[:start] + "".join(data.draw(st.lists(KEYS, max_size=2)))
    text = head + text[start + data.draw(st.sampled_from([0, 1, 5, 30, 1000])) :]
    buffer = Buffer("file:///x", str(tmp_path / name), text, 1, PositionCodec())
    lines = head.replace("\r\n", "\n").split("\n")
    cursor = types.Position(len(lines) - 1, buffer.codec.client_num_units(lines[-1]))

    found = problems_in(buffer)
    fixes = quick_fixes(buffer, found, types.Range(types.Position(0, 0), types.Position(99, 0)))
    offers = [item.text_edit.range for item in complete(buffer, cursor)]
    shown = hover(buffer, cursor, "en")
    assert all(offer.start <= cursor <= offer.end for offer in offers)
    ranges = [*offers, *(finding.shown.range for finding in found), *([shown.range] if shown else [])]
    for where in [*ranges, *(fix.edit.changes[buffer.uri][0].range for fix in fixes)]:
        assert where.start <= where.end
        assert where.end.character <= buffer.codec.client_num_units(buffer.lines[where.end.line])
