from pathlib import Path
from typing import Iterator

import pytest

from harness import DATA, Cluster


@pytest.fixture
def cluster(tmp_path: Path) -> Iterator[Cluster]:
    made = Cluster(tmp_path)
    yield made
    made.close()


@pytest.fixture(scope="session")
def data() -> Path:
    if not (DATA / "traces").is_dir():
        pytest.skip(f"no recorded data in {DATA}; set ODDOUT_DATA")
    return DATA
