"""A running fleet whose readings a test sets, and the ways in which an operator looks at it."""
import json
import sqlite3
import subprocess
import urllib.error
import urllib.request
from contextlib import closing
from typing import Any, Optional, Sequence

from harness import Cluster, Event, Process, oddout, wait_for
from harness_fleet import Settings, loopback, small_fleet, start, wait_agreement

AWKWARD_NAMES = ["<script>alert(1)</script>", '"; DROP TABLE runs; --', "$(id) `id` \\", "=1+1", "a/+/#"]
RECORD_ALERTS = "cat >> alerts.jsonl"


class Site:
    """One gateway whose sensors read files, and a coordinator that appends its alerts to a file."""

    def __init__(self, cluster: Cluster, names: Sequence[str] = "abcd", gossip: object = "off",
                 **coordinator: object) -> None:
        self.cluster, self.names = cluster, list(names)
        sensors = {name: {"file": f"reading{number}", "error_codes": [-127], "max_age": "36500d"}
                   for number, name in enumerate(names)}
        self.fleet: Settings = small_fleet(nodes={"gw": {"address": loopback(), "sensors": sensors}},
                                           gossip=gossip)
        self.fleet["coordinator"].update(store="oddout.db", alert={"command": RECORD_ALERTS})
        self.fleet["coordinator"].update(coordinator)
        self.address = self.fleet["coordinator"]["http"]
        for name in names:
            self.set(name, 20)
        self.coordinator, nodes = start(cluster, self.fleet)
        self.node = nodes["gw"]
        wait_agreement(cluster, names)

    def set(self, name: str, value: float) -> None:
        self.cluster.write(f"reading{self.names.index(name)}", f"{value}\n")

    def restart_coordinator(self) -> Process:
        self.coordinator.kill()
        self.coordinator = self.cluster.coordinator()
        self.coordinator.wait_event("started")
        return self.coordinator

    def run(self, command: str, *arguments: object, status: int = 0) -> "subprocess.CompletedProcess[str]":
        return oddout(command, self.cluster.fleet, *arguments, status=status)

    def wait_alert(self, **fields: object) -> Event:
        return wait_for(lambda: next((alert for alert in alerts(self.cluster)
                                      if fields.items() <= alert.items()), None), f"the alert {fields}")

    def token(self) -> str:
        return self.run("status", "--token").stdout.strip()

    def request(self, path: str, method: str = "GET", **headers: str) -> tuple[int, str]:
        return fetch(f"http://{self.address}{path}", method, headers)


def fetch(url: str, method: str = "GET", headers: Optional[dict[str, str]] = None) -> tuple[int, str]:
    request = urllib.request.Request(url, method=method, headers=headers or {})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()
    except urllib.error.URLError as failure:
        return 0, str(failure)


def alerts(cluster: Cluster) -> list[Event]:
    path = cluster.folder / "alerts.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def history(cluster: Cluster, *flags: object) -> list[Event]:
    incidents: list[Event] = json.loads(oddout("history", cluster.fleet, "--json",
                                               *flags).stdout)["incidents"]
    return incidents


def stored(cluster: Cluster, sql: str) -> list[Any]:
    with closing(sqlite3.connect(f"file:{cluster.folder}/oddout.db?mode=ro", uri=True, timeout=60)) as store:
        return store.execute(sql).fetchall()
