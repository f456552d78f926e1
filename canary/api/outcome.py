"""The result of a check or a run."""

import json
from typing import Any

from canary.reports.strict import all_warnings, apply_strict
from canary.results.stored import AnyResult


class Outcome:
    """True only if it passed. As text, it is the report that the command prints."""

    def __init__(self, result: AnyResult, strict: bool) -> None:
        self._result = apply_strict(result) if strict else result

    @property
    def passed(self) -> bool:
        return self._result.passed

    @property
    def exit_code(self) -> int:
        return self._result.exit_code

    @property
    def warnings(self) -> list[str]:
        return list(map(str, all_warnings(self._result)))

    def to_dict(self) -> dict[str, Any]:
        """The document that `--json` prints."""
        from canary.reports import json_document

        document: dict[str, Any] = json.loads(json_document.render(self._result))
        return document

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        from canary.reports import terminal
        from canary.reports.diagnostics import format_diagnostics

        return f"{format_diagnostics(all_warnings(self._result))}\n{terminal.render(self._result)}".lstrip("\n")

    def __repr__(self) -> str:
        return f"<Outcome: {'passed' if self.passed else 'failed'}>"
