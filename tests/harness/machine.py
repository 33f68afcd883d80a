"""Runs an agent client headless: in a scratch home, with a dummy key and a scripted model."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harness.apis import Json
from harness.model import Script, Transcript, scripted_model

_TIMEOUT_SECONDS = 120


class Launch(NamedTuple):
    arguments: Sequence[str]
    """The prompt follows them."""
    variables: Mapping[str, str]


@dataclass
class Machine:
    """A new user's home folder and one project, both below `root`."""

    root: Path
    clients: Path
    """The folder that `.ci/clients` filled."""
    variables: dict[str, str] = field(default_factory=dict)
    started_in: Path | None = None
    """Where programs start, if not in the project."""

    def __post_init__(self) -> None:
        for folder in (self.home / "tmp", self.project):
            folder.mkdir(parents=True, exist_ok=True)

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def project(self) -> Path:
        return self.root / "project"

    def run(self, *command: str | Path, variables: Mapping[str, str] = {}) -> str:
        path = [self.clients / "bin", Path(sys.executable).parent, "/usr/bin", "/bin"]
        environment = {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        done = subprocess.run(
            command,
            cwd=self.started_in or self.project,
            env=environment | self.variables | dict(variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_TIMEOUT_SECONDS,
        )
        if done.returncode:
            raise RuntimeError(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def client(self, program: str, *arguments: str, variables: Mapping[str, str] = {}) -> str:
        return self.run(self.clients / "bin" / program, *arguments, variables=variables)

    def converse(
        self, program: str, script: Script, prompt: str = "go", options: Sequence[str] = ()
    ) -> Transcript:
        with scripted_model(script) as (url, transcript):
            launch = _LAUNCHES[program](self, url)
            # The model doubles as a proxy that refuses everything, so that nothing goes outward.
            fence = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1,localhost"}
            arguments = (*launch.arguments, prompt, *options)
            self.client(program, *arguments, variables={**fence, **launch.variables})
        return transcript

    def configure(self, file: str | Path, **keys: object) -> Path:
        """Set top-level `keys` in a JSON file below the home folder."""
        path = self.home / file
        path.parent.mkdir(parents=True, exist_ok=True)
        present = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(present | keys, indent=2))
        return path


def _claude(machine: Machine, url: str) -> Launch:
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    # Left to itself, the client defers MCP tools only when it talks to its vendor's API.
    variables["ENABLE_TOOL_SEARCH"] = machine.variables.get("ENABLE_TOOL_SEARCH", "true")
    return Launch(["--permission-mode", "default", "-p"], variables)


def _codex(machine: Machine, url: str) -> Launch:
    provider = f'{{name="mock", base_url="{url}/v1", env_key="MOCK_KEY", wire_api="responses"}}'
    (machine.home / ".codex").mkdir(exist_ok=True)
    return Launch(
        [
            *("exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"),
            *("--sandbox", "danger-full-access", "--model", "gpt-5.5"),
            *("-c", 'model_provider="mock"', "-c", f"model_providers.mock={provider}"),
            *("-c", f'projects={{"{machine.project}"={{trust_level="trusted"}}}}'),
            *("-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"),
        ],
        {"MOCK_KEY": "dummy"},
    )


def _gemini(machine: Machine, url: str) -> Launch:
    machine.configure(
        ".gemini/settings.json",
        security={"auth": {"selectedType": "gemini-api-key"}},
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False},
    )
    variables = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
    variables |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
    return Launch(["--model", "gemini-2.5-pro", "--prompt"], variables)


def _opencode(
    machine: Machine, url: str, name: str = "opencode", plugin_types: str = "@opencode-ai/plugin"
) -> Launch:
    # The client fetches its plugin types from npm at the start, unless they seem to be there.
    wanted = {"dependencies": {plugin_types: "*"}}
    for folder in (machine.home / ".config" / name, *machine.project.glob(f".{name}")):
        machine.configure(folder / "package.json", **wanted)
        machine.configure(folder / "package-lock.json", packages={"": wanted})
        (folder / "node_modules").mkdir(exist_ok=True)
    provider = {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}}}
    variables = {f"{name.upper()}_CONFIG_CONTENT": json.dumps({"provider": provider})}
    for feature in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS"):
        variables[f"{name.upper()}_DISABLE_{feature}"] = "1"
    return Launch(["run"], variables)


def _kilo(machine: Machine, url: str) -> Launch:
    variables = {**_opencode(machine, url, "kilo", "@kilocode/plugin").variables}
    variables["KILO_TELEMETRY_LEVEL"] = "off"
    return Launch(["run", "--auto", "--model", "anthropic/claude-sonnet-4-5"], variables)


def _kimi(machine: Machine, url: str) -> Launch:
    model = {"NAME": "scripted", "API_KEY": "dummy", "BASE_URL": url, "PROVIDER_TYPE": "anthropic"}
    variables = {f"KIMI_MODEL_{name}": value for name, value in model.items()}
    return Launch(["--prompt"], variables | {"KIMI_DISABLE_TELEMETRY": "1"})


def _copilot(machine: Machine, url: str) -> Launch:
    variables = {"COPILOT_PROVIDER_TYPE": "anthropic", "COPILOT_PROVIDER_BASE_URL": url}
    variables |= {"COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_OFFLINE": "true"}
    variables["COPILOT_ALLOW_ALL"] = "true"  # which trusts the project too
    return Launch(["--model", "claude-sonnet-4.5", "--allow-all-tools", "--prompt"], variables)


def _providers(url: str) -> Json:
    """The scripted model, as Pi and its descendants want it described."""
    provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "dummy"}
    return {"mock": provider | {"models": [{"id": "scripted", "name": "scripted"}]}}


def _pi(machine: Machine, url: str) -> Launch:
    machine.configure(".pi/agent/models.json", providers=_providers(url))
    return Launch(["--offline", "--approve", "--model", "mock/scripted", "--print"], {})


def _omp(machine: Machine, url: str) -> Launch:
    machine.configure(".omp/agent/models.yml", providers=_providers(url))  # JSON is YAML too
    return Launch(["--model", "mock/scripted", "--print"], {})


def _openclaw(machine: Machine, url: str) -> Launch:
    machine.configure(
        ".openclaw/openclaw.json",
        models={"providers": _providers(url)},
        agents={"defaults": {"workspace": str(machine.project), "skipBootstrap": True}},
        update={"checkOnStart": False},
    )
    arguments = ["agent", "--local", "--agent", "main", "--model", "mock/scripted", "--message"]
    return Launch(arguments, {})


def _qwen(machine: Machine, url: str) -> Launch:
    machine.configure(
        ".qwen/settings.json",
        privacy={"usageStatisticsEnabled": False},
        general={"enableAutoUpdate": False},
        memory={"enableManagedAutoMemory": False},
    )
    variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
    arguments = ["--auth-type", "anthropic", "--model", "scripted", "--yolo", "--prompt"]
    return Launch(arguments, variables)


_LAUNCHES: dict[str, Callable[[Machine, str], Launch]] = {
    "claude": _claude,
    "codex": _codex,
    "copilot": _copilot,
    "gemini": _gemini,
    "kilo": _kilo,
    "kimi": _kimi,
    "omp": _omp,
    "openclaw": _openclaw,
    "opencode": _opencode,
    "pi": _pi,
    "qwen": _qwen,
}
