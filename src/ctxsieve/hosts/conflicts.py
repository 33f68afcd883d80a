"""Finds a hook of the user's that may also replace a tool's result.

Of two replacements the host keeps one. Ours could undo a redaction, and we would store what it was
meant to hide. So a hook counts as a conflict unless what it runs is known or can be read.
"""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.commands import command_in, started
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.settings import member, read_settings, settings_files, strings, values
from ctxsieve.hosts.wire import Json
from ctxsieve.shell.invocations import bare
from ctxsieve.shell.purpose import words_of
from ctxsieve.shell.syntax import TooComplex, split

# None of these programs knows of hooks, so each prints only what its command line tells it to.
_PLAIN_PROGRAMS = words_of(
    ": . [ [[ afplay awk basename cat cd cut date dirname echo exit export false git grep head jq"
    " logger mkdir notify-send osascript paplay printf read say sed set sleep sort source tail tee"
    " terminal-notifier test touch tr true wc"
    " biome black clang-format eslint flake8 gofmt goimports isort jest lint-staged markdownlint"
    " mypy oxlint prettier pyright pytest rubocop ruff rustfmt shellcheck shfmt stylelint tsc"
    " vitest"
)
_SCRIPT_SUFFIXES = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
_MOST_SCRIPTS = 50  # Reading more would hold up the agent, so such a hook counts as unknown.


def conflict(host: Host, settings: Settings, project: Project, tool: str) -> str:
    """Return a warning that names such a hook for `tool`, or nothing if there is none."""
    pattern = host.dialect.replacing
    if not (pattern and host.condenses):
        return ""
    variables = {**settings.environ, "CLAUDE_PROJECT_DIR": str(project.workdir)}
    for file, plugin in _hook_files(host, settings, project):
        variables["CLAUDE_PLUGIN_ROOT"] = str(plugin)
        for entry in _hooks_after(tool, read_settings(file)):
            line = command_in(entry)
            if not line or _may_print(pattern, line, project.workdir, variables):
                return (
                    f"results are not condensed, since your hook `{line or entry.get('type')}` in"
                    f" {file} may replace them too. If it never does, end its command with"
                    " `> /dev/null`"
                )
    return ""


def _hook_files(host: Host, settings: Settings, project: Project) -> Iterator[tuple[Path, Path]]:
    """Yield each file of hooks, with the folder of its plugin or else the project's."""
    if not host.is_claude:
        for pattern in (host.hooks_file, *host.elsewhere, *host.hook_patterns):
            folder, star, rest = pattern.partition("*")
            path = locate(folder, host, settings, project)
            yield from (
                (each, project.root) for each in (path.glob(f"*{rest}") if star else [path])
            )
        return
    files = settings_files(settings, project)
    yield from ((source.file, project.root) for source in files)
    installed = read_settings(host_folder(host, settings) / "plugins/installed_plugins.json")
    for name, copies in installed.get("plugins", {}).items():
        if (switches := values(files, "enabledPlugins", name)) and switches[0].value:
            for plugin in (Path(copy["installPath"]) for copy in copies):
                manifest = plugin / ".claude-plugin/plugin.json"  # It holds hooks, or names files.
                named = strings(read_settings(manifest).get("hooks"))
                yield manifest, plugin
                yield from ((plugin / file, plugin) for file in ("hooks/hooks.json", *named))


def _hooks_after(tool: str, settings: Json) -> Iterator[Json]:
    """Yield the hooks that the host waits for after a call of `tool`."""
    events = member(settings, "hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        for group in groups if event.lower() in ("posttooluse", "aftertool") else ():
            if _matches(group.get("matcher") or "*", tool):
                yield from (each for each in group.get("hooks", [group]) if not each.get("async"))


def _matches(matcher: str, tool: str) -> bool:
    names = matcher.strip("^()$").replace(",", " ").replace("|", " ").split()
    try:
        return matcher == "*" or tool in names or bool(re.search(matcher, tool))
    except re.error:  # The pattern is written for JavaScript, where it may well match.
        return True


def _may_print(pattern: str, line: str, folder: Path, variables: Mapping[str, str]) -> bool:
    """Whether the command `line`, run in `folder`, could print something that has `pattern`."""
    try:
        commands = split(line)
    except TooComplex:
        return True
    for command in commands:
        program = started(bare(command))
        is_silenced = not command.words or {"1", "&"} & {*command.outputs.values()}
        if is_silenced or program[:2] == ["ctxsieve", "hook"]:
            continue
        paths = (folder / _expanded(word, variables) for word in command.words)
        scripts = [path for path in paths if _is_script(path)]
        is_unknown = program and program[0] not in _PLAIN_PROGRAMS and not scripts
        said = " ".join([*command.words, *command.documents])
        if is_unknown or re.search(pattern, said) or _any_source_has(pattern, scripts):
            return True
    return False


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    return os.path.expanduser(re.sub(r"\$\{?(\w+)\}?", lambda m: variables.get(m[1], m[0]), word))


def _is_script(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    with path.open("rb") as file:
        return path.suffix in _SCRIPT_SUFFIXES or file.read(2) == b"#!"


def _any_source_has(pattern: str, scripts: list[Path]) -> bool:
    """Look through `scripts`, and through the scripts beside them that they bring in."""
    for script in scripts:
        source = script.read_text("utf-8", "replace")
        if len(scripts) > _MOST_SCRIPTS or re.search(pattern, source):
            return True
        scripts += [path for path in _neighbours_named(script, source) if path not in scripts]
    return False


def _neighbours_named(script: Path, source: str) -> Iterator[Path]:
    imports = re.findall(r"(?m)^.*(?:\b(?:import|require|source|from)\b|^\s*\. ).*", source)
    imported = {*re.findall(r"[\w-]+", " ".join(imports))}
    for path in script.parent.iterdir():
        if path.is_dir() and path.name in imported:
            yield from (inner for inner in path.glob("*") if inner.suffix in _SCRIPT_SUFFIXES)
        elif path.suffix in _SCRIPT_SUFFIXES and (path.stem in imported or path.name in source):
            yield path
