import pytest

from ctxsieve.digest.libraries import in_library


@pytest.mark.parametrize(
    "frame",
    [
        "/app/.venv/lib/python3.12/site-packages/click/core.py",
        r"C:\Python312\Lib\unittest\case.py",
        "    at run (node:internal/main:12:3)",
        "    at parse (node_modules/qs/index.js:4:1)",
        "\t/opt/go/src/testing/testing.go:1446 +0x10b",
        "\tat java.base/java.util.Objects.requireNonNull(Objects.java:208)",
        "   at System.Linq.Enumerable.First(IEnumerable source)",
    ],
)
def test_a_frame_of_a_dependency_or_a_runtime_is_in_a_library(frame):
    assert in_library(frame)


@pytest.mark.parametrize(
    "frame",
    [
        "/home/dev/my-packages/shop/cart.py",
        "/home/dev/multivendor/cart.rb",
        "/home/dev/shop/lib/python_bridge.py",
        "/home/dev/shop/src/runtime/loop.ts",
        "\tat com.googlecode.shop.Cart.add(Cart.java:4)",
    ],
)
def test_a_folder_with_a_similar_name_is_the_projects_own(frame):
    assert not in_library(frame)
