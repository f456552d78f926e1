"""Bytes to text. Most cases here are ones that charset-normalizer, chardet or `json.detect_encoding` gets wrong."""

import pytest

from canary.diagnostics import UnreadableFileError
from canary.support.files import decode_text

RULES = "never call delete_account\ncall refund only after get_order with the same id\n"
TEXTS = ["1", "1.", "OK", "No.", "café", "\x1b[1mDone\x1b[0m", RULES, f"削除は禁止\n{RULES}", f"一度だけ\n{RULES}"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_unicode_needs_no_mark(encoding):
    assert [decode_text(text.encode(encoding), "f") for text in TEXTS] == TEXTS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_mark_names_the_encoding_and_is_dropped(encoding):
    texts = [*TEXTS, "", "はい", "👍"]
    assert [decode_text(f"\ufeff{text}".encode(encoding), "f") for text in texts] == texts


@pytest.mark.parametrize(
    "rows",
    [
        "送料,無料",
        "こう書いてください,ok",
        "①の髙橋です,㈱",
        "ﾍﾝﾋﾟﾝできますか,ﾊｲ",
        "Returns?,30 days\n" * 200 + "返品は,30日",
    ],
    ids=range(5),
)
def test_only_a_table_may_be_shift_jis(rows):
    data = f"q,want\n{rows}".encode("cp932")
    assert decode_text(data, "f", or_shift_jis=True) == f"q,want\n{rows}"
    with pytest.raises(UnreadableFileError, match="Shift_JIS"):
        decode_text(data, "f")


@pytest.mark.parametrize(
    ("row", "line"),
    [
        *((text.encode("cp1252"), 2) for text in ("£5,ok", "it’s,ok", "mañana,Größe")),
        ("はい,OK".encode("euc_jp"), 2),
        ("ご返品は30日以内に承ります".encode()[:-1], 2),
        (b"a\0b", 0),
    ],
    ids=range(6),
)
def test_anything_else_is_refused_with_a_place_and_a_fix(row, line):
    with pytest.raises(UnreadableFileError) as caught:
        decode_text(b"q,want\n" + row, "f", or_shift_jis=True)
    (problem,) = caught.value.diagnostics
    assert (problem.place.file, problem.place.line) == ("f", line)
    assert "UTF-8" in problem.hint
