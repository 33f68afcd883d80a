"""The sandbox of one run."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder, write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox import bubblewrap, seatbelt, srt
from ctxsieve.execution.sandbox.boundary import Access, boundary_for
from ctxsieve.execution.sandbox.compatibility import temporary_variables, with_shims
from ctxsieve.execution.sandbox.placeholders import Placeholders
from ctxsieve.execution.sandbox.profile import Needs, Profile


class Sandbox:
    def __init__(
        self,
        profile: Profile,
        settings: Settings,
        project: Project,
        folder: Path,
        needs: Needs = Needs(),
    ) -> None:
        """`folder` is the run's own. All runs of a server share a temporary one. This blocks."""
        if sys.platform not in ("linux", "darwin"):
            raise profile.unavailable("there is none for this system. Work in WSL 2")
        self.profile, self.network, self._folder = profile, profile.network, folder
        self.workdir = project.workdir
        self.placeholders = Placeholders([], [])
        make_folder(temporary := folder.with_name("tmp"))
        private, shared = [folder, temporary], list(needs.shared_folders)
        self._variables: dict[str, str] = {}
        if sys.platform == "darwin":
            # This TMPDIR is short enough for the sockets that tools such as multiprocessing open.
            shared += (user_folders := seatbelt.user_folders())
            temporary = Path(user_folders[0])
            sockets = (*self.network.socket_paths, str(temporary))
            self.network = self.network._replace(socket_paths=sockets)
            self._variables |= seatbelt.VARIABLES
        self._variables |= temporary_variables(temporary, settings.environ, settings.home)
        self._variables |= dict.fromkeys(needs.variables, str(temporary))
        shared = list(filter(_make_shared, shared))
        self.boundary = boundary_for(profile, settings, project, private, shared)
        self.safe_path = os.pathsep.join(
            each
            for each in settings.environ.get("PATH", os.defpath).split(os.pathsep)
            if os.path.isabs(each) and self.boundary.access(each) is not Access.WRITE
        )
        """Confined code cannot have left a program in these folders of PATH."""
        self.srt = self._find(srt.PROGRAM) if self.network.allowed else None
        """This program lets listed domains through, if it is needed and installed."""
        if not (program := self._find("bwrap" if sys.platform == "linux" else seatbelt.PROGRAM)):
            raise profile.unavailable("bwrap is not on PATH. Install the package bubblewrap")
        self.program = self.srt or program

    def check_read(self, file: Path) -> None:
        if self.boundary.access(os.path.realpath(file)) is Access.NONE:
            raise UserError(f"{file} is hidden by the sandbox that {self.profile.origin} asks for")

    @contextmanager
    def around(self, launch: Launch) -> Iterator[Launch]:
        """Yields the launch that runs `launch` inside. The block must outlast all its processes."""
        with ExitStack() as stack:
            if sys.platform == "linux":
                paths = self.boundary.having(Access.READ, inside=Access.WRITE)
                self.placeholders = Placeholders(self.boundary.having(Access.WRITE), paths)
                stack.callback(self.placeholders.close)
                self.placeholders.make()
            launch = with_shims(launch, self.boundary, self.placeholders.paths, self._folder)
            environ = {k: v for k, v in launch.environ.items() if k not in self.profile.secrets}
            environ |= self._variables
            if self.srt:
                file = self._folder.with_suffix(".json")
                write_atomically(file, srt.settings_file(self.boundary, self.network))
                # It runs outside, so it takes no code from inside. Its sockets need short paths.
                outside = {"PATH": self.safe_path, "TMPDIR": "/tmp", "NODE_OPTIONS": ""}
                restored = (f"{name}={environ.get(name, '')}" for name in outside)
                words = ["--settings", str(file), "--", "/usr/bin/env", *restored]
                words += srt.sealing(self.boundary, self._find("setpriv"))
                environ |= outside
            elif sys.platform == "darwin":
                words = [*seatbelt.options(self.boundary, self.network), "--"]
            else:
                words = bubblewrap.options(self.boundary, self.network, launch.cwd)
                if not self.network.unix_sockets:
                    stack.callback(os.close, pipe := bubblewrap.socket_filter())
                    launch = launch._replace(descriptors=[pipe])
                    words += ["--seccomp", str(pipe)]
                words.append("--")
            yield launch._replace(command=[self.program, *words, *launch.command], environ=environ)

    def _find(self, program: str) -> str | None:
        found = shutil.which(program, path=self.safe_path)
        is_writable = found and self.boundary.access(os.path.realpath(found)) is Access.WRITE
        return None if is_writable else found


def _make_shared(folder: str) -> bool:
    """Whether the folder is there now. Anyone can put a link in its place, so none is followed."""
    with suppress(OSError):
        os.mkdir(folder)
        os.chmod(folder, stat.S_IMODE(os.stat(os.path.dirname(folder)).st_mode))
    return os.path.isdir(folder) and not os.path.islink(folder)
