"""Passwords given without a telling name, as in `mysql -pX` and `curl -u me:X`."""

from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, matches
from ctxsieve.text.secrets.values import is_name, is_stand_in

_ARGUMENTS = rb"(?:[^\n|;&\\]|\\\n?){0,400}?"  # of the same command, perhaps over several lines
_WORD = rb"""(?:'([^'\n]{1,256})'|\\?"([^"\\\n]{1,256})\\?"|([^\s"'`\\;|)-][^\s"'`\\;|)]{0,256}))"""
_USER_AND_PASSWORD = (
    rb"""(?:'[^\s:']*:([^'\n]+)'|\\?"[^\s:"]*:([^"\\\n]+)|[^\s:]*:([^\s"'`\\;|)]+))"""
)

# What follows each program's name. Every group is a password.
_OPTIONS = {
    b"mysql": rb"\w*(?= )" + _ARGUMENTS + rb" -p" + _WORD,
    b"mariadb": rb"[\w-]*(?= )" + _ARGUMENTS + rb" -p" + _WORD,
    b"curl": _ARGUMENTS + rb" (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])" + _USER_AND_PASSWORD,
    b"sshpass": rb" -p ?" + _WORD,
    b" login ": rb"(?:-[^\n|;&]{0,200}? |\S+ (?:-u \S+ )?)?-p " + _WORD,
    b"mongo": rb"(?:sh|dump|restore|export|import)?(?= -)" + _ARGUMENTS + rb" -p " + _WORD,
    b"redis-cli": _ARGUMENTS + rb" -a " + _WORD,
    b"sqlcmd": _ARGUMENTS + rb" -P ?" + _WORD,
    b" pass:": rb"(?:(?<=-passin pass:)|(?<=-passout pass:)|(?<=-pass pass:))" + _WORD,
}
_WITHOUT_OPTIONS = {
    b"IDENTIFIED ": rb"(?:WITH \w+ )?BY '([^'\n]{1,256})'",
    b"uth": rb"""(?<=[Aa]uth)=?\(["'][^"'\n]{1,256}["'], ?["']([^"'\s]{1,256})["']\)""",
}


def find(text: bytes, lowered: bytes) -> Iterator[Span]:
    forms = _WITHOUT_OPTIONS | (_OPTIONS if b" -" in text else {})
    for program, options in forms.items():
        for found in matches(program, program + options, text):
            password = found[found.lastindex or 0]
            # `docker run --name mysql -p3306:3306` publishes a port.
            is_ports = b":" in password and password.translate(None, b":.").isdigit()
            if not (is_stand_in(password) or is_name(password) or is_ports):
                yield found.span(found.lastindex or 0)
