import json
import subprocess
import sys

import numpy as np

from ctxsieve_eval.fit.regression import Example, fit
from ctxsieve_retrieval import Config


def test_a_fit_finds_the_feature_that_tells_and_keeps_one_that_never_varies():
    random = np.random.default_rng(0)
    examples = []
    for _ in range(200):
        signal, noise = random.normal(size=(2, 10))
        credit = np.arange(10) == np.argmax(2 * signal + random.gumbel(size=10))
        features = {"signal": signal, "noise": noise, "constant": np.zeros(10)}
        examples.append(Example(("suite", "kind"), features, credit.astype(float)))
    weights = fit(examples, {"signal": 0.0, "noise": 1.0, "constant": -1.5})
    assert abs(weights["signal"] - 2) < 0.4
    assert abs(weights["noise"]) < 0.3
    assert weights["constant"] == -1.5


def test_the_command_writes_new_weights_for_every_fit(tmp_path, real_models):
    (tmp_path / "repo").mkdir()
    for name in ("quota", "retry", "cache"):
        (tmp_path / "repo" / f"{name}.py").write_text(
            f"def check_{name}(size):\n    raise ValueError(f'{{size}} is over the {name} limit')\n"
        )
    question = {"repo": "repo", "query": "the quota limit", "relevant": ["retry.py"]}
    (tmp_path / "queries.jsonl").write_text(json.dumps(question | {"split": "dev"}))
    out = tmp_path / "weights.json"
    main = "import sys; from ctxsieve_eval.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", main, "fit", tmp_path, "--out", out], check=True)
    fitted, shipped = json.loads(out.read_text()), Config().weights
    assert {k: [*v] for k, v in fitted.items()} == {k: [*v] for k, v in shipped.items()}
    assert fitted["bm25"] != shipped["bm25"]
