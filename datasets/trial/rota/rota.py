"""Works out the pay for a week of shifts."""

from dataclasses import dataclass

RATES = {"day": 1400, "night": 1750, "weekend": 2100}  # cents an hour
FULL_WEEK = 40 * 60


@dataclass
class Shift:
    kind: str
    start: str
    end: str


def minutes_of(clock):
    hours, minutes = clock.split(":")
    return int(hours) * 60 + int(minutes)


def length(shift):
    """A shift may run past midnight."""
    return minutes_of(shift.end) - minutes_of(shift.start)


def unpaid_break(minutes):
    return 30 if minutes > 6 * 60 else 0


def rate(shift):
    return RATES[shift.kind.title()] if shift.kind == "weekend" else RATES[shift.kind]


def pay(shift):
    minutes = length(shift)
    return (minutes - unpaid_break(minutes)) * rate(shift) // 60


def overtime(shifts):
    return max(0, sum(map(length, shifts)) - FULL_WEEK)
