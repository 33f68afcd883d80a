import pytest

from ctxsieve_retrieval import Index


@pytest.fixture
def lexical(tmp_path):
    index = Index(tmp_path / "lexical.db")
    yield index
    index.close()


@pytest.fixture
def hybrid(tmp_path, real_models):
    index = Index(tmp_path / "hybrid.db", models=real_models)
    yield index
    index.close()


@pytest.fixture(params=["lexical", "hybrid"])
def index(request):
    return request.getfixturevalue(request.param)
