import os
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

from ctxsieve.memory.journal import remember

MARKUP = "<img src=x onerror=\"document.title='ran'\"></pre><script>document.title='ran'</script>"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_shows_everything_and_stored_text_stays_text(server, workspace, environ, tmp_path):
    code = f"seq -f 'built unit %g' 900; cat <<'END'\nerror: {MARKUP}\nEND\nexit 1"
    server.call("ctx_execute", language="shell", code=code)
    server.call("ctx_index", content="words", source=MARKUP)
    server.call("ctx_search", queries=[MARKUP])
    remember(workspace.project, "s1", "decision", MARKUP)
    address = server.call("ctx_insight").split()[-1]

    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/browser"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    del environ["TMPDIR"]  # too long a path for the browser's socket
    shown = subprocess.run(
        ["chromium", *flags, "--dump-dom", address], env=environ, capture_output=True, timeout=90
    )
    page = BeautifulSoup(shown.stdout, "html.parser")
    assert page.title.text == "ctxsieve: project"
    assert not page.select("script, img, link, [src], [href]")
    assert f"error: {MARKUP}" in [mark.text for mark in page.select("mark")]
    assert page.text.count(MARKUP) >= 5  # label, digest, original, query, memory
    assert page.select(".plot .stored")
    assert "ctx_execute" in page.text
