from contextlib import ExitStack

import pytest

from newsdedup import Deduplicator
from tests.kafka.fixtures import kafka  # noqa: F401
from tests.service.site import Site


@pytest.fixture(scope="session")
def compiled():
    """Workers then find the kernels in Numba's cache."""
    Deduplicator().add("x")


@pytest.fixture
def new_site(kafka, compiled, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("site")
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(Site(kafka, folder, **options))
    for log in folder.glob("*.log"):
        print(f"--- {log.name}\n{log.read_text()[-3000:]}")


@pytest.fixture
def site(new_site):
    """With one raw partition."""
    return new_site()
