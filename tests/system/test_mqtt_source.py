"""The MQTT source against a real broker."""
import subprocess
import time

import pytest

from harness import Cluster, wait_for
from harness_feeds import Broker, feed_until, make_certificate, start_gateway
from harness_fleet import wait_agreement, wait_states


@pytest.mark.sanitized
def test_one_subscription_serves_many_sensors_across_a_restart(cluster: Cluster) -> None:
    broker = Broker(cluster)
    names = ["house1/Bench North", "house1/Bench South", "Tür"]
    mqtt = {"broker": broker.address, "subscribe": "zigbee2mqtt/#", "topic": "zigbee2mqtt/{sensor}"}
    _, node = start_gateway(cluster, {"mqtt": mqtt, "field": "temperature", "sensors": names})
    node.wait_event("source_trouble")
    broker.start()
    node.wait_event("subscribed")
    broker.publish("zigbee2mqtt/bridge/state", "online")
    for name in names:
        broker.publish(f"zigbee2mqtt/{name}", {"humidity": 71.4, "temperature": 18.62})
        broker.publish(f"zigbee2mqtt/{name}", {"battery": 90})
    wait_agreement(cluster, names)
    assert not node.events("bad_reading")

    broker.stop()
    broker.start()
    node.wait_event("subscribed", count=2)
    for payload in ["None", "", "{" + " " * 200_000, {"temperature": 30}]:
        broker.publish("zigbee2mqtt/Tür", payload)
    wait_states(cluster, **{"Tür": "disagrees", names[0]: "agrees"})
    assert node.events("bad_reading")[-1]["rejected"] == 3
    assert node.stop() == 0


def test_an_old_payload_does_not_revive_a_sensor(cluster: Cluster) -> None:
    broker = Broker(cluster)
    broker.start()
    broker.publish("t/retained", "20", "--retain")
    broker.publish("t/dated", {"value": 20, "last_seen": time.time() * 1000}, "--retain")
    _, node = start_gateway(cluster, {"mqtt": {"broker": broker.address, "topic": "t/{sensor}"},
                                      "sensors": ["live", "retained", "dated", "old"]}, min_support=1)
    node.wait_event("subscribed")
    broker.publish("t/old", {"value": 20, "last_seen": (time.time() - 3600) * 1000})
    broker.publish("t/dated", {"value": 99, "last_seen": (time.time() - 600) * 1000})
    broker.publish("t/live", "20")
    wait_states(cluster, live="agrees", dated="agrees")
    assert cluster.states() == {"live": "agrees", "dated": "agrees", "retained": "stale", "old": "stale"}


def test_a_probe_keeps_its_name_and_offset_when_its_number_shifts(cluster: Cluster) -> None:
    broker = Broker(cluster)
    broker.start()
    sensors = {"a": {"id": "0A1B"}, "b": {"id": "0A2B", "offset": -10}, "c": {"id": "0A3B"}}
    start_gateway(cluster, {"mqtt": {"broker": broker.address, "topic": "tele/+/SENSOR"}, "max_age": "2s",
                            "field": "DS18B20*.Temperature", "match": {"Id": "{id}"}, "sensors": sensors})

    def publish(probes: list[tuple[str, float]]) -> None:
        numbered = {f"DS18B20-{number}": {"Id": name, "Temperature": value}
                    for number, (name, value) in enumerate(probes, 1)}
        broker.publish("tele/cold1/SENSOR", {**numbered, "TempUnit": "C"})
    probes = [("0A1B", -18.3), ("0A2B", -8.1), ("0A3B", -18.0)]
    feed_until(cluster, lambda: publish(probes), dict.fromkeys("abc", "agrees"))
    feed_until(cluster, lambda: publish(probes[1:]), {"a": "stale", "b": "agrees", "c": "agrees"})


@pytest.mark.parametrize("change, complaint", [
    ({}, None),
    ({"password_file": "wrong"}, "not authorised"),
    ({"ca_file": "other.pem"}, "certificate verify failed"),
    ({"ca_file": None}, "certificate verify failed"),
    ({"host": "localhost"}, "host name verification failed"),
])
def test_login_and_tls(cluster: Cluster, change: dict[str, str], complaint: str) -> None:
    for name in ["broker", "other", "client"]:
        make_certificate(cluster, name)
    cluster.write("right", "open sesame\r\n")
    cluster.write("wrong", "let me in\n")
    subprocess.run(["mosquitto_passwd", "-c", "-b", "users", "oddout", "open sesame"], cwd=cluster.folder,
                   check=True)
    broker = Broker(cluster, "certfile broker.pem\nkeyfile broker.key\ncafile client.pem\n"
                             "require_certificate true\npassword_file users\n")
    broker.client_flags = ["--cafile", "broker.pem", "--cert", "client.pem", "--key", "client.key",
                           "-u", "oddout", "-P", "open sesame"]
    broker.start()
    mqtt = {"host": "127.0.0.1", "topic": "t/{sensor}", "username": "oddout", "password_file": "right",
            "tls": "true", "ca_file": "broker.pem", "certificate_file": "client.pem",
            "key_file": "client.key", **change}
    mqtt["broker"] = f"{mqtt.pop('host')}:{broker.port}"
    _, node = start_gateway(cluster, {"mqtt": {key: value for key, value in mqtt.items() if value},
                                      "sensors": list("ab")})
    if complaint:
        wait_for(lambda: complaint in node.text(), complaint)
        assert not node.events("subscribed")
    else:
        feed_until(cluster, lambda: [broker.publish(f"t/{name}", "20") for name in "ab"], {"a": "agrees"})
    assert node.stop() == 0
    assert "sesame" not in node.text()
