import json
import os
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup

# The page allows no script, so a frame around it does the clicking and measuring.
FRAME = """<meta charset=utf-8><script>function look(page) {{
  const one = selector => page.querySelector(selector);
  const seen = selector => [...page.querySelectorAll(selector)]
    .filter(each => each.checkVisibility())
    .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
  const texts = selector => seen(selector).map(each => each.innerText.trim());
  const openAll = () => page.querySelectorAll('details').forEach(each => each.open = true);
  {script}
}}</script><iframe src="page.html" width={width} height=900
  onload="document.body.textContent = JSON.stringify(look(this.contentDocument))"></iframe>"""


@pytest.fixture
def page(cli, tmp_path):
    def write():
        done = cli("insight", "--out", tmp_path / "page.html")
        assert done.returncode == 0, done.stderr
        return BeautifulSoup((tmp_path / "page.html").read_text("utf-8"), "html.parser")

    return write


@pytest.fixture
def browse(page, environ, tmp_path):
    """Opens the page in Chromium, and returns what a piece of JavaScript returns."""
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")

    def look(script, width=1300):
        page()
        (frame := tmp_path / "frame.html").write_text(FRAME.format(script=script, width=width))
        flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
        flags += ["--disable-component-update", "--disable-sync", "--allow-file-access-from-files"]
        flags += [f"--user-data-dir={tmp_path}/browser"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # The test's own TMPDIR is too long a path for the browser's socket.
        variables = {name: value for name, value in environ.items() if name != "TMPDIR"}
        command = ["chromium", *flags, "--dump-dom", frame.as_uri()]
        shown = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
        return json.loads(BeautifulSoup(shown.stdout, "html.parser").body.text)

    return look
