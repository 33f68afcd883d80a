"""One host on this machine, and the edits that put ctxsieve into it or take it out."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.guidance import guidance
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.records import Host
from ctxsieve.install import entries, layouts
from ctxsieve.install.draft import Draft, File
from ctxsieve.install.launcher import Launcher, command_line, launcher
from ctxsieve.install.layouts import NAME

INCUMBENT = "context-mode"


class Site:
    """Nothing reaches the disk before `draft.save()`."""

    def __init__(self, host: Host, settings: Settings, project: Project) -> None:
        self.host, self.settings, self.project = host, settings, project
        self.draft = Draft(settings.home, project.root)

    def file(self, name: str) -> File:
        return self.draft.file(locate(name, self.host, self.settings, self.project))

    @property
    def is_present(self) -> bool:
        folder = host_folder(self.host, self.settings)
        if self.host.id == "gemini-cli":  # Antigravity uses its folder too
            theirs = [*folder.glob("antigravity*")]
            folder = folder / "settings.json" if theirs else folder
        path = self.settings.environ.get("PATH", "")
        return folder.exists() or bool(
            self.host.program and shutil.which(self.host.program, path=path)
        )

    @property
    def is_installed(self) -> bool:
        if any(NAME in self.file(name).text for name in self._shim_names()):
            return True
        return any(
            entries.servers(NAME, file.data) or entries.commands(NAME, file.data)
            for file in self._settings_files()
            if NAME in file.text
        )

    @property
    def has_plugin(self) -> bool:
        return any(entries.plugins(NAME, file.data) for file in self._files_naming(NAME))

    @property
    def has_project_hooks(self) -> bool:
        return self.host.hooks_file.startswith("./")

    @property
    def launcher(self) -> Launcher:
        keys = (*layouts.server_keys(self.host), layouts.variables_key(self.host))
        return launcher(self.host, self.settings, self.file(self.host.server_file).get(keys) or {})

    def incumbent_files(self) -> list[File]:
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
        """A host's project hooks are written only `in_project`, or where they already are."""
        host, start = self.host, self.launcher
        self._register_server(start)
        if layouts.has_shim(host):
            for name, text in layouts.shim_files(host, start).items():
                self.file(name).text = text
        elif host.hooks_file:
            file = self.file(host.hooks_file)
            if in_project or not self.has_project_hooks or file.text:
                self._register_hooks(file, start)
        if host.layout == "openclaw.js":
            self.file(host.server_file).put(("plugins", "entries", NAME, "enabled"), True)
        if host.instructions:
            self._instruct(guidance(host))

    def uninstall(self) -> None:
        for file in self._settings_files():
            for find in (entries.servers, entries.commands):
                for keys in find(NAME, file.data) if NAME in file.text else ():
                    # A server that the user has given one project is theirs to remove.
                    if keys[0] != "projects":
                        file.delete(keys)
        for name in self._shim_names():
            self.file(name).text = ""
        if self.host.instructions:
            self._instruct("")

    def _register_server(self, start: Launcher) -> None:
        file, keys = self.file(self.host.server_file), layouts.server_keys(self.host)
        entry = layouts.server_entry(self.host, start)
        if (present := file.get(keys)) is None:
            file.put(keys, entry)
            return
        # What the user has added to our entry stays, their own arguments included.
        variables = layouts.variables_key(self.host)
        for name, value in entry.pop(variables).items():
            file.put((*keys, variables, name), value)
        moved = present.get("command") != entry["command"]
        for name, value in entry.items():
            if name not in present or (moved and name in ("command", "args")):
                file.put((*keys, name), value)

    def _register_hooks(self, file: File, start: Launcher) -> None:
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

    def _instruct(self, advice: str) -> None:
        file = self.file(self.host.instructions)
        opening, closing = f"<!-- {NAME} for {self.host.id} -->\n", f"<!-- /{NAME} -->\n"
        block = f"{opening}{advice}\n{closing}" if advice else ""
        if not (block and block in file.text):
            rest = re.sub(rf"(?s)\n?{re.escape(opening)}.*?{re.escape(closing)}", "", file.text)
            file.text = rest + "\n" * bool(rest and block) + block

    def _shim_names(self) -> list[str]:
        if not layouts.has_shim(self.host):
            return []
        return [*layouts.shim_files(self.host, Launcher([], {}))]

    def _settings_files(self) -> list[File]:
        names = [self.host.server_file, "" if layouts.has_shim(self.host) else self.host.hooks_file]
        return [*dict.fromkeys(map(self.file, filter(None, names)))]

    def _files_naming(self, program: str) -> Iterator[File]:
        """Of the files that the host reads, those that mention `program` and can be parsed."""
        files = self._settings_files()
        for name in self.host.elsewhere:
            with suppress(UserError, OSError):
                files.append(self.file(name))
        for file in dict.fromkeys(files):
            with suppress(UserError):
                if program in file.text and file.data:
                    yield file
