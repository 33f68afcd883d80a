"""One host on this machine, and the edits that put ctxsieve into it or take it out."""

import shutil
from collections.abc import Iterator
from contextlib import suppress

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.guidance import guidance
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install import entries, instructions, layouts
from ctxsieve.install.draft import Draft, DraftFile
from ctxsieve.install.entries import INCUMBENT
from ctxsieve.install.launcher import PLATFORM_VARIABLE, Launcher, command_line, launcher
from ctxsieve.install.layouts import NAME


class Site:
    """The user's settings for a host, or one project's. Only `draft.save()` writes."""

    def __init__(
        self, host: Host, settings: Settings, project: Project, *, for_project: bool = False
    ) -> None:
        self.host = host.for_project() if for_project else host
        self.settings, self.project, self.for_project = settings, project, for_project
        self.draft = Draft(settings.home, project.root)

    def file(self, name: str) -> DraftFile:
        return self.draft.file(locate(name, self.host, self.settings, self.project))

    def command(self, verb: str) -> str:
        """What the user types to `verb` here."""
        option = " --project" if self.for_project else ""
        return f"`{NAME} {verb} {self.host.id}{option}`"

    @property
    def users(self) -> "Site":
        """The user's site for this host."""
        return Site(HOSTS[self.host.id], self.settings, self.project) if self.for_project else self

    @property
    def other_install(self) -> "Site | None":
        """The user's site for a project's, or the other way round, if we are installed there."""
        host = HOSTS[self.host.id]
        if has_project_scope(host, self.settings, self.project):
            other = Site(host, self.settings, self.project, for_project=not self.for_project)
            with suppress(UserError, OSError):  # a fault in its files is no reason to stop here
                return other if other.is_installed else None
        return None

    @property
    def is_present(self) -> bool:
        with suppress(UserError, OSError):
            if self.users.is_installed:
                return True
        host = self.users.host
        sign = host_folder(host, self.settings)
        files = (locate(h.server_file, h, self.settings, self.project) for h in HOSTS.values())
        folders = (
            *(host_folder(h, self.settings) for h in HOSTS.values()),
            *(f.parent for f in files),
        )
        if any(folder.parent == sign and folder.exists() for folder in folders):
            sign /= host.server_file  # the folder may be there only for a host inside it
        path = self.settings.environ.get("PATH", "")
        return sign.exists() or bool(host.program and shutil.which(host.program, path=path))

    @property
    def is_installed(self) -> bool:
        if self._has_own_files:
            return True
        files = [file for file in self._server_files() if NAME in file.text]
        if files and (self.for_project or self.host.twin):  # where several hosts read one file
            return self._variables.get(PLATFORM_VARIABLE) == self.host.id
        return any(entries.servers(NAME, file.data) for file in files)

    @property
    def has_plugin(self) -> bool:
        files = self.users._files_naming(NAME) if self.host.has_plugins else ()
        return any(entries.plugins(NAME, file.data) for file in files)

    @property
    def per_project(self) -> list[str]:
        """The files that even a user's install needs in each project."""
        user = self.users.host
        return [name for name in (user.hooks_file, user.instructions) if name.startswith("./")]

    @property
    def lacks_project_files(self) -> bool:
        return not all(map(self._is_wanted, self.per_project))

    @property
    def launcher(self) -> Launcher:
        return launcher(self.host, self.settings, self._variables)

    def incumbent_files(self) -> list[DraftFile]:
        finders = (entries.servers, entries.plugins, entries.commands)
        return [
            file
            for file in self._files_naming(INCUMBENT)
            if any(find(INCUMBENT, file.data) for find in finders)
        ]

    def remove_incumbent(self) -> None:
        status_line = command_line([*self.launcher.program, "statusline"])
        for file in self.incumbent_files():
            for keys in entries.plugins(INCUMBENT, file.data):
                file.put(keys, False)
            for keys in entries.servers(INCUMBENT, file.data):
                file.delete(keys)
            for keys in entries.commands(INCUMBENT, file.data):
                if keys == ("statusLine",):
                    file.put((*keys, "command"), status_line)
                else:
                    file.delete(keys)

    def install(self, *, in_project: bool = False) -> None:
        """A user's install writes into the project only if asked to, or where it has before."""
        host, start = self.host, self.launcher
        for file in self._server_files():
            self._register_server(file, start)
        if (twin := self._installed_twin) and not twin.host.can_cancel:
            # The entry that they share must name the host whose calls need a time limit.
            self._register_server(self.file(host.server_file), twin.launcher)
        for grant in host.grants:
            self.file(host.server_file).put(grant.split("."), True)
        if layouts.has_shim(host):
            for name, text in layouts.shim_files(host, start).items():
                self.file(name).text = text
        elif host.hooks_file and (in_project or self._is_wanted(host.hooks_file)):
            self._register_hooks(self.file(host.hooks_file), start)
        if host.instructions and (in_project or self._is_wanted(host.instructions)):
            advice = guidance(condensing=False)
            instructions.put_block(self.file(host.instructions), host.id, advice)

    def uninstall(self) -> None:
        host, twin = self.host, self._installed_twin
        if self.for_project and not self.is_installed:
            return
        kept = [*map(self.file, self.per_project)] if self.other_install else []
        for file in self._settings_files():
            if twin and file is self.file(host.server_file):
                self._register_server(file, twin.launcher)
            elif file not in kept:
                _unregister(file)
        for name in self._shim_names():
            self.file(name).text = ""
        if host.instructions and (file := self.file(host.instructions)) not in kept:
            instructions.remove_block(file, host.id)

    @property
    def _variables(self) -> dict[str, str]:
        """What the server's entry gives it now."""
        keys = (*layouts.server_keys(self.host), self.host.variables_key)
        return self.file(self.host.server_file).get(keys) or {}

    @property
    def _has_own_files(self) -> bool:
        """Whether we have hooks or instructions here, apart from those that both scopes use."""
        host = self.host
        if host.instructions and not host.instructions.startswith("./"):
            return instructions.has_block(self.file(host.instructions), host.id)
        if not host.hooks_file or host.hooks_file.startswith("./"):
            return False
        file = self.file(host.hooks_file)
        return NAME in file.text and bool(self._shim_names() or entries.commands(NAME, file.data))

    @property
    def _installed_twin(self) -> "Site | None":
        if not self.host.twin:
            return None
        twin = Site(
            HOSTS[self.host.twin], self.settings, self.project, for_project=self.for_project
        )
        return twin if twin._has_own_files else None

    def _is_wanted(self, name: str) -> bool:
        return self.for_project or name not in self.per_project or NAME in self.file(name).text

    def _register_server(self, file: DraftFile, start: Launcher) -> None:
        keys = layouts.server_keys(self.host)
        if (present := file.get(keys)) is None:
            file.put(keys, layouts.server_entry(self.host, start))
            return
        # What the user has added to our entry stays, their own arguments included.
        start = start._replace(program=[*start.program, *entries.own_arguments(present)])
        entry = layouts.server_entry(self.host, start)
        variables = (*keys, self.host.variables_key)
        for name, value in entry.pop(self.host.variables_key).items():
            file.put((*variables, name), value)
        for name, value in entry.items():
            if name not in present or name in ("command", "args"):
                file.put((*keys, name), value)

    def _register_hooks(self, file: DraftFile, start: Launcher) -> None:
        wanted = layouts.hook_entries(self.host, start)
        found = [keys for keys in entries.commands(NAME, file.data) if keys != ("statusLine",)]
        if len(found) == len(wanted) and all(e in (file.get(keys) or ()) for keys, e in wanted):
            return
        for keys in found:
            file.delete(keys)
        if self.host.layout in layouts.VERSIONS and "version" not in file.data:
            file.put(["version"], layouts.VERSIONS[self.host.layout])
        for keys, entry in wanted:
            file.append(keys, entry)

    def _shim_names(self) -> list[str]:
        names = [self.host.hooks_file, self.host.manifest] if layouts.has_shim(self.host) else []
        return [*filter(None, names)]

    def _server_files(self) -> list[DraftFile]:
        former = [self.file(name) for name in [self.host.former_server_file] if name]
        return [self.file(self.host.server_file), *(file for file in former if file.text)]

    def _settings_files(self) -> list[DraftFile]:
        hooks = [] if layouts.has_shim(self.host) else [self.host.hooks_file]
        return [*dict.fromkeys([*self._server_files(), *map(self.file, filter(None, hooks))])]

    def _files_naming(self, program: str) -> Iterator[DraftFile]:
        """Of the files that the host reads, those that mention `program` and can be parsed."""
        files = self._settings_files()
        for name in self.host.elsewhere:
            with suppress(UserError, OSError):
                files.append(self.file(name))
        for file in dict.fromkeys(files):
            with suppress(UserError):
                if program in file.text and file.data:
                    yield file


def _unregister(file: DraftFile) -> None:
    for find in (entries.servers, entries.commands) if NAME in file.text else ():
        for keys in find(NAME, file.data):
            # A server that the user has given one project in Claude Code is theirs to remove.
            if keys[0] != "projects":
                file.delete(keys)


def has_project_scope(host: Host, settings: Settings, project: Project) -> bool:
    """In the home folder, a project's files would be the user's."""
    return bool(host.in_project) and project.root != settings.home.resolve()
