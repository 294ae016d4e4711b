"""The log, alerts, MQTT, and the commands status, history, mute and test-alert."""
import csv
import fcntl
import http.server
import io
import json
import os
import re
import select
import signal
import threading
from pathlib import Path

import pytest
import yaml

from harness import BUILD, ROOT, oddout, wait_for
from harness_feeds import Broker, make_certificate
from harness_fleet import TracedFleet, small_fleet, start, wait_states, write
from harness_operator import AWKWARD_NAMES, RECORD_ALERTS, Site, alerts, history, stored


@pytest.mark.sanitized
def test_a_fault_from_its_first_log_line_to_its_history(cluster):
    site = Site(cluster)
    site.set("b", 30.5)
    outlier = site.coordinator.wait_event("outlier", sensor="b")
    assert (outlier["state"], outlier["was"], outlier["evidence"]["values"]) == ("disagrees", "agrees",
                                                                                 [30.5])
    raised = site.wait_alert(event="raised")
    assert re.fullmatch(r"b disagrees since [\d:]+: 30.5, neighbors 20.0; 0 of 3 within 2.0, 1 needed",
                        raised["text"])
    assert raised["since_ms"] == outlier["since_ms"]
    table = site.run("status").stdout
    assert raised["text"] in table and "A dead node goes unnoticed for at most" in table
    assert re.search(r"^b +30.5 +\S+ +disagrees +0 of 1 needed +[-\d:]+$", table, re.M)
    assert re.search(r"^gw +reachable +[+-]0\.\d+s", table, re.M)

    site.set("c", -127)
    site.set("b", 20)
    site.wait_alert(event="cleared", sensor="b")
    assert site.wait_alert(event="raised", kind="invalid", sensor="c")["reason"] == "error code"
    assert site.node.stop() == 0
    stopped = site.wait_alert(event="raised", kind="unreachable", node="gw")

    def kinds(*flags):
        return sorted(incident["kind"] for incident in history(cluster, *flags))
    assert kinds() == ["disagrees", "invalid", "unreachable"]
    assert kinds("--sensor", "b") == ["disagrees", "unreachable"]
    assert kinds("--since", stopped["since_ms"]) == ["invalid", "unreachable"]
    assert kinds("--until", raised["since_ms"]) == ["disagrees"]
    assert kinds("--until", "1h") == [] and kinds("--limit", 1) == ["unreachable"]
    assert site.coordinator.stop() == 0
    assert kinds("--sensor", "c") == ["invalid", "unreachable"]
    assert "no sensor or node 'x'" in site.run("history", "--sensor", "x", status=2).stderr


def test_a_pair_that_changes_color_is_a_global_violation(cluster):
    fleet = small_fleet("abc", gossip="off", monitors={"heat": {"threshold": 2, "query": "pairs"}})
    fleet["nodes"]["c"]["generator"]["faults"] = [{"step": 10, "for": "500ms", "every": "1s"}]
    coordinator, _ = start(cluster, fleet)
    line = coordinator.wait_event("violation", sensor="a", peer="c", state="dissimilar", was="similar")
    assert line["message"].startswith("global violation: a and c are dissimilar")
    coordinator.wait_event("violation", sensor="a", peer="c", state="similar")
    wait_states(cluster, a="agrees", b="agrees", c="disagrees")
    assert re.search(r"^a +b +similar$", oddout("status", cluster.fleet).stdout, re.M)


def test_a_stalled_reader_of_the_log_stops_nothing(cluster):
    fleet = small_fleet("abcdef", gossip="off")
    traced = TracedFleet(cluster, fleet)
    write(cluster, fleet)
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    cluster.coordinator(stdout=writer)
    with open(reader, "rb", buffering=0) as log, open(writer, "wb") as kept:
        # These come alone, long before any buffer could fill.
        assert select.select([log], [], [], 60)[0] and json.loads(log.readline())["event"] == "http"
        assert json.loads(log.readline())["event"] == "started"
        for name in fleet["nodes"]:
            cluster.node(name)
        wait_for(lambda: not select.select([], [kept], [], 0)[1], "the pipe to fill")
        last = traced.wait_confirmed(30)
        while (json.loads(log.readline()).get("first_epoch") or 0) < last:
            pass


