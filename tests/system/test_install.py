"""The demo's job: from the checkout, from `meson install` in a clone, and from the Debian package."""
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from containers import base_image, run
from harness import BUILD, ROOT, wait_for

PROGRAMS = ["oddout", "oddout-node", "oddout-coordinator"]


def assert_demo_log(log):
    for story in ["global violation: shelf2 and shelf3", "outlier: shelf3 .*disagrees",
                  "incident .*shelf3 .*disagrees", "incident .*shelf5 .*stale",
                  "incident .*shelf6 .*invalid"]:
        assert re.search(story, log), log
    assert not re.search(r"shelf[124] \(coldroom\) disagrees", log), log


def demo_processes(cluster):
    """Each names the demo's fleet file, which is below the test's folder."""
    return subprocess.run(["pgrep", "--full", f"{cluster.folder}/tmp"], capture_output=True).stdout.split()


def start_demo(cluster):
    return cluster.spawn("demo", [ROOT / "deploy/demo.sh"], start_new_session=True,
                         env={**os.environ, "ODDOUT_BUILD": str(BUILD), "TMPDIR": str(cluster.folder)})


def test_the_demo_tells_three_faults_apart_and_leaves_nothing(cluster):
    demo = start_demo(cluster)
    wait_for(lambda: "Six probes" in demo.text(), "the start", 600)
    started = time.monotonic()
    assert demo.wait() == 0 and time.monotonic() - started < 30
    assert_demo_log(demo.text())
    assert not demo_processes(cluster) and not list(cluster.folder.glob("tmp.*"))


def test_an_interrupted_demo_leaves_nothing(cluster):
    demo = start_demo(cluster)
    wait_for(lambda: "agrees" in demo.text(), "a verdict", 600)
    assert len(demo_processes(cluster)) >= 7
    os.killpg(demo.pid, signal.SIGINT)
    demo.wait()
    wait_for(lambda: not demo_processes(cluster), "the daemons to end")
    assert not list(cluster.folder.glob("tmp.*"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """What `meson install` puts in place from a clone, which is gone afterwards."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("installed")
    run("git", "clone", "--quiet", ROOT, folder / "clone")
    run("meson", "setup", "build", f"--prefix={folder}/prefix", "--buildtype=plain", cwd=folder / "clone")
    run("nice", "ninja", "-C", "build", *PROGRAMS, cwd=folder / "clone")
    run("meson", "install", "-C", "build", "--no-rebuild", cwd=folder / "clone")
    shutil.rmtree(folder / "clone")
    return folder / "prefix"


@pytest.mark.xdist_group("clone")
class TestInstalledFromAClone:
    def test_it_runs_the_demo(self, prefix):
        assert_demo_log(run(prefix / "share/oddout/demo/run.sh", env={"PATH": f"{prefix}/bin:/usr/bin:/bin"}))

    def test_the_examples_load(self, prefix):
        examples = list(prefix.glob("share/oddout/examples/*.yaml"))
        assert examples
        for example in examples:
            run(prefix / "bin/oddout", "check", "--no-key", example)

    @pytest.mark.parametrize("unit", ["oddout-coordinator.service", "oddout-node@gw-1.service"])
    def test_the_units_are_valid_and_hardened(self, prefix, unit):
        path = prefix / "lib/systemd/system" / unit
        environment = {**os.environ, "MANPATH": str(prefix / "share/man")}
        complaints = run("systemd-analyze", "verify", path, env=environment, stderr=subprocess.STDOUT)
        assert "oddout" not in complaints
        run("systemd-analyze", "security", "--offline=true", "--threshold=20", path)

    @pytest.mark.parametrize("program", PROGRAMS)
    def test_the_man_page_names_every_command_and_flag(self, prefix, program):
        page = run("man", "--manpath", prefix / "share/man", program, env={**os.environ, "MANWIDTH": "500"})
        listed = re.findall(r"^  (?:oddout )?([-a-z]+)", run(prefix / "bin" / program, "--help"), re.M)
        assert listed and [word for word in listed if word not in page] == []


def test_the_fleet_in_the_man_page_loads(tmp_path):
    example = re.search(r"\.EX\n(.*)\.EE", (ROOT / "deploy/man/oddout-fleet.5").read_text(), re.DOTALL)[1]
    Path(tmp_path, "fleet.yaml").write_text(example)
    run(BUILD / "oddout", "check", "--no-key", tmp_path / "fleet.yaml")


def test_the_package_runs_the_demo_on_a_bare_debian(tmp_path):
    base = base_image()
    package = run("nice", ROOT / "deploy/build-deb.sh", tmp_path,
                  env={**os.environ, "DEB_BUILD_OPTIONS": "noopt noautodbgsym"}).strip()
    script = """set -e
        apt-get update -qq
        apt-get install -qq --no-install-recommends /oddout.deb >&2
        test -f /usr/lib/systemd/system/oddout-node@.service -a -f /usr/share/man/man1/oddout.1.gz
        runuser -u oddout /usr/share/oddout/demo/run.sh
        apt-get purge -qq oddout >&2
        test ! -e /usr/share/oddout"""
    assert_demo_log(run("docker", "run", "--rm", "--init", "--volume", f"{package}:/oddout.deb:ro", base,
                        "sh", "-c", script))
