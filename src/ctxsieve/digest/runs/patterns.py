"""Lets a long pattern be written as a list, with an example beside each part."""

import re


def any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))
