"""Whether one text follows from another, by a natural language inference model."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from canary.models.catalogue import ENTAILMENT
from canary.models.loading import Loader
from canary.models.network import Network
from canary.traces.lenient_json import whole_characters

BATCH_SIZE = 8


class Inference(Struct, frozen=True):
    """Probabilities; what is left of 1 is "neither"."""

    entailment: float
    contradiction: float


class EntailmentModel:
    def __init__(self, name: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self._network = Network(folder)
        labels = {str(label).lower(): int(index) for index, label in self._network.config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise ValueError("its config.json has no label `entailment`, so it is not an inference model")
        self._entailment, self._contradiction = labels["entailment"], labels.get("contradiction")
        self._infer_batch([("ready", "ready")])

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """For each (premise, claim), how likely the premise bears the claim out or rules it out."""
        distinct = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        inferred: dict[tuple[str, str], Inference] = {}
        for start in range(0, len(distinct), BATCH_SIZE):
            batch = distinct[start : start + BATCH_SIZE]
            inferred.update(zip(batch, self._infer_batch(batch), strict=True))
        return [inferred[pair] for pair in pairs]

    def _infer_batch(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        import numpy as np

        logits, _ = self._network.run(
            [(whole_characters(premise), whole_characters(claim)) for premise, claim in pairs]
        )
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [
            Inference(row[self._entailment], 0.0 if self._contradiction is None else row[self._contradiction])
            for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()
        ]


load_entailment_model = Loader(EntailmentModel, ENTAILMENT).load
