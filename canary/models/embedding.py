"""Texts of any length as unit vectors."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canary.models.catalogue import EMBEDDING
from canary.models.loading import Loader
from canary.models.store import POOLING, default_names, weights_in
from canary.traces.lenient_json import whole_characters

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

# Sentence models are trained on short texts, and fastembed drops whatever is past a model's limit.
PIECE_TOKENS = 126
PIECE_CHARACTERS = 1000
BATCH_SIZE = 32

_BREAKS = (re.compile(r"[.!?]\s|[。！？\n]"), re.compile(r"[\s、，]"))
_registrations = itertools.count()


class Embedder:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._model = _open(folder)
        if self.embed(["ready"]).shape[1] < 8:
            raise ValueError("it is not an embedding model")

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """A row for each text. A long text is the mean of its pieces, weighted by their length."""
        import numpy as np

        pieces = [list(self._pieces(whole_characters(text))) for text in texts]
        # Sorted by length, a batch needs little padding.
        distinct = sorted({piece for parts in pieces for piece in parts}, key=lambda piece: (len(piece), piece))
        vectors = dict(zip(distinct, self._model.embed(distinct, batch_size=BATCH_SIZE), strict=True))
        rows = np.array([sum(vectors[piece] * (len(piece) + 1) for piece in parts) for parts in pieces], np.float32)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return rows

    def _pieces(self, text: str) -> Iterator[str]:
        if len(text) <= 16 or (len(text) <= PIECE_CHARACTERS and self._model.token_count(text) <= PIECE_TOKENS):
            yield text
        else:
            cut = _break_near_middle(text)
            yield from self._pieces(text[:cut])
            yield from self._pieces(text[cut:])


def _break_near_middle(text: str) -> int:
    middle = len(text) // 2
    reach = min(middle // 2, PIECE_CHARACTERS)
    for pattern in _BREAKS:
        if cuts := [match.end() for match in pattern.finditer(text, middle - reach, middle + reach)]:
            return min(cuts, key=lambda cut: abs(cut - middle))
    return middle


def _open(folder: Path) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
    # Under a name of our own, fastembed neither swaps in its copy of a model that it knows nor asks the hub.
    alias = f"llm-canary/model-{next(_registrations)}"
    TextEmbedding.add_custom_model(
        alias,
        pooling=PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=alias),
        dim=json.loads((folder / "config.json").read_bytes()).get("hidden_size", 0),
        model_file=weights_in(folder) or "",
    )
    return TextEmbedding(alias, cache_dir=str(folder), specific_model_path=str(folder), cuda=False)


_loader = Loader(Embedder)


def load_embedder(named: str | None, *, english: bool) -> Embedder:
    """The named model, else a default one that can read the text. Raises UnavailableError."""
    return _loader.first_of([named] if named else default_names(EMBEDDING, english=english))
