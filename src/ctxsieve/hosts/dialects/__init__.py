"""How hosts spell a tool call and a hook's reply. Each module exports one `DIALECT`."""

import sys

from ctxsieve.hosts.host import Host
from ctxsieve.hosts.wire import Dialect


def dialect_of(host: Host) -> Dialect:
    module = f"ctxsieve.hosts.dialects.{host.dialect}"
    __import__(module)
    dialect: Dialect = sys.modules[module].DIALECT
    return dialect
