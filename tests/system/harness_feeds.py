"""One gateway with live sources, and things that feed it."""
import json
import os
import pwd
import shutil
import socket
import subprocess
from typing import Callable, Optional, Sequence

from harness import Cluster, Process, free_port, wait_for
from harness_fleet import Settings, loopback, small_fleet, write


def start_gateway(cluster: Cluster, node: Settings, **monitor: object) -> tuple[Process, Process]:
    """The coordinator, and the node with a pipe for its standard input."""
    heat: Settings = {"threshold": 2, **monitor}
    write(cluster, small_fleet(nodes={"gateway": {"address": loopback(), **node}}, monitors={"heat": heat}))
    return cluster.coordinator(), cluster.node("gateway", stdin=subprocess.PIPE)


def send(node: Process, text: str) -> None:
    assert node.popen.stdin
    node.popen.stdin.write(text.encode())
    node.popen.stdin.flush()


def send_values(node: Process, **values: float) -> None:
    send(node, json.dumps(values) + "\n")


def feed_until(cluster: Cluster, feed: Callable[[], object], wanted: dict[str, str]) -> None:
    """Feeds again and again, as sensors do, until these states show."""
    def reached() -> bool:
        feed()
        return wanted.items() <= cluster.states().items()
    wait_for(reached, f"the states {wanted}")


def incidents(cluster: Cluster) -> set[tuple[str, str]]:
    """The sensor and the kind of each incident that was ever raised."""
    return {(event["sensor"], event["kind"]) for process in cluster.processes
            for event in process.events("raised") if event.get("sensor")}


def make_certificate(cluster: Cluster, name: str) -> None:
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                    "-nodes", "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-days", "2",
                    "-keyout", f"{name}.key", "-out", f"{name}.pem"],
                   cwd=cluster.folder, check=True, capture_output=True)


class Broker:
    """Mosquitto on a loopback port."""

    def __init__(self, cluster: Cluster, settings: str = "allow_anonymous true\n") -> None:
        self.cluster, self.port = cluster, free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.client_flags: Sequence[object] = ()
        self.process: Optional[Process] = None
        cluster.write("mosquitto.conf", f"user {pwd.getpwuid(os.getuid()).pw_name}\n"
                                        f"listener {self.port} 127.0.0.1\n{settings}")

    def start(self) -> None:
        program = shutil.which("mosquitto") or "/usr/sbin/mosquitto"
        self.process = self.cluster.spawn("broker", [program, "-c", "mosquitto.conf"])
        wait_for(self.listens, "the broker")

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self) -> None:
        assert self.process
        self.process.stop()

    def publish(self, topic: str, payload: object, *flags: str) -> None:
        text = payload if isinstance(payload, str) else json.dumps(payload)
        command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", self.port, "-q", 1, "-t", topic,
                   "-s" if text else "-n", *flags, *self.client_flags]
        subprocess.run(list(map(str, command)), input=text.encode(), cwd=self.cluster.folder, check=True)
