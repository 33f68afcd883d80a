"""Getting the models, from a stand-in hub on loopback that serves the real files."""

import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from ctxsieve.store import models

LOG = "served the page\n" * 100 + "no space left on device\n" + "served the page\n" * 100


@pytest.fixture
def hub(settings, environ, tmp_path):
    """Has the encoder only, and answers once `hub.open` is set."""
    encoder = settings.cache_dir / "models" / models.ENGLISH.name.replace("/", "--")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            web.asked.append(self.path)
            web.open.wait()
            name, _, file = self.path.partition(f"/resolve/{models.ENGLISH.revision}/")
            found = name == f"/{models.ENGLISH.name}" and (encoder / file).is_file()
            body = (encoder / file).read_bytes() if found else b""
            body = web.tamper(body)
            self.send_response(200 if found else 403)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", f'"{len(body)}"')
            self.send_header("X-Repo-Commit", models.ENGLISH.revision)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        web.asked, web.open, web.tamper = [], threading.Event(), bytes
        threading.Thread(target=web.serve_forever, daemon=True).start()
        del environ["CTXSIEVE_CACHE_DIR"]
        environ["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        environ["HF_ENDPOINT"] = f"http://127.0.0.1:{web.server_port}"
        yield web
        web.open.set()
        web.shutdown()


def test_a_cold_server_answers_lexically_then_distils_and_adds_vectors(hub, start_server, cli):
    server = start_server(CTXSIEVE_SEARCH_BLOCK_AFTER="9999")
    server.call("ctx_index", content=LOG)
    reply = server.call("ctx_search", queries=["device"])
    assert reply.startswith("Lexical search only")
    assert "no space left" in reply

    hub.open.set()
    deadline = time.monotonic() + 180
    while (
        "are fetched" in server.call("ctx_search", query="device") and time.monotonic() < deadline
    ):
        time.sleep(0.5)
    assert "no space left" in server.call("ctx_search", queries=["the disk is full"])

    hub.asked.clear()
    assert "distilled from" in cli("model", "pull").stdout
    assert "no space left" in cli("search", "the disk is full").stdout
    assert not hub.asked


def test_a_cross_encoder_in_the_tuning_file_that_cannot_be_had_is_named(cli, project_dir):
    (project_dir / "tuning.toml").write_text("[plugins]\nreranker = '.'")
    (project_dir / "config.json").write_text('{"model_type": "bert"}')
    result = cli("model", "pull", "--tuning", "tuning.toml")
    assert "cannot be the reranker: it is not a cross-encoder" in result.stderr


def test_bm25_needs_no_model(hub, cli, project_dir):
    (project_dir / "a.log").write_text(LOG)
    cli("index", "a.log", "--retrieval", "bm25")
    assert "no space left" in cli("--retrieval=bm25", "search", "devise").stdout
    assert not hub.asked


def test_a_model_that_cannot_be_had_is_named(hub, cli, project_dir):
    hub.open.set()
    for model, cause in (
        ("nobody/nothing", "the hub did not give it"),
        (project_dir, "not a Model2Vec"),
    ):
        result = cli("model", "pull", "--no-rescore", "--model", model)
        assert result.returncode == 1
        assert cause in result.stderr


def test_a_download_that_is_not_the_pinned_file_is_refused(hub, cli):
    hub.tamper = lambda body: body + b" "
    hub.open.set()
    result = cli("model", "pull")
    assert result.returncode == 1 and "not the file that ctxsieve was tested with" in result.stderr


@pytest.mark.parametrize("keeps_manifest", [True, False])
def test_a_truncated_model_leaves_lexical_search_and_is_repaired(
    settings, hub, cli, environ, project_dir, keeps_manifest
):
    cache = Path(environ["XDG_CACHE_HOME"], "ctxsieve/models")
    for name in ("Xenova--all-MiniLM-L6-v2", "distilled--all-MiniLM-L6-v2"):
        shutil.copytree(settings.cache_dir / "models" / name, cache / name)
        if not keeps_manifest:
            (cache / name / "manifest.json").unlink()
    graph = cache / "Xenova--all-MiniLM-L6-v2/onnx/model_quantized.onnx"
    graph.write_bytes(graph.read_bytes()[:1000])
    (project_dir / "a.log").write_text(LOG)
    hub.tamper = lambda body: b"the hub is down"
    hub.open.set()
    cli("index", "a.log")
    reply = cli("search", "device").stdout
    assert "Lexical search only" in reply and "no space left" in reply

    hub.tamper = bytes
    assert cli("model", "pull").stdout.startswith("Ready")
    assert "no space left" in cli("search", "the disk is full").stdout