def test_status_says_that_the_coordinator_is_down_and_asks_a_node(cluster):
    site = Site(cluster)
    watcher = cluster.spawn("watch", [BUILD / "oddout", "status",
                                      cluster.fleet, "--watch"])
    wait_for(lambda: "agrees" in watcher.text(), "the first table")
    site.coordinator.kill()
    wait_for(lambda: "the coordinator is down" in watcher.text(), "the watcher to notice")
    done = site.run("status", "--json", status=1)
    assert done.stdout == "" and "--node gw" in done.stderr
    site.set("d", 30)
    wait_for(lambda: re.search(r"^d +heat +disagrees +30.0", site.run("status", "--node", "gw").stdout, re.M))
    view = json.loads(site.run("status", "--node", "gw", "--json").stdout)
    assert [sensor["state"] for sensor in view["sensors"]] == ["agrees"] * 3 + ["disagrees"]

    site.node.kill()
    site.restart_coordinator()
    assert set(cluster.states().values()) <= {"unknown", "unreachable"}
    assert cluster.status()["sensors"][0]["values"] == [20]


def test_a_mute_outlives_a_restart_and_then_lets_the_alert_go(cluster):
    site = Site(cluster)
    assert "b is muted until" in site.run("mute", "b", "--for", "2h").stdout
    site.set("b", 30)
    site.coordinator.wait_event("raised", sensor="b")
    site.restart_coordinator()
    site.set("c", 40)
    site.wait_alert(event="raised", sensor="c")
    assert [alert["sensor"] for alert in alerts(cluster)] == ["c"]
    assert "muted]" in site.run("status").stdout
    site.run("mute", "b", "--for", "200ms")
    site.wait_alert(event="raised", sensor="b", incident=1)


def test_alerts_are_retried_in_order_after_a_restart(cluster):
    hanging = f"if [ -e fixed ]; then {RECORD_ALERTS}; else sleep 600 & echo $! >> children; wait; fi"
    site = Site(cluster, alert={"command": hanging, "timeout": "300ms"})
    site.set("b", 30)
    assert "time limit" in site.coordinator.wait_event("alert_failed")["message"]
    child = Path("/proc", (cluster.folder / "children").read_text().split()[0], "cmdline")
    wait_for(lambda: not child.exists() or not child.read_bytes(), "the command's child to end")
    assert "time limit" in site.run("test-alert", status=1).stderr
    site.set("b", 20)
    site.coordinator.wait_event("cleared")
    assert "the alert command fails (2 waiting)" in site.run("status").stdout
    assert site.coordinator.stop() == 0

    cluster.write("fixed", "")
    site.fleet["coordinator"]["alert"]["timeout"] = "1m"
    write(cluster, site.fleet)
    site.restart_coordinator()
    site.wait_alert(event="cleared")
    assert "took the test alert" in site.run("test-alert").stdout
    assert [alert["event"] for alert in alerts(cluster)] == ["raised", "cleared", "test"]
    assert stored(cluster, "SELECT * FROM alerts") == []


@pytest.mark.parametrize("command, cause", [
    (["./missing"], "cannot be run: no such file"),
    ("echo no route >&2; yes | head -c 300000 >&2; exit 7", "status 7: no route"),
])
def test_a_test_alert_shows_why_the_command_failed(cluster, command, cause):
    fleet = small_fleet()
    fleet["coordinator"]["alert"] = {"command": command}
    write(cluster, fleet)
    cluster.coordinator().wait_event("started")
    assert cause in oddout("test-alert", cluster.fleet, status=1).stderr


