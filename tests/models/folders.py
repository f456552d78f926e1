"""Tiny real ONNX models, and an environment in which no other model can be had."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from canary.models.catalogue import EMBEDDING, ENTAILMENT

ENGLISH, MULTILINGUAL = EMBEDDING.english[0].name, EMBEDDING.multilingual.name
INFERENCE, SMALLER_INFERENCE = (model.name for model in ENTAILMENT.english)


def offline(folder):
    """Only the models in `folder/models` exist."""
    cache = str(folder / "hub-cache")
    return {"HF_HOME": cache, "HF_HUB_CACHE": cache, "HF_HUB_OFFLINE": "1", "LLM_CANARY_MODELS": str(folder / "models")}


def write_embedder(folder):
    """A text's vector is the mean of a random one for each of its letters."""
    letters = [*"abcdefghijklmnopqrstuvwxyz", *map(chr, range(0x3041, 0x3100)), *"返品送料無日以内可能天気晴"]
    table = np.random.default_rng(0).normal(size=(len(letters) + 2, 64))
    nodes = [helper.make_node("Gather", ["table", "input_ids"], ["out"])]
    return _write(folder, letters, pre_tokenizers.Split(Regex("."), "isolated"), table, nodes, {"hidden_size": 64})


def write_inference_model(folder, labels=("neutral", "entailment", "contradiction")):
    """It finds a contradiction wherever it reads "tenant", nothing wherever "perhaps", and else entailment."""
    votes = [("entailment", 0), ("entailment", 5), ("contradiction", 20), ("neutral", 20)]
    table = np.array([[weight * (label == vote) for label in labels] for vote, weight in votes])
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("ReduceMax", ["rows"], ["out"], axes=[1], keepdims=0),
    ]
    config = {"id2label": dict(enumerate(labels))}
    return _write(folder, ["tenant", "perhaps"], pre_tokenizers.Whitespace(), table, nodes, config)


def _write(folder, words, splitter, table, nodes, config):
    (folder / "onnx").mkdir(parents=True)
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(["[PAD]", "[UNK]", *words])}, "[UNK]"))
    tokenizer.pre_tokenizer = splitter
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"pad_token_id": 0, **config}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"model_max_length": 512, "pad_token": "[PAD]"}))
    names = ("input_ids", "attention_mask")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"]) for name in names]
    output = helper.make_tensor_value_info("out", TensorProto.FLOAT, None)
    weights = numpy_helper.from_array(table.astype(np.float32), "table")
    graph = helper.make_graph(nodes, "tiny", inputs, [output], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "onnx/model.onnx")
    return folder
