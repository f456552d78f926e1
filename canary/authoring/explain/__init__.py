"""Rules in plain words, each with a trace that passes and one that fails."""

from canary.authoring.explain.explaining import explain
from canary.authoring.explain.markdown import as_markdown
from canary.authoring.explain.model import Example, ExampleLine, Explanation
from canary.wording import Language

__all__ = ["Example", "ExampleLine", "Explanation", "Language", "as_markdown", "explain"]