def test_the_manuals_webhook_delivers(cluster):
    received = []

    class Hook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if len(received) > 1 else 500)
            self.end_headers()

    example = yaml.safe_load(re.search("```yaml\n(.*?)```", (ROOT / "docs/alerts.md").read_text(), re.S)[1])
    with http.server.HTTPServer(("127.0.0.1", 0), Hook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        *command, _ = example["coordinator"]["alert"]["command"]
        site = Site(cluster, alert={"command": [*command, "--noproxy", "*",
                                                f"http://127.0.0.1:{server.server_port}/"]})
        site.set("b", 30)
        site.coordinator.wait_event("alerted")
        server.shutdown()
    assert received[0] == received[1] and received[0]["sensor"] == "b"


def test_names_stay_text(cluster):
    site = Site(cluster, ["p", "q", *AWKWARD_NAMES],
                alert={"command": f'{RECORD_ALERTS}; printf "%s\\n" "$ODDOUT_TEXT" >> texts'})
    texts = cluster.folder / "texts"
    for number, name in enumerate(AWKWARD_NAMES):
        site.set(name, 30 + 10 * number)
    for name in AWKWARD_NAMES:
        text = site.wait_alert(event="raised", sensor=name)["text"]
        assert text.startswith(f"{name} disagrees")
        wait_for(lambda: texts.exists() and text in texts.read_text())
        assert [incident["sensor"] for incident in history(cluster, "--sensor", name)] == [name]
        assert site.run("mute", name).stdout.startswith(f"{name} is muted")
    assert {name for name, in stored(cluster, "SELECT sensor FROM verdicts")} == set(site.names)
    rows = list(csv.DictReader(io.StringIO(site.run("history", "--csv").stdout)))
    assert {row["sensor"] for row in rows} == set(AWKWARD_NAMES) - {"=1+1"} | {"'=1+1"}
    assert not any(cell.startswith("=") for row in rows for cell in row.values())


def test_states_reach_a_broker_that_comes_late_and_restarts(cluster):
    broker = Broker(cluster)
    site = Site(cluster, ["a", "b", "c/+/#"], mqtt={"broker": broker.address, "topic": "plant"})
    site.coordinator.wait_event("mqtt_failed")

    def listen():
        broker.start()
        client = cluster.spawn("subscriber",
                               ["mosquitto_sub", "-h", "127.0.0.1", "-p", broker.port, "-v", "-t", "#"])
        return lambda pattern: wait_for(lambda: re.search(pattern, client.text(), re.M), pattern)

    hear = listen()
    hear(r"^plant/status online$")
    hear(r'^plant/sensor/c/%2B/%23 \{"name":"c/\+/#","node":"gw","state":"agrees"')
    site.set("b", 30)
    hear(r'^plant/sensor/b .*"state":"disagrees"')
    hear(r'^plant/alert \{"event":"raised"')
    broker.stop()
    hear = listen()
    hear(r'^plant/sensor/b .*"state":"disagrees"')
    site.coordinator.kill()
    hear(r"^plant/status offline$")


@pytest.mark.parametrize("change, event", [
    ({}, "mqtt_connected"),
    ({"password_file": "wrong"}, "mqtt_failed"),
    ({"ca_file": "other.pem"}, "mqtt_failed"),
])
def test_publishing_with_login_and_tls(cluster, change, event):
    make_certificate(cluster, "broker")
    make_certificate(cluster, "other")
    cluster.write("right", "open sesame\n")
    cluster.write("wrong", "let me in\n")
    cluster.spawn("passwords", ["mosquitto_passwd", "-c", "-b", "users", "oddout", "open sesame"]).wait()
    broker = Broker(cluster, "certfile broker.pem\nkeyfile broker.key\npassword_file users\n")
    broker.start()
    site = Site(cluster, mqtt={"broker": broker.address, "username": "oddout", "password_file": "right",
                               "ca_file": "broker.pem", **change})
    site.coordinator.wait_event(event)
    client = cluster.spawn("subscriber", ["mosquitto_sub", "-h", "127.0.0.1", "-p", broker.port, "-t", "#",
                                          "--cafile", "broker.pem", "-u", "oddout", "-P", "open sesame"])
    if change:
        assert not site.coordinator.events("mqtt_connected")
    else:
        wait_for(lambda: '"state":"agrees"' in client.text(), "a state")
    assert "sesame" not in site.coordinator.text()


def test_the_log_tells_of_confirmations_and_revisions(cluster):
    fleet = small_fleet()
    fleet["nodes"]["d"]["generator"]["base"] = 30
    coordinator, nodes = start(cluster, fleet)
    assert not coordinator.wait_event("outlier", sensor="d")["confirmed"]
    coordinator.wait_event("confirmed", sensor="d", state="disagrees")
    nodes["a"].send(signal.SIGSTOP)
    coordinator.wait_event(sensor="a", state="unreachable")
    nodes["a"].send(signal.SIGCONT)
    coordinator.wait_event("revision", sensor="a", was="unreachable", state="agrees")


def test_a_survey_is_asked_for_shown_and_stored(cluster):
    site = Site(cluster, "abcdefghijkl", gossip={"every": "1h"})
    site.set("c", 60)
    wait_states(cluster, c="disagrees")
    assert "isolated: c disagrees" in site.run("status", "--survey").stdout
    site.coordinator.wait_event("finding", kind="isolated", members=["c"])
    site.restart_coordinator()
    assert [sensor["name"] for sensor in cluster.status()["gossip"]["unusual"]] == ["c"]


@pytest.mark.parametrize("arguments, cause", [
    (["status"], "expected FLEET.yaml"),
    (["status", "FLEET", "--wach"], "'--wach' is not a flag"),
    (["status", "FLEET", "--node", "x"], "no node 'x'"),
    (["history", "FLEET", "--since", "yesterday"], "--since needs a duration"),
    (["history", "FLEET", "--json", "--csv"], "choose"),
    (["mute", "FLEET"], "expected FLEET.yaml NAME"),
    (["mute", "FLEET", "a", "--for", "2"], "--for needs a duration"),
    (["mute", "FLEET", "a", "--until", "2001-01-01"], "a time to come"),
])
def test_a_wrong_call_is_named(cluster, arguments, cause):
    fleet = write(cluster, small_fleet())
    assert cause in oddout(*(fleet if word == "FLEET" else word for word in arguments), status=2).stderr
    assert oddout(arguments[0], "--help").stdout.startswith(f"Usage: oddout {arguments[0]}")
