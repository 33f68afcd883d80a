"""One host on this machine, and the edits that put ctxsieve into it or take it out."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.guidance import guidance
from ctxsieve.hosts.host import Host
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install import entries, layouts
from ctxsieve.install.config_file import ConfigFile
from ctxsieve.install.entries import INCUMBENT, NAME
from ctxsieve.install.launcher import PLATFORM_VARIABLE, Launcher, command_line, launcher


@dataclass
class Installation:
    """The user's settings for a host, or one project's. Edits stay in memory until `save`."""

    host_id: str
    settings: Settings
    project: Project
    for_project: bool = False
    _files: dict[Path, ConfigFile] = field(default_factory=dict, init=False)

    @property
    def host(self) -> Host:
        return HOSTS[self.host_id].for_project() if self.for_project else HOSTS[self.host_id]

    @property
    def of_user(self) -> "Installation":
        return replace(self, for_project=False) if self.for_project else self

    @property
    def is_possible(self) -> bool:
        """In the home folder, a project's files would be the user's."""
        is_home = self.project.root == self.settings.home.resolve()
        return not self.for_project or bool(HOSTS[self.host_id].in_project and not is_home)

    @property
    def in_other_scope(self) -> "Installation | None":
        """Find the user's installation for a project's, or the other way round, if there is one."""
        other = replace(self, for_project=not self.for_project)
        with suppress(UserError, OSError):  # A fault in its files is no reason to stop here.
            return other if other.is_possible and other.is_installed else None
        return None

    @property
    def is_host_present(self) -> bool:
        with suppress(UserError, OSError):
            if self.of_user.is_installed:
                return True
        host, others = self.of_user.host, [h for h in HOSTS.values() if h.id != self.host_id]
        sign = host_folder(host, self.settings)
        theirs = [host_folder(other, self.settings) for other in others]
        theirs += [locate(h.server_file, h, self.settings, self.project) for h in others]
        if any(sign in path.parents and path.exists() for path in theirs):
            sign /= host.server_file  # The folder may be there only for a host inside it.
        path = self.settings.environ.get("PATH", "")
        return sign.exists() or bool(shutil.which(host.program, path=path))

    @property
    def is_installed(self) -> bool:
        if self._has_own_files:
            return True
        files = [file for file in self._server_files() if NAME in file.text]
        if files and (self.for_project or self.host.twin):  # Several hosts may read this file.
            return self._variables.get(PLATFORM_VARIABLE) == self.host_id
        return any(entries.servers(NAME, file.data) for file in files)

    @property
    def has_plugin(self) -> bool:
        files = self.of_user.readable_files() if self.host.is_claude else ()
        return any(entries.plugins(NAME, file.data) for file in files if NAME in file.text)

    @property
    def per_project(self) -> list[str]:
        """Name the files that even a user's installation needs in each project."""
        host = self.of_user.host
        return [name for name in (host.hooks_file, host.instructions) if name.startswith("./")]

    @property
    def lacks_project_files(self) -> bool:
        return not all(map(self._is_wanted, self.per_project))

    @property
    def launcher(self) -> Launcher:
        return launcher(self.host, self.settings, self._variables)

    @property
    def changed(self) -> list[ConfigFile]:
        return [file for file in self._files.values() if file.text != file.original]

    def command(self, verb: str) -> str:
        """Spell what the user types to `verb` here."""
        return f"`{NAME} {verb} {self.host_id}{' --project' if self.for_project else ''}`"

    def file(self, name: str) -> ConfigFile:
        path = locate(name, self.host, self.settings, self.project)
        if path not in self._files:
            self._files[path] = ConfigFile(path)
        return self._files[path]

    def readable_files(self) -> list[ConfigFile]:
        """List the host's files of settings that can be parsed. Earlier ones overrule."""
        files = []
        for name in (*self.host.elsewhere, *self._settings_names()):
            with suppress(UserError, OSError):
                if self.file(name).data:
                    files.append(self.file(name))
        return [*dict.fromkeys(files)]

    def incumbent_files(self) -> list[ConfigFile]:
        finders = (entries.servers, entries.plugins, entries.commands)
        files = (file for file in self.readable_files() if INCUMBENT in file.text)
        return [file for file in files if any(find(INCUMBENT, file.data) for find in finders)]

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
        """A user's installation writes into the project only if asked to, or if it has before."""
        host, start = self.host, self.launcher
        for file in self._server_files():
            layouts.put_server(file, host, start)
        if (twin := self._installed_twin) and not twin.host.can_cancel:
            # The entry that they share must name the host whose calls need a time limit.
            layouts.put_server(self.file(host.server_file), host, twin.launcher)
        for grant in host.grants:
            self.file(host.server_file).put(grant.split("."), True)
        for name in layouts.shim_names(host):
            self.file(name).text = layouts.shim_text(name, host, start)
        if layouts.has_hook_entries(host) and (in_project or self._is_wanted(host.hooks_file)):
            layouts.put_hooks(self.file(host.hooks_file), host, start)
        if host.instructions and (in_project or self._is_wanted(host.instructions)):
            self.file(host.instructions).put_block(host.id, guidance(condensing=False))

    def uninstall(self) -> None:
        host, twin = self.host, self._installed_twin
        if self.for_project and not self.is_installed:
            return
        kept = [*map(self.file, self.per_project)] if self.in_other_scope else []
        for file in map(self.file, self._settings_names()):
            if twin and file is self.file(host.server_file):
                layouts.put_server(file, host, twin.launcher)
            elif file not in kept and NAME in file.text:
                layouts.unregister(file)
        for name in layouts.shim_names(host):
            self.file(name).text = ""
        if host.instructions and (file := self.file(host.instructions)) not in kept:
            file.remove_block(host.id)

    def save(self) -> None:
        """Nothing is written unless every file can be."""
        for file in self.changed:
            file.check()
        for file in self.changed:
            file.save(self.settings.home, self.project.root)

    @property
    def _variables(self) -> dict[str, str]:
        """Read the variables that the server's entry has now."""
        keys = (*layouts.server_keys(self.host), self.host.variables_key)
        return self.file(self.host.server_file).get(keys) or {}

    @property
    def _has_own_files(self) -> bool:
        """Whether we have hooks or instructions here, apart from those that both scopes use."""
        host = self.host
        if host.instructions and not host.instructions.startswith("./"):
            return self.file(host.instructions).has_block(host.id)
        if not host.hooks_file or host.hooks_file.startswith("./"):
            return False
        file, is_shim = self.file(host.hooks_file), layouts.shim_names(host)
        return NAME in file.text and bool(is_shim or entries.commands(NAME, file.data))

    @property
    def _installed_twin(self) -> "Installation | None":
        twin = replace(self, host_id=self.host.twin)
        return twin if twin.host_id and twin._has_own_files else None

    def _is_wanted(self, name: str) -> bool:
        return self.for_project or name not in self.per_project or NAME in self.file(name).text

    def _server_files(self) -> list[ConfigFile]:
        host = self.host
        former = [self.file(host.former_server_file)] if host.former_server_file else []
        return [self.file(host.server_file), *(file for file in former if file.text)]

    def _settings_names(self) -> Iterable[str]:
        host = self.host
        hooks = host.hooks_file if layouts.has_hook_entries(host) else ""
        return filter(None, (host.server_file, host.former_server_file, hooks))


def installations(
    settings: Settings, project: Project, host: str | None = None
) -> list[Installation]:
    """List both scopes of the named host, or of all. Save each before looking at the next."""
    if host and host not in HOSTS:
        raise UserError(f"unknown host {host!r}; known: {', '.join(HOSTS)}")
    ids = [host] if host else HOSTS
    found = (Installation(id, settings, project, scope) for scope in (False, True) for id in ids)
    return [each for each in found if each.is_possible]
