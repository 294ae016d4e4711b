"""The package and its units under a real systemd, in an emulated machine. Only with ODDOUT_LONG=1."""
import os
import shutil
import uuid

import pytest

from containers import base_image, run
from harness import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("ODDOUT_LONG"), reason="systemd: set ODDOUT_LONG=1")


def test_an_operator_runs_the_units(tmp_path):
    context, tag = tmp_path / "machine", f"oddout-test-machine:{uuid.uuid4().hex[:8]}"
    shutil.copytree(ROOT / "tests/system/machine", context)
    shutil.move(run(ROOT / "deploy/build-deb.sh", tmp_path).strip(), context / "oddout.deb")
    run("docker", "build", "--force-rm", "--tag", tag, "--build-arg", f"BASE={base_image()}", context)
    try:
        console = run("docker", "run", "--rm", "--network", "none", tag, errors="replace")
    finally:
        run("docker", "rmi", tag)
    print(console)
    assert "Every step worked" in console
