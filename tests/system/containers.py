"""Docker for the tests. No image is pulled: the base is made with debootstrap, and kept for later runs."""
import fcntl
import json
import os
import shutil
import subprocess
import tempfile
import uuid
import zlib
from pathlib import Path

import pytest

from harness import ROOT, wait_for

BASE = "oddout-test-base:12"


def run(*command, stderr=subprocess.PIPE, **options):
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, stderr=stderr, text=True,
                          timeout=900, **options)
    assert done.returncode == 0, f"{command}: status {done.returncode}\n{done.stdout[-6000:]}{done.stderr}"
    return done.stdout


def succeeds(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def lacking(what):
    if os.environ.get("ODDOUT_REQUIRE_CONTAINERS"):
        pytest.fail(f"the container tests must run, but {what}")
    pytest.skip(f"container tests: {what}")


def make_base_image():
    if os.geteuid() != 0:
        lacking("making their base image needs root, once")
    with tempfile.TemporaryDirectory() as folder:
        run("debootstrap", "--variant=minbase", "bookworm", f"{folder}/root")
        Path(folder, "root/etc/apt/apt.conf.d/no-languages").write_text('Acquire::Languages "none";\n')
        run("tar", "-C", f"{folder}/root", "--exclude=*.deb", "-cf", f"{folder}/root.tar", ".")
        run("docker", "import", f"{folder}/root.tar", BASE)


def base_image():
    """A bare Debian 12."""
    if not succeeds("docker", "info"):
        lacking("no Docker engine answers")
    with open(__file__) as lock:  # against the other workers
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not succeeds("docker", "image", "inspect", BASE):
            make_base_image()
    return BASE


def build_image():
    """From the checkout, on a base that has nothing of this machine. Unoptimized, to save time."""
    tag = f"oddout-test:{zlib.crc32(bytes(ROOT)):08x}"
    run("docker", "build", "--force-rm", "--tag", tag, "--build-arg", f"BASE={base_image()}",
        "--build-arg", "OPTIMIZATION=0", "--file", "deploy/Dockerfile", ".", cwd=ROOT)
    return tag


def compose_command():
    for command in (["docker", "compose"], ["docker-compose"]):
        if succeeds(*command, "version"):
            return command
    lacking("Docker Compose is not installed")


class Project:
    """A Compose project with a name of its own, and so its own network and volumes."""

    def __init__(self, file, **environment):
        self.name = f"oddout-test-{uuid.uuid4().hex[:8]}"
        self.command = [*compose_command(), "--project-name", self.name, "--file", file]
        self.environment = {**os.environ, "COMPOSE_HTTP_TIMEOUT": "300", **environment}

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(self.compose("logs", "--no-color", "--tail", 20))
        self.compose("down", "--volumes", "--timeout", 1)

    def compose(self, *arguments):
        return run(*self.command, *arguments, env=self.environment)

    def containers(self):
        """What the engine says about each, by service."""
        ids = run("docker", "ps", "-aq", "--filter", f"label=com.docker.compose.project={self.name}").split()
        return {found["Config"]["Labels"]["com.docker.compose.service"]: found
                for found in json.loads(run("docker", "inspect", *ids))}

    def wait_healthy(self, count):
        def health():
            return [found["State"].get("Health", {}).get("Status") for found in self.containers().values()]
        wait_for(lambda: health().count("healthy") == count, f"{count} healthy containers", 180)
