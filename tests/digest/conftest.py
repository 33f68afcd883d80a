import pytest

from ctxsieve.digest import Output


@pytest.fixture
def digest_of():
    def digest(text, *, failed=False, **options):
        return Output(text.encode(), failed=failed).digest(**options).text

    return digest


@pytest.fixture
def among():
    """Routine lines with `planted` ones in their middle."""

    def build(planted, lines=600, routine="worker {n} handled request {n} in {ms} ms"):
        half = [routine.format(n=n, ms=10 + n * 7 % 80) for n in range(lines // 2)]
        return "\n".join([*half, *planted, *half, ""]).encode()

    return build
