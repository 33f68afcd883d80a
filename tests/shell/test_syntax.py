import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.base.errors import UserError
from ctxsieve.shell.invocations import assigned, invocations
from ctxsieve.shell.patterns import is_listed
from ctxsieve.shell.syntax import split

RUN_TOUCH = [
    *(f"true {separator} touch f" for separator in ("&&", "||", ";", "|", "|&", "&", "\n")),
    *("(touch f)", "{ touch f; }", "! touch f", "((touch f) )", "((touch f); true)"),
    *("echo $(touch f)", "echo `touch f`", 'echo "a $(touch f)"', 'echo "`touch f`"'),
    *("cat <(touch f)", "echo > >(touch f)", "echo ${x:-$(touch f)}", "echo $((1 + $(touch f)))"),
    *("x=$(touch f)", "A=1 B='a b' touch f", ">log touch f", "2>&1 touch f", "touch>log f"),
    *("'touch' f", 't"ou"ch f', r"\touch f", "tou\\\nch f", r"$'\x74ouch' f", "/usr/bin/touch f"),
    *("if touch f; then :; fi", "for n in 1; do touch f; done", "while :; do touch f; done"),
    *("case x in x) touch f;; esac", "echo $(case x in y) :;; x) touch f;; esac)"),
    *("g() { touch f; }", "function g { touch f; }", "time { touch f; }"),
    *("timeout -s KILL 5 touch f", "nice -n 5 nohup touch f", "sudo -u me env A=1 touch f"),
    *("command touch f", "exec touch f", "xargs -I {} touch f", r"find . -exec touch f \;"),
    *("bash -c 'touch f'", "sh -ec \"eval 'touch f'\"", "trap 'touch f' EXIT"),
    *("bash <<'E'\ntouch f\nE", "sh <<< 'touch f'", "cat <<E\n$(touch f)\nE"),
    *("cat <<E\nit's\nE\ntouch f", "cat <<-E\n\tE\ntouch f", "# it's\ntouch f", "a#b; touch f"),
    *("echo $((1 << 2))\ntouch f", "((x << 2))\ntouch f", "touch f\necho 'unclosed"),
    *("echo $(( (1 + (2 * (3))) << 2 ))\ntouch f", "echo $[1 << 2]\ntouch f"),
    *("a=(x # it's\n y); touch f", "a=($(touch f))", "true\r\ntouch f\r\n", "echo ${#x}; touch f"),
]
# Found by comparing with bash on random scripts.
RUN_TOUCH += ["time ! touch f", "time touch {", "$SUDO touch f", "$(true) touch f"]
MENTION_TOUCH = [
    *("echo touch f", "echo 'a; touch f'", 'git commit -m "a && touch f"', r"echo a\; touch f"),
    *("echo '$(touch f)'", "# touch f", "cat <<E\ntouch f\nE", "cat <<'E'\n$(touch f)\nE"),
    *(
        "which touch",
        "command -v touch",
        "for touch in f; do :; done",
        "$(which ls) -l touch",
        "echo > touch f",
    ),
    *("case x in touch) :;; esac", "programs=(touch f)", "echo $((touch + 1))"),
]


def programs(script):
    return {command.words[0] for command in invocations(script) if command.words}


@pytest.mark.parametrize("script", RUN_TOUCH)
def test_finds_what_would_run(script):
    assert "touch" in programs(script)


@pytest.mark.parametrize("script", MENTION_TOUCH)
def test_text_is_not_a_command(script):
    assert "touch" not in programs(script)


@pytest.mark.parametrize(
    ("script", "value"),
    [
        ("SWITCH=off make", "off"),
        ("cd a && B=1 SWITCH='0' make | tee log", "0"),
        ("env SWITCH=off make", "off"),
        ("export SWITCH=off; make", "off"),
        ("make SWITCH=off", None),
        ("echo 'SWITCH=off make'; MY_SWITCH=off make", None),
    ],
)
def test_an_assignment_counts_only_in_front_of_a_command(script, value):
    assert assigned(script, "SWITCH") == value


def test_a_listed_command_is_found_by_its_first_words():
    listed = ["terraform plan", "npm run *:watch"]
    assert all(is_listed(s, listed) for s in ("cd a && nice terraform plan -x", "npm run a:watch"))
    assert not any(is_listed(s, listed) for s in ("terraform planet", "echo terraform plan"))


@given(st.lists(st.lists(st.text(), max_size=4), min_size=1, max_size=4))
def test_quoted_words_come_back(argument_lists):
    commands = [["run", *arguments] for arguments in argument_lists]
    assert [each.words for each in split(" && ".join(map(shlex.join, commands)))] == commands


@given(st.text("ab '\"`\\$(){}[]<>|&;#\n-=E", max_size=40))
def test_any_text_is_split_without_error(script):
    assert all(any(command[:5]) for command in split(script))


@pytest.mark.parametrize("opening", ["$(", "(", "${", '"$(', "<(", "eval ", "nice ", "$(("])
def test_deep_nesting_is_refused(opening):
    with pytest.raises(UserError, match="deny rules cannot be checked"):
        programs(opening * 20_000 + "x")
