"""Tells a frame in a library or a runtime from one in the project's own code."""

import re

_DEPENDENCIES = (
    r"[ /(\"'](?:node_modules|site-packages|dist-packages|vendor|_?deps|gems|\.cargo|pkg/mod)/"
)
_RUNTIMES = (
    r"[ (](?:node:|internal/\S+\.js)|<frozen |<internal:|\(<anonymous>\)|/Lib/.*\.py"
    r"|/lib(?:64)?/(?:python\d|ruby/)|/rustc/|/rustlib/"
    r"|/src/(?:runtime|testing|reflect)/\w+\.(?:go|s)\b"
    r"|/usr/(?:lib|libexec|include|share|local/lib|local/go)/|/(?:libsanitizer|sysdeps|csu)/"
)
# Traces of the JVM and .NET tell a library only by its package.
_PACKAGES = (
    r"(?:javax?|jakarta|jdk|sun|scala|kotlinx?|groovy|junit|reactor|System|Microsoft|Xunit|NUnit"
    r"|com\.(?:google\.common|fasterxml|mysql|zaxxer)|io\.netty|org\.(?:junit|opentest4j|assertj"
    r"|hamcrest|testng|mockito|gradle|springframework(?!\.samples)|hibernate|postgresql"
    r"|eclipse\.jetty|apache\.(?:maven|catalina|coyote|tomcat)))\."
)
_FRAME = r"(?:^|\s\s)\s*(?:at|by|from|File|#\d+) "


def is_frame(line: str) -> bool:
    """Whether the line looks like one of a stack trace."""
    return bool(re.search(_FRAME, line))


def in_library(frame: str) -> bool:
    """`frame` is a line of a stack trace, or a path."""
    path = " " + frame.replace("\\\\", "/").replace("\\", "/")  # JSON doubles a backslash.
    if re.search(f"{_DEPENDENCIES}|{_RUNTIMES}", path):
        return True
    method, called, _ = frame.lstrip().removeprefix("at ").partition("(")
    # "java.base/java.util.Objects.requireNonNull" names its module first.
    return bool(called and " " not in method and re.match(_PACKAGES, method.rpartition("/")[2]))
