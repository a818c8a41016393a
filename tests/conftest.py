import os
import signal

import pytest

import nesy

os.environ.setdefault("OMP_NUM_THREADS", "1")  # test processes run side by side
# A shell starts a background job with Ctrl-C ignored, and child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def kb_of(tmp_path):
    """Makes a knowledge base from Prolog text, saved as a file."""
    made = []

    def load(text, **networks):
        path = tmp_path / f"program{len(made)}.pl"
        path.write_text(text, encoding="utf-8")
        made.append(nesy.load_kb(path, networks=networks))
        return made[-1]

    yield load
    for kb in made:
        kb.close()
