"""Our own JavaScript shims, which send the fields of a `Call` and take those of a `Reply`."""

from pathlib import Path

from ctxsieve.hosts.wire import Call, Dialect, Json


def read_call(payload: Json) -> Call:
    call = Call(**payload["call"])
    return call._replace(saved=Path(call.saved) if call.saved else None)


DIALECT = Dialect(read_call, write=lambda event, payload, reply: reply._asdict())
