"""The tables in docs/hosts.md are made from the records. On drift, the failure prints a new one."""

from pathlib import Path

import pytest

from ctxsieve.hosts.records import HOSTS

DOCS = Path(__file__).parents[2] / "docs/hosts.md"


def abilities(host):
    memory = "none" if not host.events else "restored" if host.listens else "searchable"
    return {
        "Host": host.name,
        "Id": f"`{host.id}`",
        "Condenses": ", ".join(host.condenses) or "no",
        "Memory": memory,
        "Evidence": "run" if host.tested else "read",
    }


def files(host):
    return {"Id": f"`{host.id}`", "Files": listed(host)}


def listed(host):
    names = dict.fromkeys(filter(None, [host.server_file, host.hooks_file, host.instructions]))
    own = [name for name in names if name[0] not in "~.{"]
    inside = f"{{{','.join(own)}}}" if len(own) > 1 else "".join(own)
    paths = [f"{host.folder}/{inside}"] * bool(own) + [name for name in names if name not in own]
    return ", ".join(f"`{path}`" for path in paths)


def test_the_hosts_without_a_project_install_are_named():
    names = [f"`{host.id}`" for host in HOSTS.values() if not host.in_project]
    assert f"all but {', '.join(names)}" in DOCS.read_text("utf-8")


@pytest.mark.parametrize("columns", [abilities, files])
def test_the_documented_tables_follow_the_records(columns):
    rows = [columns(host) for host in HOSTS.values()]
    lines = [f"| {' | '.join(cells)} |" for cells in (rows[0], *map(dict.values, rows))]
    table = "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])
    assert f"\n{table}\n\n" in DOCS.read_text("utf-8"), table
