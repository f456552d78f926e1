"""Names for generated cases. They are keys in baselines and shards, so personal data is masked here, up front."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from canary.diagnostics import Problems
from canary.documents.datasets import Dataset, Row
from canary.documents.placeholders import look_up, root_of
from canary.support.redaction import Redactor

MAX_LABEL_LENGTH = 40

_NAMING_COLUMNS = ("id", "name")


def case_name(written: str, parts: list[str], redactor: Redactor) -> str:
    """Such as `refund[a,b]`. If part of the name is masked, a hash is added to keep it unique."""
    name = f"{written}[{','.join(parts)}]" if parts else written
    masked = redactor.text(name)
    return name if masked == name else _with_hash(masked, name)


def row_labels(dataset: Dataset, used: Iterable[str], redactor: Redactor, problems: Problems) -> Iterator[str]:
    """A label for each row that depends only on its content, so that reordering rows does not rename cases."""
    naming = [column for wanted in _NAMING_COLUMNS for column in dataset.columns if column.lower() == wanted]
    preferred = [*naming, *(name for name in used if {name, root_of(name)} & set(dataset.columns)), *dataset.columns]
    labels = [_label(row, preferred, redactor) for row in dataset.rows]
    shared, seen = Counter(labels), Counter[str]()
    for label, row in zip(labels, dataset.rows, strict=True):
        if shared[label] > 1:
            label = _with_hash(label, repr(sorted(cell for cell in row.cells.items() if cell[1])))
            seen[label] += 1
            if seen[label] > 1:
                problems.warn("this row repeats an earlier one", row.place, "remove it; `repeat` runs a case again")
                label += f"~{seen[label]}"
        yield label


def _label(row: Row, columns: list[str], redactor: Redactor) -> str:
    whole = next((cell for column in columns if (cell := (look_up(row.cells, column) or "").strip())), "")
    label = " ".join(redactor.text(whole).split())[:MAX_LABEL_LENGTH].rstrip()
    return label if label == whole else _with_hash(label, whole)


def _with_hash(label: str, content: str) -> str:
    return f"{label}~{sha256(content.encode('utf-8', 'replace')).hexdigest()[:8]}"
