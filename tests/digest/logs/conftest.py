import pytest

from ctxsieve.digest import Output


@pytest.fixture
def digest_of():
    def digest(text, *, failed=False, **options):
        return Output(text.encode(), failed=failed).digest(**options).text

    return digest
