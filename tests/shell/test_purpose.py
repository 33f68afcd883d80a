import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.shell.purpose import asks_to_read


@pytest.mark.parametrize(
    "command",
    [
        "cat a.py",
        "cd src && sed -n '1,400p' a.py",
        "git -C repo diff HEAD~1",
        "git log -n 30",
        "LC_ALL=C /usr/bin/grep -rn 'a|b' . 2>/dev/null",
        "pytest 2>&1 | tail -200",
        "curl -s https://example.com | jq .x",
        'for f in *.py; do echo "$f"; cat "$f"; done',
        "git ls-files -z | xargs -0 head",
        "ssh box 'cat /etc/hosts'",
        "gh pr diff 7 | cat",
        "ffmpeg --help",
    ],
)
def test_reading(command):
    assert asks_to_read(command)


@pytest.mark.parametrize(
    "command",
    [
        "pytest -vv",
        "make 2>&1 | tee build.log",
        'git commit -m "cat | grep"',
        "git diff > p && make",
        "git log --stat",
        "cat > run.py <<'EOF'\nhead = 1\ncat x\nEOF\npython run.py",
        "sed -i s/a/b/ x.c && make",
        "cat input | ./solver",
        "",
    ],
)
def test_not_reading(command):
    assert not asks_to_read(command)


@given(st.text(alphabet="ab <>|&;()'\"\\\n=-/"))
def test_any_text_can_be_judged(command):
    assert asks_to_read(command) in (True, False)
