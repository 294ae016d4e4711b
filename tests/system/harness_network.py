"""Networks that a test makes for itself: private namespaces, and a NAT on loopback."""
import json
import select
import socket
import subprocess
import threading
import time
from pathlib import Path
from typing import Optional

import pytest

from harness import Cluster, wait_for

Address = tuple[str, int]


class Host:
    """A network and mount namespace with no way out. Commands enter it through `prefix`."""

    prefix: list[str]

    def __init__(self, cluster: Cluster, beside: Optional["Host"] = None) -> None:
        if subprocess.run(["unshare", "--map-root-user", "--net", "true"], capture_output=True).returncode:
            pytest.skip("this machine allows no user namespaces")
        enter = [*beside.prefix, "unshare"] if beside else ["unshare", "--map-root-user"]
        self.pid = cluster.spawn("host", [*enter, "--net", "--mount", "sleep", "3600"]).pid
        wait_for(lambda: Path(f"/proc/{self.pid}/comm").read_text() == "sleep\n", "the namespace")
        self.prefix = ["nsenter", f"--target={self.pid}", "--user", "--net", "--mount", "--wd",
                       "--preserve-credentials"]
        self.run("ip link set lo up")

    def run(self, script: str, given: str = "") -> str:
        return subprocess.run([*self.prefix, "sh", "-ec", f"PATH=$PATH:/usr/sbin; {script}"], input=given,
                              text=True, check=True, stdout=subprocess.PIPE).stdout

    def firewall(self, arriving: str = "", leaving: str = "") -> None:
        """Replaces the rules."""
        self.run("nft -f -", f"""flush ruleset
            table inet test {{
                chain arriving {{ type filter hook input priority 0; {arriving}
                }}
                chain leaving {{ type filter hook output priority 0; {leaving}
                }}
            }}""")

    def counters(self) -> list[tuple[int, int]]:
        """The packets and bytes of each counter, in the order of the rules."""
        rules = [item["rule"] for item in json.loads(self.run("nft -j list ruleset"))["nftables"]
                 if "rule" in item]
        return [(step["counter"]["packets"], step["counter"]["bytes"])
                for rule in rules for step in rule["expr"] if "counter" in step]

    def replace_file(self, path: str, own: Path) -> None:
        self.run(f"mount --bind '{own}' '{path}'")


def lose(percent: int) -> str:
    return f"meta l4proto udp numgen random mod 100 < {percent} counter drop;"


def switched_hosts(cluster: Cluster, count: int) -> list[Host]:
    """Host number i, from 1, is 192.0.2.i and 2001:db8::i on its eth0. None has a default route."""
    switch = Host(cluster)
    switch.run("ip link add switch type bridge mcast_snooping 0; ip link set switch up")
    hosts = [Host(cluster, beside=switch) for _ in range(count)]
    for number, host in enumerate(hosts, 1):
        switch.run(f"ip link add port{number} type veth peer name eth0 netns {host.pid};"
                   f"ip link set port{number} master switch up")
        host.run(f"ip address add 192.0.2.{number}/24 dev eth0;"
                 f"ip address add 2001:db8::{number}/64 dev eth0 nodad; ip link set eth0 up")
    return hosts


class Nat:
    """Passes datagrams from its inside address to one outside server, each sender from a port of its own.

    It forgets a sender that has been idle, drops what is over 1,200 bytes, and records what passes.
    """

    def __init__(self, server: Address, idle_s: float) -> None:
        self.server, self.idle_s = server, idle_s
        self.inside = socket.socket(type=socket.SOCK_DGRAM)
        self.inside.bind(("127.0.0.1", 0))
        self.address = "%s:%d" % self.inside.getsockname()
        self.blocks_replies = False
        self.forgotten = self.oversized = 0
        self.passed: list[tuple[Address, bytes]] = []  # with their destinations
        self._mappings: dict[Address, tuple[socket.socket, float]] = {}
        self._open = True
        self._thread = threading.Thread(target=self._run)

    def __enter__(self) -> "Nat":
        self._thread.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._open = False
        self._thread.join()
        for opened in [self.inside, *(outside for outside, _ in self._mappings.values())]:
            opened.close()

    def _pass(self, through: socket.socket, datagram: bytes, to: Address) -> None:
        if len(datagram) > 1200:
            self.oversized += 1
        else:
            through.sendto(datagram, to)
            self.passed.append((to, datagram))

    def _pass_outward(self) -> None:
        datagram, sender = self.inside.recvfrom(65536)
        if sender in self._mappings:
            outside = self._mappings[sender][0]
        else:
            outside = socket.socket(type=socket.SOCK_DGRAM)
            outside.bind(("127.0.0.1", 0))
        self._mappings[sender] = (outside, time.monotonic())
        self._pass(outside, datagram, self.server)

    def _run(self) -> None:
        while self._open:
            sockets = [self.inside, *(outside for outside, _ in self._mappings.values())]
            ready = select.select(sockets, [], [], 0.02)[0]
            for sender, (outside, used) in list(self._mappings.items()):
                if outside in ready:
                    datagram = outside.recv(65536)
                    if not self.blocks_replies:
                        self._pass(self.inside, datagram, sender)
                elif time.monotonic() - used > self.idle_s:
                    self._mappings.pop(sender)[0].close()
                    self.forgotten += 1
            if self.inside in ready:
                self._pass_outward()
