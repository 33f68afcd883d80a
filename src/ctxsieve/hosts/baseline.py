"""What a host would show its model of a command's output if we did nothing."""

from typing import NamedTuple


class Window(NamedTuple):
    whole: int
    """Output of up to so many bytes is shown as it is."""
    cut: int
    """Of anything longer, so many bytes are shown."""


# These were measured with the real clients. Any other host is taken to be like Claude Code.
CLAUDE_SUCCESS, _CLAUDE_FAILURE = Window(30_000, 2_200), Window(10_000, 10_000)
_SHELL_WINDOWS = {
    **dict.fromkeys(("codex", "gemini-cli"), Window(40_000, 40_000)),
    **dict.fromkeys(("opencode", "kilo", "pi", "omp"), Window(51_200, 51_200)),
    "kimi": Window(50_000, 5_800),
    "openclaw": Window(64_000, 64_000),
}


def shown_by_host(total: int, *, failed: bool = False, platform: str = "") -> int:
    """Count how much of `total` bytes of output the host's own shell tool shows the model."""
    whole, cut = _SHELL_WINDOWS.get(platform, _CLAUDE_FAILURE if failed else CLAUDE_SUCCESS)
    return total if total <= whole else cut
