"""The table in docs/hosts.md is made from the records. On drift, the failure prints the new one."""

from pathlib import Path

from ctxsieve.hosts.records import HOSTS

DOCS = Path(__file__).parents[2] / "docs/hosts.md"


def files(host):
    names = dict.fromkeys(filter(None, [host.server_file, host.hooks_file, host.instructions]))
    own = [f"`{name}`" for name in names if name[0] not in "~.{"]
    others = [f"`{name}`" for name in names if name[0] in "~.{"]
    return "; ".join([f"in `{host.folder}`: {', '.join(own)}"] * bool(own) + others)


def table():
    rows = ["| Host | Id | Condenses | Memory | Checked against | Files |", "|---" * 6 + "|"]
    for host in HOSTS.values():
        memory = "none" if not host.events else "restored" if host.listens else "searchable"
        checked = "the real client" if host.tested else "documentation"
        cells = [host.name, f"`{host.id}`", ", ".join(host.condenses) or "no", memory, checked]
        rows.append(f"| {' | '.join([*cells, files(host)])} |")
    return "\n".join(rows)


def test_the_documented_table_follows_the_records():
    assert f"\n{table()}\n\n" in DOCS.read_text("utf-8"), table()
