"""How hosts spell a tool call and a hook's reply. A hook loads only its own host's module."""

from importlib import import_module

from ctxsieve.hosts.host import Host
from ctxsieve.hosts.wire import Dialect


def dialect_of(host: Host) -> Dialect:
    module, _, name = host.dialect.partition(".")
    dialect: Dialect = getattr(import_module(f"{__name__}.{module}"), name or "DIALECT")
    return dialect
