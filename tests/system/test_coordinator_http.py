"""The API and who may use it, Prometheus, and the dashboard in a browser."""
import base64
import itertools
import json
import socket
import subprocess
import urllib.parse

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import ROOT, free_port, oddout, wait_for
from harness_fleet import EPOCH_MS, current_epoch, small_fleet, start, wait_states, write
from harness_network import Host
from harness_operator import AWKWARD_NAMES, Site, fetch

RULES = ROOT / "coordinator" / "prometheus-rules.yaml"


@pytest.mark.sanitized
def test_reading_is_free_on_loopback_and_changing_is_not(cluster):
    site = Site(cluster)
    token = site.token()
    password = "Basic " + base64.b64encode(f"me:{token}".encode()).decode()
    mute = "/api/mute?name=a&for=1h"
    assert [site.request(mute, "POST", **headers)[0] for headers in (
        {}, {"Authorization": password}, {"Authorization": f"Bearer {token[:-1]}"})] == [401] * 3
    assert site.request(mute)[0] == 405
    assert site.request("/api/status", Host="rebound.example")[0] == 401
    assert cluster.status()["mutes"] == []
    assert site.request(mute, "POST", Authorization=f"Bearer {token}")[0] == 200
    assert [mute["name"] for mute in cluster.status()["mutes"]] == ["a"]

    # The first epoch can come before the first reading, so the strips begin after it.
    agreed_ms = current_epoch() * EPOCH_MS
    site.set("b", 30)
    raised_ms = site.wait_alert(event="raised")["raised_ms"]

    def runs():
        return json.loads(site.request("/api/timelines?sensor=b")[1])["timelines"][0]["runs"]
    states = [state for state, _ in itertools.groupby(run["state"] for run in runs())]
    assert states[-2:] == ["agrees", "disagrees"]
    wait_for(lambda: [run["confirmed"] for run in runs()[-2:]] == [True, False], "a provisional end")

    def wait_strips(query, wanted):
        wait_for(lambda: json.loads(site.request(f"/api/strips?{query}")[1])["strips"] == wanted, wanted)
    wait_strips(f"subjects=0,1&cells=1&from={agreed_ms}&to={raised_ms}", {"0": "B", "1": "C"})
    wait_strips("subjects=1&cells=3", {"1": "--c"})
    for path in ("strips?subjects=4", "strips?cells=0", "strips?from=2999-01-01", "timelines?sensor=%FF",
                 "incidents?limit=1e9", "incidents?from=soon"):
        status, body = site.request(f"/api/{path}")
        assert status == 400 and json.loads(body)["error"], path
    assert site.request("/api/incidents?sensor=%FF") == (200, '{"incidents":[]}')
    assert site.request("/../fleet.key")[0] == 404
    assert site.coordinator.stop() == 0


def test_any_other_address_needs_the_token(cluster):
    host, port = Host(cluster), free_port()
    fleet = small_fleet()
    fleet["coordinator"] |= {"http": f"0.0.0.0:{port}", "token_file": "token"}
    cluster.write("token", "short\n")
    write(cluster, fleet)
    refused = cluster.coordinator(prefix=host.prefix)
    assert refused.wait() == 2 and "at least 16 characters" in refused.text()
    cluster.write("token", "a-token-of-our-own\r\n")
    cluster.coordinator(prefix=host.prefix).wait_event("started")

    def status(path, flags=""):
        return host.run(f"curl -s --noproxy '*' -o /dev/null -w '%{{http_code}}' "
                        f"{flags} 127.0.0.1:{port}{path}")
    assert {status(path) for path in ("/", "/healthz", "/metrics", "/api/status")} == {"401"}
    assert status("/", "-u me:a-token-of-our-own") == "200"
    assert status("/", "-u me:a-token-of-others") == "401"
    assert "SENSOR" in oddout("status", cluster.fleet, prefix=host.prefix).stdout


def answer_to(connection, request):
    """Empty if the connection was cut."""
    try:
        connection.sendall(request)
        return connection.recv(4096)
    except ConnectionError:
        return b""


def test_large_and_slow_requests_are_cut_off_and_stall_nothing(cluster):
    site = Site(cluster)
    address = ("127.0.0.1", int(site.address.split(":")[1]))
    for request, refusal in ((b"GET /" + b"a" * 100000 + b" HTTP/1.1\r\n\r\n", b"414"),
                             (b"GET / HTTP/1.1\r\nA: " + b"a" * 100000 + b"\r\n\r\n", b"431"),
                             (b"POST /api/mute HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n",
                              b"413")):
        with socket.create_connection(address, timeout=60) as connection:
            assert answer_to(connection, request)[9:12] in (refusal, b"")

    idlers = [socket.create_connection(address, timeout=60) for _ in range(100)]
    with socket.create_connection(address, timeout=60) as trickler:
        trickler.sendall(b"GET / HTTP/1.1\r\nA: ")
        site.set("b", 30)
        wait_states(cluster, b="disagrees")

        def is_cut():
            try:
                return trickler.send(b"a") == 0
            except ConnectionError:
                return True
        wait_for(is_cut, "the slow request to be cut off")
    for idler in idlers:
        with idler:
            assert answer_to(idler, b"") == b""


