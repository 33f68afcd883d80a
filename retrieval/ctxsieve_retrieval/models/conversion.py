"""Turns a BERT-family sentence transformer into the 8-bit ONNX file that `Encoder` runs.

The graph is written out by hand from the weights, with onnxruntime's fused operators, because the
usual export needs torch.
"""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors.numpy import load_file

from ctxsieve_retrieval.models.encoder import MAX_TOKENS
from ctxsieve_retrieval.models.files import GRAPH_FILE, POOLING_FILE

Array = NDArray[Any]

# RoBERTa and its kin number their positions from 2.
_FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
_POSITIONS = MAX_TOKENS + 2  # with the start and end tokens
_FUSED = "com.microsoft"
_WEIGHT_RANGE = 63  # seven bits, since eight overflow on processors without VNNI
_FARTHEST_BUCKET = 128  # MPNet treats all greater distances between tokens alike

# Each family's names for the weights of a layer, turned into BERT's.
_AS_BERT = {
    r"^(?:bert|distilbert|roberta|mpnet)\.": "",
    r"^transformer\.": "encoder.",
    r"attention\.(?:q_lin|attn\.q)": "attention.self.query",
    r"attention\.(?:k_lin|attn\.k)": "attention.self.key",
    r"attention\.(?:v_lin|attn\.v)": "attention.self.value",
    r"attention\.(?:out_lin|attn\.o)": "attention.output.dense",
    r"sa_layer_norm|attention\.LayerNorm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    r"output_layer_norm": "output.LayerNorm",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}


def convert(source: Path, folder: Path) -> None:
    """From the hub's layout in `source`. Raises ValueError for a model of another kind."""
    config = json.loads((source / "config.json").read_bytes())
    family, activation = config.get("model_type"), config.get("hidden_act", "gelu")
    if family not in _FIRST_POSITION or activation != "gelu":
        raise ValueError(f"it is {family} with {activation}; known: {', '.join(_FIRST_POSITION)}")
    try:
        weights = load_file(source / "model.safetensors")
        graph = _Graph({_bert_name(name): array for name, array in weights.items()}, config)
        model = graph.model(_FIRST_POSITION[family])
    except Exception as error:  # safetensors has no public error class
        raise ValueError(f"its weights cannot be read: {error!r}") from error
    (folder / GRAPH_FILE).parent.mkdir(exist_ok=True)
    save_model(model, folder / GRAPH_FILE)
    for file in ("tokenizer.json", POOLING_FILE):
        if (source / file).exists():
            (folder / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(source / file, folder / file)


def _bert_name(name: str) -> str:
    for pattern, replacement in _AS_BERT.items():
        name = re.sub(pattern, replacement, name)
    return name


class _Graph:
    """Takes rows of token ids, all of one length, so it needs no attention mask."""

    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        self._weights = weights
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._layers = config.get("num_hidden_layers") or config["n_layers"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self, first_position: int) -> Any:
        length = self._apply("Shape", "input_ids", start=1)
        states = self._embed(length, first_position)
        bias = self._distance_bias(length)
        for layer in range(self._layers):
            states = self._layer(f"encoder.layer.{layer}.", states, bias)
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["rows", "tokens"])],
            [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _embed(self, length: str, first_position: int) -> str:
        # A multilingual model's table of tokens is 400 MB unless it is quantised too.
        table, scales = _quantised(self._weight("embeddings.word_embeddings.weight"))
        tokens = self._apply(
            "Cast", self._apply("Gather", table, "input_ids"), to=TensorProto.FLOAT
        )
        tokens = self._apply("Mul", tokens, self._apply("Gather", scales[:, None], "input_ids"))
        places = self._weight("embeddings.position_embeddings.weight")[first_position:][:_POSITIONS]
        if (sentence := "embeddings.token_type_embeddings.weight") in self._weights:
            places = places + self._weight(sentence)[0]
        both = self._apply("Add", tokens, self._first(places, length, axis=0))
        norm = self._weight_and_bias("embeddings.LayerNorm")
        return self._apply("LayerNormalization", both, *norm, epsilon=self._epsilon)

    def _distance_bias(self, length: str) -> list[str]:
        """MPNet adds a learned number to each attention score, by the tokens' distance."""
        if (name := "encoder.relative_attention_bias.weight") not in self._weights:
            return []
        by_bucket = self._weight(name)
        half, exact = len(by_bucket) // 2, len(by_bucket) // 4
        offsets = np.arange(_POSITIONS)[None] - np.arange(_POSITIONS)[:, None]
        distances = np.abs(offsets)
        reach = np.log(np.maximum(distances, 1) / exact) / np.log(_FARTHEST_BUCKET / exact)
        coarse = np.minimum(exact + (reach * (half - exact)).astype(int), half - 1)
        buckets = np.where(distances < exact, distances, coarse) + half * (offsets > 0)
        square = by_bucket[buckets].transpose(2, 0, 1)[None]
        return ["", "", self._first(self._first(square, length, axis=2), length, axis=3)]

    def _layer(self, prefix: str, states: str, bias: list[str]) -> str:
        parts = ("query", "key", "value")
        inputs = [self._dense(f"{prefix}attention.self.{part}", states) for part in parts]
        mixed = self._apply(
            "MultiHeadAttention", *inputs, *bias, domain=_FUSED, num_heads=self._heads
        )
        states = self._added(f"{prefix}attention.output", mixed, states)
        wide = self._apply(
            "Gelu", self._dense(f"{prefix}intermediate.dense", states), domain=_FUSED
        )
        return self._added(f"{prefix}output", wide, states)

    def _added(self, name: str, change: str, states: str) -> str:
        change, norm = (
            self._dense(f"{name}.dense", change),
            self._weight_and_bias(f"{name}.LayerNorm"),
        )
        return self._apply(
            "SkipLayerNormalization", change, states, *norm, domain=_FUSED, epsilon=self._epsilon
        )

    def _dense(self, name: str, states: str) -> str:
        weight, bias = self._weight_and_bias(name)
        matrix, scales = _quantised(weight)
        return self._apply(
            "DynamicQuantizeMatMul", states, matrix.T, scales, "", bias, domain=_FUSED
        )

    def _first(self, values: Array | str, length: str, axis: int) -> str:
        return self._apply("Slice", values, np.array([0]), length, np.array([axis]))

    def _apply(self, operator: str, *inputs: Array | str, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _weight_and_bias(self, name: str) -> tuple[Array, Array]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _weight(self, name: str) -> Array:
        return self._weights[name].astype(np.float32, copy=False)


def _quantised(rows: Array) -> tuple[Array, Array]:
    """Whole numbers, and for each row the scale that restores it."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / np.float32(_WEIGHT_RANGE)
    return (rows / scales[:, None]).round().astype(np.int8), scales
