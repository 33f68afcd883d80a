import os
import re
import subprocess
import time

import pytest

from ctxsieve.base.private import append_record
from ctxsieve.base.run import Run
from ctxsieve.memory.journal import MemoryEvent, remember
from ctxsieve.store import ledger
from ctxsieve_eval.servers import EXECUTABLE

MARKUP = "<img src=x onerror=\"document.title='ran'\"></pre><script>document.title='ran'</script>"
BUILD = "seq -f 'built unit %g' 600; exit 1"


def tokens(text):
    verb, number = re.search(r"(saved|cost) ([\d,]+) tokens", text).groups()
    return int(number.replace(",", "")) * (1 if verb == "saved" else -1)


def test_rows_add_up_to_the_headline_and_the_costliest_come_first(start_server, browse):
    server = start_server(CTXSIEVE_LEAVE_ALONE="seq 8000")
    server.request("tools/list")
    for code in ("seq 8000", "seq 8000", "echo short", f"cd . && sh -c {BUILD!r}"):
        reply = server.call("ctx_execute", language="shell", code=code)
    server.call("ctx_read", source=reply.split('"')[1][-7:], start=1, end=3)
    server.call("ctx_batch_execute", commands=[BUILD, "echo two"], queries=["unit 450"])
    [headline], rows, runs = browse("return ['.headline', 'tbody tr', '.run summary'].map(texts)")
    assert "estimate" in headline and sum(map(tokens, rows)) == tokens(headline) < -20_000
    assert rows[0].split()[:2] == ["seq", "2"]
    assert all("seq 8000" in run and tokens(run) < -10_000 for run in runs[:2])
    assert tokens(server.call("ctx_stats")) == tokens(headline)


def test_among_300_runs_the_losses_are_counted_and_the_order_can_be_changed(workspace, browse):
    now = time.time()
    for number in range(300):
        label = f"bash#{number:06x}"
        workspace.deposit(label, b"output\n", run=Run(f"make -j{number}", "."))
        moment = now - 2 * 86_400 if number < 100 else now
        returned = 9000 + number if number % 5 == 2 else number
        entry = ledger.Entry(moment, "s", "host bash", 7, returned, 8000, label[4:])
        append_record(workspace.project.ledger, entry._asdict())
    ever, losses, savings, newest, today, target = browse("""
      const first = () => texts('.run code')[0], found = [texts('.losses, tbody td:first-child'), first()];
      for (const order of ['#savings', '#newest']) { one(order).click(); found.push(first()); }
      one('#today').click();
      return [...found, [texts('.losses')[0], seen('.run').length], one(one('nav a[href*=search]').hash).innerText];
    """)  # noqa: E501
    assert ever[0] == "make" and ever[1].startswith("60 of 300 ")
    assert (losses, savings, newest) == ("make -j297", "make -j0", "make -j299")
    assert today[0].startswith("40 of 200 ") and today[1] == 200 and target == "Searches"


def test_the_command_to_copy_prints_all_of_an_output(server, browse, environ, tmp_path):
    batch = [{"label": "빌드 🎉 $HOME's `x`", "command": "seq 30000; exit 1"}]
    server.call("ctx_batch_execute", commands=batch)
    [command] = browse("openAll(); return texts('.run .copy')")
    environ["PATH"] = f"{os.path.dirname(EXECUTABLE)}:{environ['PATH']}"
    pasted = subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environ, capture_output=True)
    assert pasted.stdout.split() == [b"%d" % number for number in range(1, 30_001)]


@pytest.mark.parametrize(("width", "stacked"), [(1300, False), (400, True)])
def test_it_fits_the_window_and_stored_text_stays_text(server, workspace, browse, width, stacked):
    server.call("ctx_execute", language="shell", code=f"cat <<'END'\nerror: {MARKUP}\nEND\n{BUILD}")
    server.call("ctx_index", content="words", source=MARKUP)
    server.call("ctx_search", queries=[MARKUP])
    remember(workspace.project, "s1", MemoryEvent("decision", MARKUP))
    script = """openAll();
      const [reply, original] = seen('.run pre').map(pane => pane.getBoundingClientRect());
      const root = page.documentElement, active = page.querySelectorAll('script, img, link, [src]');
      return [original.top > reply.bottom, root.scrollWidth > root.clientWidth, active.length,
              page.body.innerText];"""
    *layout, text = browse(script, width)
    assert layout == [stacked, False, 0]
    assert text.count(MARKUP) >= 5  # It is in a label, a digest, an output, a query and memory.


def test_an_output_folds_to_the_lines_that_its_digest_quotes(server, browse):
    server.call("ctx_execute", language="shell", code=f"echo 'error: no quartz'; {BUILD}")
    whole, folded = browse("""openAll(); const whole = texts('.original')[0];
      one('#quoted').click(); return [whole, texts('.original')[0]];""")
    assert len(whole.splitlines()) == 601
    assert "no quartz" in folded and len(folded.splitlines()) < 50
