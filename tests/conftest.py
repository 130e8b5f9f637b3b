import contextlib

import pytest

from harness import Hermes, Model


@pytest.fixture
def model():
    with contextlib.closing(Model()) as model:
        yield model


@pytest.fixture
def bare_hermes(tmp_path_factory, model):
    """A Hermes profile without Clew."""
    # A short name, because the gateway puts a socket under it.
    with contextlib.closing(Hermes(tmp_path_factory.mktemp("h"), model)) as hermes:
        yield hermes


@pytest.fixture
def hermes(bare_hermes):
    """A Hermes profile after `clew setup --yes`."""
    return bare_hermes.install()
