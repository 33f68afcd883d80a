"""Finds the commands behind a script's exit status, and matches successes with failures."""

import os
from itertools import pairwise, takewhile
from pathlib import Path

from ctxsieve.base.project import key_of
from ctxsieve.memory.journal import Step
from ctxsieve.shell.invocations import bare, is_assignment
from ctxsieve.shell.purpose import handles_text, installs, is_quiet, pipelines, words_of
from ctxsieve.shell.syntax import Command

_LONGEST_WORD = 200  # A longer one, such as an inline script, is kept as its hash.
_MAX_STEPS = 20
_LAUNCHERS = ("uv run", "poetry run", "bundle exec", "npx", "python -m", "python3 -m")
_DISPLAY_OPTIONS = words_of(
    "-q -qq -v -vv -vvv --quiet --verbose --silent --color --no-color --no-header --tb --nocapture"
)
_TEST_RUNNERS = words_of("test pytest unittest vitest jest mocha rspec ctest phpunit")
# A run of the tests without these runs no fewer of them, and no less strictly.
_NARROWING_OPTIONS = words_of(
    "-- -k -m -t -p -x -s -run -R --lf --last-failed --maxfail --filter --grep --test --package"
    " --testNamePattern"
)


def steps_of(script: str, folder: Path, root: Path, *, failed: bool) -> tuple[Step, ...]:
    """Return the commands that may have failed, or those that must have succeeded."""
    # The status is that of the last `&&` chain, and of each pipeline's last stage.
    stops_early = pipes_count = False
    chain: list[Step] = []
    joint = ""
    for stages in pipelines(script):
        first, ending = bare(stages[0]), stages[-1].ending
        if first[:1] in (["cd"], ["pushd"]):
            folder = _entered(folder, os.path.expanduser(first[-1]))
        if first[:1] == ["set"]:
            for option, value in pairwise([*first[1:], ""]):
                is_on = option[:1] == "-"
                if value == "errexit" or (option[:1] in "+-" and "e" in option):
                    stops_early = is_on
                if value == "pipefail":
                    pipes_count = is_on
        if joint in (";", "\n", "&") and first and not stops_early:
            chain.clear()
        is_piped_group = not first and len(stages) > 1
        if not failed and (is_piped_group or ending == "&" or "||" in (joint, ending)):
            chain.clear()
        else:
            counted = stages if pipes_count else stages[-1:]
            place = Path(os.path.realpath(folder))
            place = place.relative_to(root) if place.is_relative_to(root) else place
            chain += (Step(_identity(each), place.as_posix()) for each in counted if _is_work(each))
        joint = ending
    if failed:  # An install prepares for what follows, and is not run again with it.
        chain = [step for step in chain if not installs([*step.words])] or chain
    return tuple(chain[-_MAX_STEPS:])


def resolves(success: Step, failure: Step) -> bool:
    """Whether `success` ran all that `failure` did: the same again, or more of the same tests."""
    if (success.folder, success.words[0]) != (failure.folder, failure.words[0]):
        return False
    now, then = _without_display(success.words), _without_display(failure.words)
    if now == then:
        return True
    start = next((at + 1 for at, word in enumerate(then) if word in _TEST_RUNNERS), 0)
    if not start or now[:start] != then[:start]:
        return False
    options, targets = _options_and_targets(now[start:])
    old_options, old_targets = _options_and_targets(then[start:])
    dropped = {option.partition("=")[0] for option in old_options - options}
    if not (options <= old_options and dropped <= _NARROWING_OPTIONS):
        return False
    if not old_targets:  # The failure was of all the tests.
        return all(target == "." for target in targets)
    if not targets:  # That runs all the tests, except that Go runs only those of this folder.
        return now[0] != "go"
    return all(any(_contains(new, old) for new in targets) for old in old_targets)


def _entered(folder: Path, target: str) -> Path:
    """After a success, a host whose shell lives on tells the folder that `cd` has led to."""
    is_there = folder.as_posix().endswith(f"/{os.path.normpath(target)}")
    return folder if is_there and not os.path.isdir(folder / target) else folder / target


def _is_work(command: Command) -> bool:
    """Nobody returns to a failed `cd` or `grep`, and a keyword such as `if` hides the status."""
    words = bare(command)
    if not words or not {"{"}.issuperset(command.keywords):
        return False
    return not (is_quiet(words) or is_assignment(words[0]) or handles_text(words))


def _identity(command: Command) -> tuple[str, ...]:
    """Give two spellings of one command the same words. Variables come last, as options."""
    words = bare(command)
    for launcher in map(str.split, _LAUNCHERS):
        if words[: len(launcher)] == launcher:
            words = words[len(launcher) :] or words
    variables = (f"--{word}" for word in takewhile(is_assignment, command.words))
    words = [*words, *command.inputs, *command.documents, *variables]
    return tuple(word if len(word) <= _LONGEST_WORD else key_of(word) for word in words)


def _without_display(words: tuple[str, ...]) -> tuple[str, ...]:
    if words[1:] == ("-v",) and words[0] != "pytest":
        return words  # On its own, `-v` asks most programs for their version.
    return tuple(word for word in words if word.partition("=")[0] not in _DISPLAY_OPTIONS)


def _options_and_targets(words: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """Split options from tests and their folders. To Go, `./...` is all below a folder."""
    options = {word for word in words if word.startswith("-")}
    return options, {os.path.normpath(word.removesuffix("...")) for word in {*words} - options}


def _contains(wider: str, target: str) -> bool:
    return wider in (".", target) or target.startswith((f"{wider}/", f"{wider}::"))
