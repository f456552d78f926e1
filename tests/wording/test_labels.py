"""A label with no translation would quietly stay English."""

import re
from string import Formatter

from canary.reports.items import LEVEL_WORDS, STATUS_WORDS
from canary.wording import speaking
from canary.wording.labels import label, label_count, translations
from tests.conftest import ROOT

SOURCES = {
    file: file.read_text(encoding="utf-8") for kind in ("py", "html") for file in (ROOT / "canary").rglob(f"*.{kind}")
}
TEMPLATES_IN_JAPANESE = re.compile(r"(report|playground)/\w+\.html$|/traces?\.html$")


def labels_in_the_source():
    for file, text in SOURCES.items():
        call = r"\blabel" if file.suffix == ".py" else r"\bt"
        yield from (found[2] for found in re.finditer(call + r"""\(\s*(["'])(.+?)\1""", text))
        if file.suffix == ".py" or TEMPLATES_IN_JAPANESE.search(file.as_posix()):
            counts = r"""label_count\(.*?, ["']([a-z ]+)["']\)""" if file.suffix == ".py" else r"""counted\("(.+?)"\)"""
            yield from (f"{{count}} {noun}" for noun in re.findall(counts, text))


def test_every_label_is_translated():
    wanted = {*labels_in_the_source(), *STATUS_WORDS, *STATUS_WORDS.values(), *LEVEL_WORDS.values()}
    assert len(wanted) > 100
    assert sorted(wanted - translations("ja").keys()) == []


def test_a_translation_takes_the_values_of_its_original():
    def names(template):
        return {name for _, name, _, _ in Formatter().parse(template) if name}

    assert [english for english, japanese in translations("ja").items() if names(english) != names(japanese)] == []


def test_a_context_is_never_shown():
    assert (label("step|failed"), label_count(1, "step"), label_count(1200, "step")) == (
        "failed",
        "1 step",
        "1,200 steps",
    )
    with speaking("ja"):
        assert (label("step|failed"), label("failed"), label_count(1200, "step")) == ("失敗", "不合格", "1,200ステップ")
