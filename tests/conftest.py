import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from evocp.game.rules import load_rules
from evocp.jobs.starters import ensure_starters
from evocp.store.versions import Store

pytest.register_assert_rewrite("tests.support")
from tests.support.commands import ROOT, TOKEN, serving  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("EVOCP_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def data():
    """Other people's files, which are kept beside the checkout and never in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def rules():
    return load_rules()


@pytest.fixture(scope="session")
def starters(tmp_path_factory):
    """A store with the starter models. Tests that change a store take `store` instead."""
    folder = tmp_path_factory.mktemp("starters")
    ensure_starters(Store(folder))
    return folder


@pytest.fixture
def store(starters, tmp_path):
    """A test's own copy of `starters`."""
    return shutil.copytree(starters, tmp_path / "models")


@pytest.fixture(scope="session")
def server(starters, tmp_path_factory):
    """A server for tests that change nothing."""
    with serving(tmp_path_factory.mktemp("server"), store=starters) as running:
        yield running


@pytest.fixture
def admin_server(store, tmp_path):
    """A test's own server and store, with the admin token set."""
    with serving(tmp_path, store=store, admin_token=TOKEN) as running:
        yield running
