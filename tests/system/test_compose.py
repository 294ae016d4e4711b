"""The image, the ready deployment, and what `oddout compose` writes, in real containers."""
import base64
import sqlite3
import urllib.error
import urllib.request
from contextlib import closing

import pytest
import yaml

from containers import Project, build_image, run
from harness import ROOT, free_port, oddout, wait_for
from harness_fleet import EPOCH_MS, TracedFleet, current_epoch, small_fleet, true_state, wait_states, write

in_containers = pytest.mark.xdist_group("containers")


@pytest.fixture(scope="module")
def image():
    return build_image()


def named_fleet(names):
    fleet = small_fleet(names)
    fleet["coordinator"].update(address="hub:7400", store="history.db")
    for number, node in enumerate(fleet["nodes"].values()):
        node["address"] = f"host{number}:7410"
    return fleet


def services_of(cluster, fleet, *flags):
    return yaml.safe_load(oddout("compose", write(cluster, fleet), *flags).stdout)["services"]


@pytest.mark.sanitized
def test_names_stay_text(cluster):
    names = ["${HOME}", 'a": [b', "x -y", "keys", "host0", "Küche #1", "Kuche #1", "yes", "7"]
    services = services_of(cluster, named_fleet(names))
    nodes = [service for service in services.values() if service["command"][0] == "oddout-node"]
    assert [node["command"][-1] for node in nodes] == ["$${HOME}", *names[1:]]
    assert services["keys"]["network_mode"] == "none" and "host0" not in services
    assert {"yes", "7"} < set(services)


def test_addresses_choose_the_network(cluster):
    named = services_of(cluster, named_fleet("ab"))
    assert named["b"]["networks"] == {"default": {"aliases": ["host1"]}}
    assert named["coordinator"]["ports"][0].startswith("127.0.0.1:")
    assert services_of(cluster, small_fleet("ab"))["b"]["network_mode"] == "host"
    spread = services_of(cluster, named_fleet("ab"), "--host-network")
    assert spread["b"]["network_mode"] == "host" and list(spread["b"]["depends_on"]) == ["keys"]


def test_a_node_is_given_the_files_of_its_sources(cluster):
    fleet = small_fleet("abc")
    sources = [{"csv": "/srv/logs/a.csv"}, {"file": "/srv/1wire/28-*/t"}, {"file": "/sys/class/hwmon/*/t"}]
    for node, source in zip(fleet["nodes"].values(), sources):
        del node["generator"]
        node.update(source)
    services = services_of(cluster, fleet)
    mounted = [[mount["source"] for mount in services[name]["volumes"][2:]] for name in "abc"]
    assert mounted == [["/srv/logs"], ["/srv/1wire"], []]


def test_a_wrong_fleet_file_gives_no_compose_file(cluster):
    done = oddout("compose", cluster.write_fleet("nodes: {a: {adress: x}}\n"), status=2)
    assert "fleet.yaml:1:" in done.stderr and not done.stdout


def project_of(cluster, image):
    return Project(cluster.write("compose.yaml", oddout("compose", cluster.fleet, "--image", image).stdout))


def fetch(url, token=None):
    password = {"Authorization": "Basic " + base64.b64encode(f"me:{token}".encode()).decode()}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(urllib.request.Request(url, headers=password if token else {}), timeout=30) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, ""


@in_containers
def test_the_ready_deployment(image):
    port = free_port()
    with Project(ROOT / "deploy/compose/compose.yaml", ODDOUT_IMAGE=image, ODDOUT_PORT=str(port)) as project:
        project.compose("up", "--detach", "--no-build")
        project.wait_healthy(9)
        coordinator = project.containers()["coordinator"]["Id"]
        assert run("docker", "exec", coordinator, "id", "-u").strip() != "0"
        token = run("docker", "exec", coordinator, "oddout", "status", "/etc/oddout/fleet.yaml",
                    "--token").strip()
        assert fetch(f"http://127.0.0.1:{port}/api/status")[0] == 401
        assert "<html" in fetch(f"http://127.0.0.1:{port}/", token)[1]

        def states():
            status = yaml.safe_load(fetch(f"http://127.0.0.1:{port}/api/status", token)[1])
            return [sensor["state"] for sensor in status["sensors"] if not sensor["name"].endswith("4")]
        wait_for(lambda: states() == ["agrees"] * 6, "the six sound sensors to agree")


