"""A transformer in ONNX with its tokenizer."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from canary.models.store import weights_in

MAX_TOKENS = 512


class Network:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tokenizer.enable_padding(pad_id=self.config.get("pad_token_id") or 0)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Its errors are raised too, and reported from there.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = str(folder / (weights_in(folder) or ""))
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text))

    def run(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> tuple[Any, Any]:
        """The first output, and which tokens of each row are not padding."""
        import numpy as np

        encodings = self._tokenizer.encode_batch(list(texts))
        columns = {
            "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
            "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
            "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
        }
        inputs = {node.name: columns[node.name] for node in self._session.get_inputs()}
        return self._session.run(None, inputs)[0], columns["attention_mask"]
