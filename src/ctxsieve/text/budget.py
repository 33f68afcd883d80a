"""Measures and cuts text in bytes of UTF-8, which is what budgets count."""


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def clip(string: str, most_bytes: int) -> str:
    return string.encode("utf-8", "replace")[:most_bytes].decode("utf-8", "ignore")
