"""Texts of any length as unit vectors."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from canary.models.catalogue import EMBEDDING
from canary.models.loading import Loader
from canary.models.network import Network
from canary.models.store import POOLING
from canary.traces.lenient_json import whole_characters

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

# Sentence models are trained on short texts.
PIECE_TOKENS = 126
PIECE_CHARACTERS = 1000
BATCH_SIZE = 32

_BREAKS = (re.compile(r"[.!?]\s|[。！？\n]"), re.compile(r"[\s、，]"))


class Embedder:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._network = Network(folder)
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).is_file() else {}
        self._by_first_token = bool(pooling.get("pooling_mode_cls_token"))
        if self.embed(["ready"]).shape[1] < 8:
            raise ValueError("it is not an embedding model")

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """A row for each text. A long text is the mean of its pieces, weighted by their length."""
        import numpy as np

        pieces = [list(self._pieces(whole_characters(text))) for text in texts]
        # Sorted by length, a batch needs little padding.
        distinct = sorted({piece for parts in pieces for piece in parts}, key=lambda piece: (len(piece), piece))
        vectors: dict[str, Vectors] = {}
        for start in range(0, len(distinct), BATCH_SIZE):
            batch = distinct[start : start + BATCH_SIZE]
            vectors.update(zip(batch, self._embed_batch(batch), strict=True))
        return _unit_rows(
            np.array([sum(vectors[piece] * (len(piece) + 1) for piece in parts) for parts in pieces], np.float32)
        )

    def _embed_batch(self, texts: Sequence[str]) -> "Vectors":
        output, is_token = self._network.run(texts)
        if output.ndim == 3:  # A vector for each token, unless the export pools them itself.
            output = output[:, 0] if self._by_first_token else (output * is_token[:, :, None]).sum(axis=1)
        return _unit_rows(output.astype("float32"))

    def _pieces(self, text: str) -> Iterator[str]:
        if len(text) <= 16 or (len(text) <= PIECE_CHARACTERS and self._network.count_tokens(text) <= PIECE_TOKENS):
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


def _unit_rows(rows: "Vectors") -> "Vectors":
    import numpy as np

    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return rows


load_embedder = Loader(Embedder, EMBEDDING).load
