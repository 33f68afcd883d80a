"""What a host would show its model of a command's output if we did nothing."""

from typing import NamedTuple

from ctxsieve.text.budget import size


class Window(NamedTuple):
    whole: int
    """Output of up to so many bytes is shown as it is."""
    cut: int
    """The bytes that are shown of anything longer."""

    def shows(self, total: int) -> int:
        return total if total <= self.whole else self.cut


# Measured with the real clients. Any other host is taken to be like Claude Code.
CLAUDE_SUCCESS, _CLAUDE_FAILURE = Window(30_000, 2_200), Window(10_000, 10_000)
_SHELL_WINDOWS = {
    **dict.fromkeys(("codex", "gemini-cli"), Window(40_000, 40_000)),
    **dict.fromkeys(("opencode", "kilo", "pi", "omp"), Window(51_200, 51_200)),
    "kimi": Window(50_000, 5_800),
    "openclaw": Window(64_000, 64_000),
}
CODEX_MCP = Window(48_000, 48_000)
CLAUDE_MCP_WHOLE_CHARS = 50_000

_PREVIEW_CHARS = 2000
_PREVIEW_FRAME = 110  # the words around a preview, less the path in them


def shown_by_host(total: int, *, failed: bool = False, platform: str = "") -> int:
    """How much of `total` bytes of output the host's own shell tool puts before the model."""
    default = _CLAUDE_FAILURE if failed else CLAUDE_SUCCESS
    return _SHELL_WINDOWS.get(platform, default).shows(total)


def claude_preview(output: str, path: str) -> int:
    """The size of what Claude Code shows of an `output` that it has saved at `path`."""
    head = output[:_PREVIEW_CHARS]
    last_break = head.rfind("\n")
    shown = head[:last_break] if last_break > _PREVIEW_CHARS // 2 else head
    return size(shown) + size(path) + _PREVIEW_FRAME
