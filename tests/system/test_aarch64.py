"""ARM and x86 nodes in one cluster. It cross-compiles and needs qemu-user, so only with ODDOUT_LONG=1."""
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from containers import run
from harness import BUILD, ROOT

pytestmark = [pytest.mark.xdist_group("aarch64"),
              pytest.mark.skipif(not os.environ.get("ODDOUT_LONG"), reason="aarch64: set ODDOUT_LONG=1")]

SENSORS = ["m38", "m39", "m40", "m41", "m43"]
ON_ARM = SENSORS[::2]
EPOCHS = 3000


@pytest.fixture(scope="module")
def arm():
    run(ROOT / "deploy/cross-build.sh", ROOT / "build-aarch64")
    return ROOT / "build-aarch64"


def mixed_programs(folder, arm):
    """A replay starts the daemons that lie beside it."""
    for program in ("oddout", "oddout-coordinator"):
        shutil.copy(BUILD / program, folder)
    emulated = shlex.join(["qemu-aarch64", "-L", f"{arm}/sysroot", f"{arm}/oddout-node"])
    (folder / "oddout-node").write_text(f"""#!/bin/sh
        for word; do
            case $word in {"|".join(ON_ARM)}) echo "$word" >>on-arm; exec {emulated} "$@";; esac
        done
        exec {shlex.quote(str(BUILD / "oddout-node"))} "$@"
        """)
    (folder / "oddout-node").chmod(0o755)


@pytest.mark.parametrize("settings", [
    "--measure l1 --window 3 --threshold 5 --min-support 2",
    "--measure l2 --window 3 --threshold 1 --pairs",
    "--measure l3 --window 3 --threshold 1 --pairs",
    "--measure linf --window 1 --threshold 0.5 --min-support 2",
    "--measure cosine --window 8 --threshold 0.999999 --pairs",
    "--measure jaccard --window 3 --threshold 0.999 --pairs",
    "--measure correlation --window 8 --threshold 0.5 --min-support 2",
])
def test_a_mixed_cluster_is_exact(data, arm, tmp_path, settings):
    lines = (data / "traces/intel-temperature.csv").read_text().splitlines(keepends=True)
    (tmp_path / "trace.csv").write_text("".join(lines[:EPOCHS + 1]))
    mixed_programs(tmp_path, arm)
    flags = ["--sensors", ",".join(SENSORS), *settings.split()]
    run(tmp_path / "oddout", "replay", "trace.csv", *flags, "--live", "--loss", 0.1,
        "--verdicts", "verdicts.csv", cwd=tmp_path)
    assert sorted((tmp_path / "on-arm").read_text().split()) == ON_ARM
    assert "dis" in (tmp_path / "verdicts.csv").read_text()
    subprocess.run([sys.executable, data.parent / "tools/check-verdicts", "trace.csv", "verdicts.csv",
                    *flags], cwd=tmp_path, check=True)
