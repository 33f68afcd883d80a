"""Builds the ONNX graph of a BERT-family transformer from its weights.

The graph is written out here, with onnxruntime's fused operators, as the usual export needs torch.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from ctxsieve_retrieval.models.encoder import MAX_PAIR_TOKENS

Array = NDArray[Any]

# RoBERTa and its kin number their positions from 2.
FIRST_POSITION = {"bert": 0, "distilbert": 0, "roberta": 2, "xlm-roberta": 2, "mpnet": 2}
_FUSED = "com.microsoft"
_WEIGHT_RANGE = 63  # Weights get seven bits, since eight overflow on processors without VNNI.
_FARTHEST_BUCKET = 128  # MPNet treats all greater distances between tokens alike.

# These replacements turn each family's names for its weights into BERT's.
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
    r"^classifier\.dense": "pooler.dense",
    r"^classifier\.out_proj": "classifier",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}


def _bert_name(name: str) -> str:
    for pattern, replacement in _AS_BERT.items():
        name = re.sub(pattern, replacement, name)
    return name


class Graph:
    """It takes rows of token ids, all of one length, so it needs no attention mask.

    The layers whose names end with one of `exact` stay in floating point. The others get 8 bits.
    """

    def __init__(
        self, weights: dict[str, Array], config: dict[str, Any], exact: tuple[str, ...]
    ) -> None:
        self._weights = {_bert_name(name): array for name, array in weights.items()}
        self._exact = exact
        self._first_position = FIRST_POSITION[config["model_type"]]
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._layers = config.get("num_hidden_layers") or config["n_layers"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self, *, classifies: bool) -> Any:
        """Its output is each token's last state, or if it `classifies`, each row's logit."""
        length = self._apply("Shape", "input_ids", start=1)
        states = self._embed(length)
        bias = self._distance_bias(length)
        for layer in range(self._layers):
            states = self._layer(f"encoder.layer.{layer}.", states, bias)
        if classifies:
            first_token = self._apply("Gather", states, np.array([0]), axis=1)
            pooled = self._apply("Tanh", self._exact_dense("pooler.dense", first_token))
            states = self._exact_dense("classifier", pooled)
        inputs = ("input_ids", "token_type_ids")
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, [None, None])
                for name in inputs
            ],
            [helper.make_tensor_value_info(states, TensorProto.FLOAT, None)],
            self._constants,
        )
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _embed(self, length: str) -> str:
        # A multilingual model's table of tokens is 400 MB unless it is quantised too.
        table, scales = _quantised(self._weight("embeddings.word_embeddings.weight"))
        tokens = self._apply(
            "Cast", self._apply("Gather", table, "input_ids"), to=TensorProto.FLOAT
        )
        tokens = self._apply("Mul", tokens, self._apply("Gather", scales[:, None], "input_ids"))
        places = self._weight("embeddings.position_embeddings.weight")[self._first_position :]
        both = self._apply("Add", tokens, self._first(places[:MAX_PAIR_TOKENS], length, axis=0))
        if (sentences := "embeddings.token_type_embeddings.weight") in self._weights:
            sentence = self._apply("Gather", self._weight(sentences), "token_type_ids")
            both = self._apply("Add", both, sentence)
        norm = self._weight_and_bias("embeddings.LayerNorm")
        return self._apply("LayerNormalization", both, *norm, epsilon=self._epsilon)

    def _distance_bias(self, length: str) -> list[str]:
        """MPNet adds a learned number to each attention score, by the tokens' distance."""
        if (name := "encoder.relative_attention_bias.weight") not in self._weights:
            return []
        by_bucket = self._weight(name)
        half, exact = len(by_bucket) // 2, len(by_bucket) // 4
        offsets = np.arange(MAX_PAIR_TOKENS)[None] - np.arange(MAX_PAIR_TOKENS)[:, None]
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
        change = self._dense(f"{name}.dense", change)
        norm = self._weight_and_bias(f"{name}.LayerNorm")
        return self._apply(
            "SkipLayerNormalization", change, states, *norm, domain=_FUSED, epsilon=self._epsilon
        )

    def _dense(self, name: str, states: str) -> str:
        if name.endswith(self._exact):
            return self._exact_dense(name, states)
        weight, bias = self._weight_and_bias(name)
        matrix, scales = _quantised(weight)
        return self._apply(
            "DynamicQuantizeMatMul", states, matrix.T, scales, "", bias, domain=_FUSED
        )

    def _exact_dense(self, name: str, states: str) -> str:
        weight, bias = self._weight_and_bias(name)
        return self._apply("Add", self._apply("MatMul", states, weight.T), bias)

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
