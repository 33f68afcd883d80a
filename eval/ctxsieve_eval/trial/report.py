"""The trial's table: the two arms side by side, by kind of task."""

from collections.abc import Sequence

from ctxsieve_eval.trial.attempt import ALONE, ARMS, WITH_CTXSIEVE, Attempt


def report(attempts: Sequence[Attempt], runs: int) -> str:
    kinds = dict.fromkeys(attempt.kind for attempt in attempts)
    rows = [_row(kind, [a for a in attempts if a.kind == kind], runs) for kind in kinds]
    return "\n".join(
        [
            "Each cell gives Claude Code alone, then with ctxsieve. Bills and turns are the mean"
            f" of {runs} run(s), and bills are counted in uncached input tokens.",
            "",
            "| Tasks | Bill | Turns | Solved |",
            "|---|--:|--:|--:|",
            *rows,
            _row("All", attempts, runs),
        ]
    )


def _row(name: str, attempts: Sequence[Attempt], runs: int) -> str:
    def total(field: str, arm: str) -> float:
        return float(sum(getattr(attempt, field) for attempt in attempts if attempt.arm == arm))

    def change(field: str) -> str:
        before, after = total(field, ALONE) / runs, total(field, WITH_CTXSIEVE) / runs
        return f"{before:,.1f}; {after:,.1f} ({after / before - 1:+.0%})"

    each_arm = len(attempts) // len(ARMS)
    solved = "; ".join(f"{total('solved', arm):.0f}" for arm in ARMS) + f" of {each_arm}"
    return f"| {name} ({each_arm // runs}) | {change('bill')} | {change('turns')} | {solved} |"
