import os

import pytest

from tests.buckets import servers


@pytest.fixture(scope="session")
def proxy():
    from tests.buckets.proxy import proxy_of

    try:
        with servers.minio() as port, proxy_of(port) as proxy:
            yield proxy
    except servers.NotInstalledError as error:
        pytest.skip(str(error))


@pytest.fixture
def bucket(proxy, tmp_path_factory, monkeypatch):
    from tests.buckets.bucket import Bucket, environment

    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in environment(proxy.url, tmp_path_factory.mktemp("home")).items():
        monkeypatch.setenv(name, value)
    return Bucket(proxy.port)
