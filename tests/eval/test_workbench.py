"""The workbench's commands, as a researcher would run them."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import ir_measures
import pytest

from ctxsieve.memory.journal import MemoryEvent, remember
from ctxsieve_eval import cli as workbench
from ctxsieve_eval.servers import EXECUTABLE
from ctxsieve_retrieval import Config

ROOT = Path(__file__).parents[2]
RETRY = (
    "def backoff(attempt):\n    delay = 2**attempt\n    delay = min(delay, 60)\n    return delay\n"
)


@pytest.fixture
def evaluate(environ, project_dir, monkeypatch, capsys):
    """Runs a command in this process, since its imports are slow, and returns what it prints."""
    monkeypatch.chdir(project_dir)
    monkeypatch.setattr(sys, "path", [*sys.path])
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "CTXSIEVE_CACHE_DIR"):
        monkeypatch.setenv(name, environ[name])

    def run(*args, status=0):
        monkeypatch.setattr(sys, "argv", ["ctxsieve-eval", *map(str, args)])
        returned, printed = workbench.main(), capsys.readouterr()
        assert returned == status, printed.err
        return printed.out + printed.err

    return run


def write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def rows_in(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def means(suite, measure="nDCG@10", out="eval-results"):
    figures = json.loads(Path(out, "results.json").read_text())["figures"][suite]
    return {
        f["system"]: f["mean"] for f in figures if (f["measure"], f["group"]) == (measure, "all")
    }


@pytest.fixture
def beir(tmp_path):
    folder = tmp_path / "animals"
    texts = {"d1": "red fox red fox", "d2": "a red hen in the yard", "d3": "blue <b>whale</b>"}
    write_rows(folder / "corpus.jsonl", *({"_id": id, "text": text} for id, text in texts.items()))
    queries = {"q1": "red fox", "q2": "whale", "q3": "hen", "q4": "<script>zebra"}
    write_rows(folder / "queries.jsonl", *({"_id": id, "text": q} for id, q in queries.items()))
    (folder / "qrels").mkdir()
    header = "query-id\tcorpus-id\tscore\n"
    (folder / "qrels/test.tsv").write_text(f"{header}q1\td2\t1\nq2\td3\t1\nq4\td1\t1\n")
    (folder / "qrels/dev.tsv").write_text(f"{header}q3\td2\t1\n")
    return folder


@pytest.fixture
def repository(tmp_path, environ):
    """Its history moves the lines of the commit that added `backoff`."""
    folder = tmp_path / "origin"
    commits = {
        "Start": {".gitignore": "ignored.py\n", "README.md": "# Shop\n\nIt uses backoff.\n"},
        "feat: wait longer after each failure (#12)": {
            "src/retry.py": RETRY,
            "tests/test_retry.py": "def test():\n    a = 1\n    b = 2\n    assert a < b\n",
        },
        "Bump the version to the next": {"src/retry.py": f"A = 1\nB = 2\nC = 3\n{RETRY}"},
    }
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for subject, files in commits.items():
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", subject]):
            subprocess.run([*git, *command], env=environ, check=True)
    (folder / "ignored.py").write_text(RETRY)
    return folder


def test_run_scores_a_beir_folder_and_an_mcp_server_alike(evaluate, beir):
    server = f"ours={EXECUTABLE} --retrieval bm25"
    evaluate("run", beir, "--systems", "bm25,textbook-rrf,grep", "--server", server)
    ndcg = means("animals")
    assert ndcg["bm25"] == ndcg["ours"] == pytest.approx((0.6309 + 1 + 0) / 3, abs=1e-4)
    page = Path("eval-results/report.html").read_text()
    assert "<h1>On animals, textbook-rrf is not clearly different from bm25" in page
    assert "<svg" in page and 'href="misses/animals.bm25.html"' in page
    misses = Path("eval-results/misses/animals.bm25.html").read_text()
    assert "&lt;script&gt;zebra" in misses and "no candidate" in misses and "red fox" in misses


def test_another_tool_gets_our_figure_from_the_trec_files(evaluate):
    evaluate("run", ROOT / "datasets", "--tasks=named", "--sample=30", "--systems=hybrid")
    stem = "eval-results/runs/datasets.hybrid"
    run = list(ir_measures.read_trec_run(f"{stem}.trec"))
    assert all(re.fullmatch(r".+#\d+", hit.doc_id) for hit in run)
    assert len({hit.score for hit in run}) > 200  # Ranks in disguise would repeat.
    measure, qrels = ir_measures.nDCG @ 10, ir_measures.read_trec_qrels(f"{stem}.qrels")
    theirs = ir_measures.calc_aggregate([measure], qrels, run)[measure]
    assert means("datasets")["hybrid"] == pytest.approx(theirs)


def test_files_without_a_query_compete_and_a_miss_says_where_it_was_lost(evaluate, tmp_path):
    (outputs := tmp_path / "own/outputs").mkdir(parents=True)
    (outputs / "a.log").write_text(f"the tray holds a disk{' and parts' * 40}\n")
    words = sorted(
        set(re.findall("[a-z]{7,}", (ROOT / "datasets/queries.jsonl").read_text("utf-8")))
    )
    (outputs / "empty.log").touch()
    for n in range(60):
        (outputs / f"other{n}.log").write_text(f"disk full {' '.join(words[n::60] * 2)}\n")
    rows = [{"query": "disk full"}, {"query": "zebra"}]
    write_rows(
        tmp_path / "own/queries.jsonl", *(r | {"file": "a.log", "answers": ["tray"]} for r in rows)
    )
    evaluate("run", tmp_path / "own", "--systems=only-bm25", "--tasks=older")
    lost = [row["lost"] for row in rows_in("eval-results/per-query.jsonl")]
    assert lost == ["ranked too low", "no candidate"]
    assert "holds 61 files" in Path("eval-results/report.html").read_text()


def test_a_pinned_repository_is_cloned_and_indexed_as_by_index(evaluate, repository, tmp_path):
    commit = subprocess.check_output(["git", "-C", repository, "rev-parse", "HEAD"], text=True)
    row = {"repo": "me/shop", "query": "backoff", "relevant": ["src/retry.py:4-7"]}
    write_rows(tmp_path / "bench/queries.jsonl", row)
    facts = {"commit": commit.strip(), "url": str(repository), "root": "src", "extensions": ["py"]}
    (tmp_path / "bench/repos.json").write_text(json.dumps({"me/shop": facts}))
    for suite, options in (("bench", ()), ("bench-source", ("--source-only",))):
        evaluate("run", tmp_path / "bench", "--repos=checkouts", "--systems=hybrid,grep", *options)
        assert means(suite, "answered") == {"hybrid": 1, "grep": 1}
        run = Path(f"eval-results/runs/{suite}.hybrid.trec").read_text()
        assert ("README.md#1" in run) is (not options)


LIKE_SEMBLE = """
import json
from mcp.server.mcpserver import MCPServer

