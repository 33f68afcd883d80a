import pytest


@pytest.fixture
def server(start_server):
    """Running code needs no model."""
    return start_server("--retrieval", "bm25")


@pytest.fixture
def shell(server):
    return lambda code, **more: server.result("ctx_execute", language="shell", code=code, **more)