@in_containers
def test_the_fleet_from_init_runs_in_containers(image, cluster):
    oddout("init", cluster.folder / "my $fleet")
    cluster.fleet = cluster.folder / "my $fleet/fleet.yaml"
    fleet = yaml.safe_load(cluster.fleet.read_text())
    fleet["coordinator"].update(address=f"127.0.0.1:{free_port()}", http=f"127.0.0.1:{free_port()}")
    for node in fleet["nodes"].values():
        node["address"] = f"127.0.0.1:{free_port()}"
    cluster.fleet.write_text(yaml.safe_dump(fleet))
    with project_of(cluster, image) as project:
        project.compose("up", "--detach")
        wait_for(lambda: list(cluster.states().values()).count("agrees") >= 3, "agreement")


class Drill:
    """Faults on a running project. It notes when each node was surely down, and when it may have been."""

    def __init__(self, cluster, project):
        self.cluster, self.network = cluster, f"{project.name}_default"
        self.ids = {service: found["Id"] for service, found in project.containers().items()}
        self.down, self.maybe_down = [], []

    def wait_reachable(self, *names):
        def judged():
            states = self.cluster.states()
            return all(states.get(name) in ("agrees", "disagrees") for name in names)
        wait_for(judged, f"verdicts on {names}")

    def wait_unreachable(self, *names):
        wait_states(self.cluster, **dict.fromkeys(names, "unreachable"))

    def restart_node(self, name, epochs_off):
        before = current_epoch()
        run("docker", "stop", self.ids[name])
        stopped = current_epoch()
        self.wait_unreachable(name)
        wait_for(lambda: current_epoch() > stopped + epochs_off)
        self.down.append((name, range(stopped + 1, current_epoch())))
        run("docker", "start", self.ids[name])
        self.wait_reachable(name)
        self.maybe_down.append((name, range(before, current_epoch() + 1)))

    def partition(self, hosts):
        for name in hosts:
            run("docker", "network", "disconnect", self.network, self.ids[name])
        self.wait_unreachable(*hosts)
        for name, host in hosts.items():
            run("docker", "network", "connect", "--alias", host, self.network, self.ids[name])
        self.wait_reachable(*hosts)

    def crash_coordinator(self):
        run("docker", "kill", self.ids["coordinator"])
        run("docker", "start", self.ids["coordinator"])

    def confirmed_history(self, epochs):
        """The stored state of each sensor in each epoch; None where it is not confirmed."""
        run("docker", "stop", self.ids["coordinator"])
        run("docker", "cp", f"{self.ids['coordinator']}:/var/lib/oddout", self.cluster.folder / "store")
        with closing(sqlite3.connect(self.cluster.folder / "store/oddout.db")) as store:
            runs = store.execute("SELECT sensor, first_ms, iif(confirmed, state, NULL) FROM verdicts "
                                 "ORDER BY first_ms").fetchall()
        return {epoch: {sensor: state for sensor, first_ms, state in runs if first_ms <= epoch * EPOCH_MS}
                for epoch in epochs}


@in_containers
def test_confirmed_verdicts_are_exact_through_faults(image, cluster):
    names = "abcde"
    fleet = {**named_fleet(names), "history": "20m"}
    fleet["monitors"]["heat"]["min_support"] = 2
    traced = TracedFleet(cluster, fleet, row_count=24000)
    write(cluster, fleet)
    with project_of(cluster, image) as project:
        project.compose("up", "--detach")
        drill = Drill(cluster, project)
        drill.wait_reachable(*names)
        first = traced.wait_confirmed(1)

        drill.restart_node("b", epochs_off=40)
        traced.wait_confirmed(10)
        drill.partition({"c": "host2", "d": "host3"})
        traced.wait_confirmed(10)
        drill.crash_coordinator()
        traced.wait_confirmed(10)
        for name in names:
            drill.restart_node(name, epochs_off=2)
        last = traced.wait_confirmed(20)
        project.wait_healthy(6)
        history = drill.confirmed_history(range(first, last + 1))

    for name, epochs in drill.down:
        assert {history[epoch][name] for epoch in epochs} == {"unreachable"}
    for epoch, states in history.items():
        # The partition and the coordinator's crash excuse nothing.
        absent = {name: "unreachable" for name, epochs in drill.maybe_down
                  if epoch in epochs and states[name] == "unreachable"}
        row, voters = traced.rows[epoch - traced.first_epoch], set(names) - set(absent)
        truth = {name: true_state(row, name, voters, 2) for name in voters} | absent
        assert states == truth, f"epoch {epoch}, outages {drill.maybe_down}"
    assert {"agrees", "disagrees"} < {state for states in history.values() for state in states.values()}
    print(f"{len(history) * len(names)} confirmed verdicts, all right")
