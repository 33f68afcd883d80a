"""The sandbox of one run."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder, write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox import bubblewrap, seatbelt, srt
from ctxsieve.execution.sandbox.boundary import Access, boundary_for
from ctxsieve.execution.sandbox.placeholders import Placeholders
from ctxsieve.execution.sandbox.profile import Needs, Profile

# Compilers and package managers cannot write to their caches in the home folder. XDG_CACHE_HOME
# stays, as browsers and models that are installed there must still be found.
_TEMPORARY = {
    **dict.fromkeys(("TMPDIR", "TMP", "TEMP"), ""),
    "TMPPREFIX": "zsh",
    "GOCACHE": "go-build",
    "npm_config_cache": "npm",
    "BUN_RUNTIME_TRANSPILER_CACHE_PATH": "bun",
    "UV_CACHE_DIR": "uv",
    "CCACHE_DIR": "ccache",
    "MPLCONFIGDIR": "matplotlib",
    "DOTNET_CLI_HOME": "dotnet",
}
# With a new home, .NET takes every session for its first, and would write to the user's.
_NO_FIRST_RUN = {
    "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK": "true",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
}


class Sandbox:
    def __init__(
        self, profile: Profile, settings: Settings, project: Project, folder: Path, needs: Needs
    ) -> None:
        """All runs of a server share the temporary folder beside `folder`."""
        self.profile = profile
        temporary = folder.with_name("tmp")
        self._folder = folder
        self._placeholders: Placeholders | None = None
        self._variables = {name: str(temporary / below) for name, below in _TEMPORARY.items()}
        self._variables |= dict.fromkeys(needs.variables, str(temporary))
        self._variables |= _NO_FIRST_RUN
        java = settings.environ.get("JAVA_TOOL_OPTIONS", "")  # Java pays no heed to TMPDIR
        self._variables["JAVA_TOOL_OPTIONS"] = f'{java} "-Djava.io.tmpdir={temporary}"'.lstrip()
        packages = os.path.join(settings.home, ".nuget/packages")
        if "NUGET_PACKAGES" not in settings.environ and os.path.isdir(packages):
            self._variables["NUGET_PACKAGES"] = packages  # they would move with that home
        make_folder(temporary)
        shared = list(filter(_make_shared, needs.shared_folders))
        self.boundary = boundary_for(profile, settings, project, [folder, temporary], shared)
        self.safe_path = os.pathsep.join(
            each
            for each in settings.environ.get("PATH", os.defpath).split(os.pathsep)
            if os.path.isabs(each) and self.boundary.access(each) is not Access.WRITE
        )
        """The folders of PATH in which confined code cannot have left a program."""
        self._srt = self._find(srt.PROGRAM) if profile.network.allowed else None
        self._program = self._find("bwrap" if sys.platform == "linux" else seatbelt.PROGRAM)
        if not self._program:
            raise profile.unavailable("bwrap is not on PATH. Install the package bubblewrap")

    @property
    def enforcer(self) -> str:
        return os.path.basename(self._srt or self._program or "")

    @property
    def reaches_domains(self) -> bool:
        return self._srt is not None

    def check_read(self, file: Path) -> None:
        if self.boundary.access(os.path.realpath(file)) is Access.NONE:
            raise UserError(f"{file} is hidden by the sandbox that {self.profile.origin} asks for")

    def placeholders(self) -> Placeholders:
        """To be made, and held for as long as anything runs inside."""
        if sys.platform != "linux":
            return Placeholders([], [])
        paths = self.boundary.having(Access.READ, inside=Access.WRITE)
        writable = self.boundary.having(Access.WRITE)
        roots = (each for each in writable if any(p.startswith(f"{each}/") for p in paths))
        self._placeholders = Placeholders(roots, paths)
        return self._placeholders

    @property
    def placeholder_paths(self) -> list[str]:
        return self._placeholders.paths if self._placeholders else []

    @contextmanager
    def around(self, launch: Launch) -> Iterator[Launch]:
        """The launch that runs `launch` inside. It must be started within the block."""
        network = self.profile.network
        environ = {
            **{k: v for k, v in launch.environ.items() if k not in self.profile.secrets},
            **self._variables,
        }
        descriptors = []
        if self._srt:
            file = self._folder.with_suffix(".json")
            write_atomically(file, srt.settings_file(self.boundary, network))
            restored = (f"{name}={environ.get(name, '')}" for name in ("PATH", "TMPDIR"))
            words = [self._srt, "--settings", str(file), "--", "/usr/bin/env", *restored]
            words += srt.sealing(self.boundary, self._find("setpriv"))
            # It runs outside, so it takes no program from the project. Sockets need short paths.
            environ |= {"PATH": self.safe_path, "TMPDIR": "/tmp"}
        elif sys.platform == "darwin":
            words = [seatbelt.PROGRAM, *seatbelt.options(self.boundary, network), "--"]
        else:
            words = [
                str(self._program),
                *bubblewrap.options(self.boundary, network, launch.cwd, self.placeholder_paths),
            ]
            if not network.unix_sockets:
                descriptors.append(_descriptor_of(bubblewrap.socket_filter()))
                words += ["--seccomp", str(descriptors[0])]
            words.append("--")
        try:
            command = [*words, *launch.command]
            yield launch._replace(command=command, environ=environ, descriptors=descriptors)
        finally:
            for descriptor in descriptors:
                os.close(descriptor)

    def _find(self, program: str) -> str | None:
        found = shutil.which(program, path=self.safe_path)
        return (
            None
            if found and self.boundary.access(os.path.realpath(found)) is Access.WRITE
            else found
        )


def _make_shared(folder: str) -> bool:
    """Whether the folder is there now. Anyone can put a link in its place, so none is followed."""
    with suppress(OSError):
        os.mkdir(folder)
        os.chmod(folder, 0o1777)
    return os.path.isdir(folder) and not os.path.islink(folder)


def _descriptor_of(content: bytes) -> int:
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    return reading
