from contextlib import ExitStack

import pytest

from tests.server.contests import in_thread


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **terms: stack.enter_context(in_thread(*arguments, **terms))
