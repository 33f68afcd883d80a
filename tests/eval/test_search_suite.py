import json
import subprocess
from pathlib import Path

import pytest

from ctxsieve_eval.search.comparison import compare
from ctxsieve_eval.search.former import Asking, Question, load_suites
from ctxsieve_eval.search.grep import grep
from ctxsieve_eval.search.scoring import HEADLINE, score
from ctxsieve_eval.search.systems import Answer, Variant, variants
from ctxsieve_eval.servers import EXECUTABLE
from ctxsieve_retrieval import Config

DATASETS = Path(__file__).parents[2] / "datasets"


@pytest.fixture
def evaluate(environ, project_dir):
    def run(*args):
        command = [f"{EXECUTABLE}-eval", *map(str, args)]
        return subprocess.run(command, cwd=project_dir, env=environ, capture_output=True, text=True)

    return run


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def beir(tmp_path):
    folder = tmp_path / "animals"
    texts = {"d1": "red fox red fox", "d2": "a red hen in the yard", "d3": "blue <b>whale</b>"}
    write_rows(folder / "corpus.jsonl", [{"_id": id, "text": text} for id, text in texts.items()])
    queries = {"q1": "red fox", "q2": "whale", "q3": "hen", "q4": "<script>zebra"}
    write_rows(
        folder / "queries.jsonl", [{"_id": id, "text": text} for id, text in queries.items()]
    )
    (folder / "qrels").mkdir()
    header = "query-id\tcorpus-id\tscore\n"
    (folder / "qrels/test.tsv").write_text(f"{header}q1\td2\t1\nq2\td3\t1\nq4\td1\t1\n")
    (folder / "qrels/dev.tsv").write_text(f"{header}q3\td2\t1\n")
    return folder


def test_every_labelled_span_is_on_its_line():
    [suite] = load_suites(DATASETS)
    lines = {document.label: document.text.decode().split("\n") for document in suite.documents}
    rows = [json.loads(row) for row in (DATASETS / "queries.jsonl").read_bytes().splitlines()]
    assert len(rows) >= 600
    for row in rows:
        for span in (span for spans in row["answers"] for span in spans):
            line = lines[row["file"]][span["line"] - 1]
            assert span["text"] in line, row["id"]


def shares(suite, models, *names):
    full = Variant(Config(), models)
    figures = compare(suite, full, {name: variants(*full)[name] for name in names}, {}).figures
    return {(f.system, f.group): f.mean for f in figures if f.measure == HEADLINE}


def test_quality_stays_above_its_floor(real_models):
    [suite] = load_suites(DATASETS)
    share = shares(suite.only("dev"), real_models, "bm25", "hybrid-no-rescore", "hybrid")

    floors = {"all": 0.9, "kind: paraphrase": 0.78, "kind: record": 0.95, "kind: cjk": 0.95}
    floors |= {"kind: exact": 1.0, "kind: partial": 0.95, "kind: typo": 0.95}
    for group, floor in floors.items():
        assert share["hybrid", group] >= floor, group
        assert share["hybrid", group] >= share["bm25", group] - 0.02, group
    paraphrases = "kind: paraphrase"
    assert share["hybrid-no-rescore", paraphrases] >= share["bm25", paraphrases] + 0.2


@pytest.mark.parametrize(
    ("task", "group", "floor"),
    [(Asking.NEWEST, "kind: paraphrase", 0.6), (Asking.OLDER, "kind: record", 0.9)],
)
def test_quality_without_a_source_stays_above_its_floor(real_models, task, group, floor):
    [suite] = load_suites(DATASETS)
    assert (
        shares(suite.only("dev", 150).as_task(task, []), real_models, "hybrid")["hybrid", group]
        >= floor
    )


def test_a_note_that_spells_the_answer_is_no_answer():
    question = Question("q", "timeuot", "typo", "log", "dev", "a", [["timeout"]], {})
    reply = "Also read timeuot as timeout\n[a:1]\nother\n[1 match for timeout, 0 shown]"
    assert not score([question], {"q": Answer(reply, reply, None)})["q"][HEADLINE]


def test_grep_narrows_from_the_rarest_word():
    files = [("a", b"disk one\ndisk two\nx\ny\ndisk full\n"), ("b", b"full moon\n")]
    assert grep(files, "is the disk full", 2000) == "a:4:y\na:5:disk full\na:6:\n"
    assert grep(files, "zebra", 2000) == "No match."


def test_run_scores_a_beir_folder_and_an_mcp_server_alike(evaluate, beir, project_dir):
    server = f"ours={EXECUTABLE} --retrieval bm25"
    result = evaluate("run", beir, "--systems", "bm25,textbook-rrf", "--server", server)
    assert result.returncode == 0, result.stderr
    out = project_dir / "eval-results"
    results = json.loads((out / "results.json").read_text())
    ndcg = {
        f["system"]: f["mean"] for f in results["figures"]["animals"] if f["measure"] == "nDCG@10"
    }
    assert ndcg["bm25"] == ndcg["ours"] == pytest.approx((0.6309 + 1 + 0) / 3, abs=1e-4)
    assert "MiniLM" in results["model"]
    assert (out / "runs/animals.bm25.trec").read_text().startswith("q1 Q0 d1 1 ")
    page = (out / "report.html").read_text()
    assert "<svg" in page
    assert "&lt;script&gt;zebra" in page
    assert "document d1" in page


def test_run_reads_a_users_own_files_and_names_a_bad_line(evaluate, tmp_path):
    row = {"file": "a.log", "query": "disk", "answers": ["disk full"]}
    write_rows(tmp_path / "own/queries.jsonl", [row])
    (tmp_path / "own/outputs").mkdir()
    (tmp_path / "own/outputs/a.log").write_text("started\ndisk full\n")
    shown = evaluate("run", tmp_path / "own", "--systems", "bm25,grep").stdout
    assert all(words in shown for words in ("100.0%", "own-newest", "own-older", "grep"))
    write_rows(tmp_path / "own/queries.jsonl", [row, {"query": "lost"}])
    assert "line 2: no 'file'" in evaluate("run", tmp_path / "own").stderr


def test_tune_resumes_and_writes_what_the_server_loads(evaluate, beir, project_dir, cli):
    assert "Trial 1 finished" in evaluate("tune", beir, "--trials=2", "--no-report").stderr
    resumed = evaluate("tune", beir, "--trials=1")
    assert "Trial 2 finished" in resumed.stderr
    assert "animals: 3 queries" in resumed.stdout
    assert Config.from_toml(project_dir / "tuning.toml")
    assert cli("search", "fox", "--tuning", "tuning.toml").returncode == 0