def test_prometheus_scrapes_it_and_its_rules_fire(cluster):
    port = free_port()
    site = Site(cluster, ["p", "q", *AWKWARD_NAMES])
    cluster.write("prometheus.yml", json.dumps({
        "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"}, "rule_files": [str(RULES)],
        "scrape_configs": [{"job_name": "oddout", "static_configs": [{"targets": [site.address]}]}]}))
    cluster.spawn("prometheus", ["prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=series",
                                 f"--web.listen-address=127.0.0.1:{port}"])
    site.set(AWKWARD_NAMES[1], 30)
    site.wait_alert(event="raised")
    subprocess.run(["promtool", "check", "metrics"], input=site.request("/metrics")[1], text=True, check=True)
    subprocess.run(["promtool", "check", "rules", RULES], check=True)

    def sensors(query):
        status, body = fetch(f"http://127.0.0.1:{port}/api/v1/query?query={urllib.parse.quote(query)}")
        return status == 200 and {row["metric"]["sensor"] for row in json.loads(body)["data"]["result"]}
    wait_for(lambda: sensors("oddout_sensor_state") == set(site.names), "the scrape")
    wait_for(lambda: sensors('ALERTS{alertname="OddoutIncident"}') == {AWKWARD_NAMES[1]}, "the rule to fire")


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                 "--no-proxy-server",
                 "--disable-background-networking",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument(flag)
    driver = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
    yield driver
    driver.quit()


def wait_text(browser, selector, text):
    script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.innerText).join()"
    wait_for(lambda: text in browser.execute_script(script, selector), f"{text!r} in {selector}")


def test_the_dashboard_shows_each_monitor_and_pairs(cluster, browser):
    fleet = small_fleet(monitors={"heat": {"threshold": 2}, "twins": {"threshold": 1, "query": "pairs"}})
    fleet["nodes"]["d"]["generator"]["base"] = 21.5
    start(cluster, fleet)
    wait_states(cluster, a="agrees")
    browser.get(f"http://{fleet['coordinator']['http']}/")
    wait_text(browser, "#incidents", "a and d (twins) are dissimilar")
    wait_text(browser, "#sensors", "agrees")
    browser.find_element(By.ID, "monitor").send_keys("twins")
    wait_text(browser, "#sensors .row:first-child", "dissimilar")
    assert browser.get_log("browser") == []


def test_the_dashboard_shows_a_fault_as_it_appears(cluster, browser):
    name = AWKWARD_NAMES[0]
    site = Site(cluster, [*"abcdefgh", *AWKWARD_NAMES], gossip={"every": "1s"})

    def see(selector, text):
        wait_text(browser, selector, text)

    def click(selector):
        browser.execute_script("document.querySelector(arguments[0]).click()", selector)

    browser.get(f"http://{site.address}/")
    see("#sensors", name)
    see("#incidents-title", "No open incidents")
    site.set(name, 60)
    see("#incidents", f"{name} disagrees")
    see("#sensors .row:first-child", "disagrees")
    see("#findings", f"isolated: {name}")
    red, green = browser.execute_script("""const strip = document.querySelector("#sensors canvas");
        return [...strip.getContext("2d").getImageData(strip.width - 1, 0, 1, 1).data]""")[:2]
    assert red > 2 * green
    assert browser.get_log("browser") == []
    assert all(resource["name"].startswith(f"http://{site.address}/") for resource in browser.execute_script(
        "return performance.getEntriesByType('resource').map((entry) => entry.toJSON())"))

    click("#incidents button")
    browser.find_element(By.ID, "token").send_keys(site.token() + "\n")
    see("#incidents", "muted until")
    assert [mute["name"] for mute in cluster.status()["mutes"]] == [name]
    browser.find_element(By.ID, "search").send_keys("=1")
    see("#sensors .row:first-child", "=1+1")

    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 360, "height": 740, "deviceScaleFactor": 2, "mobile": True})
    wait_for(lambda: browser.execute_script("return document.documentElement.scrollWidth") == 360,
             "a narrow page")
    site.coordinator.kill()
    see("#warnings", "The coordinator does not answer")
