"""What a host would show its model if we did nothing."""


def shown_by_host(size: int, *, failed: bool = False) -> int:
    """How much of `size` bytes of output Claude Code's own Bash tool puts before the model."""
    if failed:
        return min(size, 10_000)
    return size if size <= 30_000 else 2_200
