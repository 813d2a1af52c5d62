import pytest
from support import Server


@pytest.fixture
def serve():
    """Starts `drypool serve` with the given flags, by default ephemeral and on a free port."""
    servers = []

    def start(*flags, **options):
        servers.append(Server(*flags, **options))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            assert server.stop() == 0, "the server crashed"


@pytest.fixture
def server(serve):
    return serve()
