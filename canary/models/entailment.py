"""Whether one text follows from another, by a natural language inference model."""

import json
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from canary.models.catalogue import ENTAILMENT
from canary.models.loading import Loader
from canary.models.store import default_names, weights_in
from canary.traces.lenient_json import whole_characters

MAX_TOKENS = 512
BATCH_SIZE = 8


class Inference(Struct, frozen=True):
    """Probabilities; what is left of 1 is "neither"."""

    entailment: float
    contradiction: float


class EntailmentModel:
    def __init__(self, name: str, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.name, self.folder = name, folder
        config = json.loads((folder / "config.json").read_bytes())
        labels = {str(label).lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise ValueError("its config.json has no label `entailment`, so it is not an inference model")
        self._entailment, self._contradiction = labels["entailment"], labels.get("contradiction")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding(pad_id=config.get("pad_token_id") or 0)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Its errors are raised too, and reported from there.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = str(folder / (weights_in(folder) or ""))
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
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

        encodings = self._tokenizer.encode_batch(
            [(whole_characters(premise), whole_characters(claim)) for premise, claim in pairs]
        )
        columns = {
            "input_ids": [encoding.ids for encoding in encodings],
            "attention_mask": [encoding.attention_mask for encoding in encodings],
            "token_type_ids": [encoding.type_ids for encoding in encodings],
        }
        inputs = {node.name: np.array(columns[node.name], np.int64) for node in self._session.get_inputs()}
        logits = self._session.run(None, inputs)[0]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return [
            Inference(row[self._entailment], 0.0 if self._contradiction is None else row[self._contradiction])
            for row in (odds / odds.sum(axis=1, keepdims=True)).tolist()
        ]


_loader = Loader(EntailmentModel)


def load_entailment_model(named: str | None, *, english: bool) -> EntailmentModel:
    """The named model, else a default one that can read the text. Raises UnavailableError."""
    return _loader.first_of([named] if named else default_names(ENTAILMENT, english=english))