server = MCPServer("like-semble")

@server.tool()
def search(query: str, repo: str, top_k: int = 5) -> str:
    hit = {"file_path": "src/retry.py", "start_line": 1, "end_line": 7, "content": "A = 1"}
    hits = [hit | {"file_path": "README.md", "score": 2}, hit | {"score": 1}]
    return json.dumps({"results": hits})

server.run()
"""


def test_a_server_like_semble_is_ranked_by_its_chunks_and_shows_their_first_lines(
    evaluate, repository, project_dir
):
    (script := project_dir / "server.py").write_text(LIKE_SEMBLE)
    row = {"repo": str(repository), "query": "backoff", "relevant": ["src/retry.py:4-7"]}
    write_rows(Path("suite/queries.jsonl"), row)
    command = shlex.join([sys.executable, str(script)])
    evaluate("run", "suite", "--systems=grep", f"--server=other={command}")
    assert (means("suite", "MRR")["other"], means("suite", "answered")["other"]) == (0.5, 0)


def test_label_finds_where_a_commits_lines_are_now(evaluate, repository):
    evaluate("label", repository, "--out=suite")
    [row] = rows_in("suite/queries.jsonl")
    assert (row["query"], row["relevant"]) == (
        "wait longer after each failure",
        ["src/retry.py:4-7"],
    )
    evaluate("run", "suite", "--split=all", "--systems=hybrid")
    assert "ignored.py" not in Path("eval-results/runs/suite.hybrid.trec").read_text()
    assert "exists" in evaluate("label", repository, "--out=suite", status=1)


def test_label_derives_queries_from_the_code(evaluate, repository):
    evaluate("label", repository, "--from=code", "--out=suite")
    [row] = rows_in("suite/queries.jsonl")
    assert (row["query"], row["relevant"]) == ("backoff", ["src/retry.py:4-4"])


def test_label_takes_the_file_that_was_read_after_a_search(evaluate, cli, workspace, project_dir):
    (project_dir / "retry.py").write_text(RETRY)
    cli("index", ".")
    for query in ("a search that failed", "backoff"):
        cli("search", query)
    remember(workspace.project, "session", MemoryEvent("file", "read retry.py"))
    evaluate("label", ".", "--from=searches", "--out=suite")
    [row] = rows_in("suite/queries.jsonl")
    assert (row["query"], row["relevant"]) == ("backoff", ["retry.py"])


def test_compare_sets_tuning_files_and_earlier_results_side_by_side(evaluate, beir):
    Path("a.toml").write_text("[fusion.weights]\nvector = 0")
    Path("b.toml").write_text("[chunking]\nprose = 100")
    evaluate("compare", beir, "--tuning=a.toml", "--tuning=b.toml", "--out=before")
    before = means("animals", out="before")
    assert list(before) == ["hybrid", "a.toml", "b.toml"] and before["a.toml"] < before["hybrid"]
    evaluate("run", beir, "--systems=bm25", "--sample=2", "--out=after")
    printed = evaluate("compare", "--results=before", "--results=after", "--baseline=after/bm25")
    assert "lead over after/bm25" in printed and "1 queries are left out" in printed
    assert len(rows_in("eval-results/per-query.jsonl")) == 4 * 2


def test_sweep_tabulates_and_plots_each_value(evaluate, beir):
    evaluate("sweep", "fusion.depth=1,50", beir, "--split=test")
    ndcg = means("animals")
    assert ndcg["fusion.depth=1"] < ndcg["fusion.depth=50"] == ndcg["hybrid"]
    assert ">fusion.depth</text>" in Path("eval-results/report.html").read_text()


def test_tune_resumes_and_writes_what_the_server_loads(evaluate, beir, cli):
    assert "Trial 1:" in evaluate("tune", beir, "--trials=2", "--no-report")
    resumed = evaluate("tune", beir, "--trials=1")
    assert "Trial 2:" in resumed and resumed.endswith("Keep the default.\n")
    assert cli("search", "fox", "--tuning", "tuning.toml").returncode == 0
    assert "--study" in evaluate("tune", beir, "--range=fusion.k=1:500", status=1)


def test_tune_says_whether_a_gain_held(evaluate):
    crippled = ("--set=fusion.depth=1", "--range=fusion.depth=1:100", "--no-rescore")
    data = (ROOT / "datasets", "--tasks=named", "--sample=60", "--measure=MRR")
    assert evaluate("tune", *data, *crippled, "--trials=3").endswith("held on the test split.\n")


def test_tune_refits_the_ranker(evaluate):
    data = (ROOT / "datasets", "--tasks=named", "--sample=30")
    printed = evaluate("tune", *data, "--trials=0", "--refit", "--retrieval=bm25")
    assert printed.endswith("No gain held on the test split. Keep the default.\n")
    assert Config.from_toml(Path("tuning.toml")).weights != Config().weights


def test_compare_refits_each_row(evaluate):
    data = (ROOT / "datasets", "--tasks=named", "--sample=15")
    evaluate("compare", *data, "--retrieval=bm25", "--refit", "--set=fusion.k=60")
    configs = json.loads(Path("eval-results/results.json").read_text())["configs"]
    assert Config().weights != configs["hybrid"]["weights"] != configs["fusion.k=60"]["weights"]


def test_the_manuals_plug_ins_each_change_the_ranking(evaluate):
    page = (ROOT / "docs/workbench.md").read_text("utf-8").partition("## Plug in")[2]
    code, command = re.findall(r"(?s)```\w+\n(.*?)```", page)[:2]
    Path("parts.py").write_text(code)
    words = shlex.split(command.replace("\\\n", ""))[1:]
    evaluate(*(ROOT / word if word == "datasets" else word for word in words))
    runs = [file.read_text().splitlines() for file in Path("eval-results/runs").glob("*.trec")]
    assert len({tuple(line.rpartition(" ")[0] for line in run) for run in runs}) == 6
    assert min(means("datasets", "answered").values()) > 0.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run --tuning k.toml", "k.toml: unknown setting k"),
        ("run --tuning absent.toml", "absent.toml is not a file"),
        ("run --model a --model b", "only `compare` takes several"),
        ("run --systems bm26", "unknown system 'bm26'"),
        ("run --baseline nobody", "unknown baseline"),
        ("run --measure P@5", "unknown measure"),
        ("run --split nothing", "no query is in the split"),
        ("run --systems bm25 --server x=false", "the server `false` failed"),
        ("compare --set plugins.chunker=absent:part", "absent"),
        ("compare --results .", "not a folder of results"),
        ("compare --results eval-results", "would be overwritten"),
        ("sweep fusion.k=1,many", "fusion.k must be a number"),
        ("tune --parts foo", "unknown part 'foo'"),
        ("tune --range fusion.k=9:1", "LOW:HIGH"),
        ("tune --storage nonsense", "--storage nonsense"),
    ],
)
def test_bad_options_are_named(evaluate, beir, words, cause):
    Path("k.toml").write_text("k = 60")
    command, *options = words.split()
    words = [*options, beir] if command == "sweep" else [beir, *options]
    assert cause in evaluate(command, *words, status=1)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"query": "lost"}, "line 1: no 'file'"),
        ({"query": "q", "file": "absent", "answers": []}, "no text in outputs/absent"),
        ({"query": " ", "repo": ".", "relevant": []}, "not blank"),
        ({"query": "q", "repo": ".", "relevant": "a.py"}, "must be a list"),
        ({"query": "q", "repo": ".", "relevant": [3]}, "not a list of answers"),
        ({"query": "q", "repo": ".", "relevant": ["absent.py"]}, "names absent.py"),
        ({"query": "q", "repo": ".", "relevant": ["queries.jsonl:9"]}, "names queries.jsonl:9-9"),
        ({"query": "q", "repo": "absent", "relevant": []}, "is not a folder"),
    ],
)
def test_bad_labels_are_named(evaluate, row, cause):
    write_rows(Path("own/queries.jsonl"), row)
    assert cause in evaluate("run", "own", status=1)
