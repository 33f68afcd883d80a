import pytest


@pytest.fixture
def on_disk(settings):
    """All the bytes of all stores."""
    return lambda: b"".join(path.read_bytes() for path in settings.dir.rglob("*") if path.is_file())
