"""What a host would show its model of a command's output if we did nothing."""

CLAUDE_WHOLE_BYTES = 30_000

# A host shows output whole up to the first size. Of anything longer, it shows the second size.
# These were measured with the real clients. Any other host is taken to be like Claude Code.
_CLAUDE_SUCCESS, _CLAUDE_FAILURE = (CLAUDE_WHOLE_BYTES, 2_200), (10_000, 10_000)
_SHELL_WINDOWS = {
    **dict.fromkeys(("codex", "gemini-cli"), (40_000, 40_000)),
    **dict.fromkeys(("opencode", "kilo", "pi", "omp"), (51_200, 51_200)),
    "kimi": (50_000, 5_800),
    "openclaw": (64_000, 64_000),
}


def shown_by_host(total: int, *, failed: bool = False, platform: str = "") -> int:
    """Count how much of `total` bytes of output the host's own shell tool shows the model."""
    whole, cut = _SHELL_WINDOWS.get(platform, _CLAUDE_FAILURE if failed else _CLAUDE_SUCCESS)
    return total if total <= whole else cut
