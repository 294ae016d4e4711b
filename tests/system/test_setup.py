"""check, keygen and init, and the example fleets."""
import os
import stat
from pathlib import Path

import pytest

from harness import BUILD, ROOT, Cluster, oddout, wait_for

EXAMPLES = sorted((ROOT / "config").glob("*.yaml"))
FLEET = "nodes: {n: {generator: {}, sensors: [a, b]}}\nmonitors: {m: {threshold: 2}}\n"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_an_example_loads_without_a_warning(example: Path) -> None:
    done = oddout("check", "--no-key", example)
    assert "neighbors:" in done.stdout and not done.stderr


def test_check_prints_effective_settings() -> None:
    text = oddout("check", "--no-key", ROOT / "config" / "cold-rooms.yaml").stdout
    assert "heartbeat: 10 epochs (10m)" in text
    assert "file /sys/bus/w1/devices/28-00000a1b2c02/w1_slave" in text
    assert "offset -0.3, max_age 15m, unit C, valid -40 to 30, ds18b20, stuck_after 6h unless 0" in text
    assert "coldroom2/shelf1 needs 1 of 2: coldroom2/shelf2, coldroom2/shelf3\n" in text


@pytest.mark.sanitized
def test_a_mistake_gets_its_place_and_status_2(cluster: Cluster) -> None:
    fleet = cluster.write_fleet(FLEET + "defaults:\n  ofset: 1\n")
    done = oddout("check", fleet, status=2)
    assert (done.stdout, done.stderr) == ("", f"{fleet}:4:3: unknown key 'ofset'; did you mean 'offset'?\n")
    assert "Is a directory" in oddout("check", cluster.folder, status=2).stderr
    assert "larger than 16 MiB" in oddout("check", "/dev/zero", status=2).stderr


@pytest.mark.parametrize("content", [None, "", "0" * 64, "ab" * 31, "ab" * 33, "xy" * 32])
def test_no_key_no_start(cluster: Cluster, content: str) -> None:
    cluster.write_fleet(FLEET)
    cluster.key.unlink()
    if content is not None:
        cluster.key.write_text(content)
    for daemon in [cluster.node("n"), cluster.coordinator()]:
        assert daemon.wait() == 2
        assert "oddout keygen" in daemon.text()


def test_keygen_makes_a_private_key_and_never_overwrites(cluster: Cluster) -> None:
    new = cluster.folder / "new.key"
    oddout("keygen", new, umask=0)
    key = new.read_text()
    assert stat.S_IMODE(new.stat().st_mode) == 0o600 and len(bytes.fromhex(key)) == 32
    oddout("keygen", new, status=2)
    oddout("keygen", cwd=cluster.folder, status=2)
    assert new.read_text() == key

    fleet = cluster.write_fleet(FLEET + "key: [new.key, fleet.key]\n")
    assert f"key: {new}\n  also accepted: {cluster.key}\n" in oddout("check", fleet).stdout
    new.chmod(0o644)
    assert "every user" in oddout("check", fleet).stderr
    new.unlink()
    oddout("check", fleet, env={**os.environ, "ODDOUT_KEY_FILE": str(cluster.key)})


@pytest.mark.xdist_group("fixed_ports")
def test_init_runs_as_written(cluster: Cluster) -> None:
    folder = cluster.folder / "my fleet" / "first"
    oddout("init", folder)
    cluster.fleet = folder / "fleet.yaml"
    written = cluster.fleet.read_text(), (folder / "fleet.key").read_text()
    oddout("init", folder, status=2)
    assert written == (cluster.fleet.read_text(), (folder / "fleet.key").read_text())
    assert "http: 127.0.0.1:7401" in oddout("check", cluster.fleet).stdout

    up = cluster.spawn("up", [BUILD / "oddout", "up", cluster.fleet])
    wait_for(lambda: list(cluster.states().values()) == ["agrees"] * 4, "four agreeing sensors")
    assert up.stop() == 0
    assert (folder / "oddout.db").exists()
