import os

import pytest

from tests.llm.mock import Provider


@pytest.fixture
def serve(monkeypatch):
    """Starts mock providers. No client may look for the machine's own settings or keys."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    started = []

    def serve(*script):
        started.append(Provider(*script))
        return started[-1]

    yield serve
    for provider in started:
        provider.shutdown()
        provider.server_close()
