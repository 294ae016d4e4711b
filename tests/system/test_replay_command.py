"""The flags and outputs of `oddout replay`, and `oddout suggest`."""
import json
import math
import random
from datetime import datetime, timedelta

import pytest

from harness import oddout
from harness_replay import refusal, replay, rows_of, saved


def trace(folder, columns, first=0, dated=False):
    def when(i):
        return f"{datetime(2024, 3, 12) + timedelta(minutes=i):%F %T}" if dated else first + i
    rows = [["time" if dated else "epoch", *columns]]
    rows += [[when(i), *row] for i, row in enumerate(zip(*columns.values()))]
    return saved(folder / "trace.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))


def rooms(count=5, epochs=600):
    """Sensors that follow one wave; s1 goes its own way from epoch 300 to 399."""
    noise = random.Random(3)
    return {f"s{n}": [round(20 + 3 * math.sin(i / 5) + noise.gauss(0, 0.05)
                            + (n == 1 and 300 <= i < 400) * (15 + 9 * (i % 3)), 2) for i in range(epochs)]
            for n in range(count)}


def brute_force(columns, first, window, threshold, needed):
    rows, held = [], {}
    for t in range(window - 1, len(columns["s0"])):
        for name, own in columns.items():
            gaps = [sum(abs(own[t - i] - other[t - i]) for i in range(window)) for other in columns.values()]
            similar = sum(gap <= threshold + 1e-9 for gap in gaps) - 1
            state = "agrees" if similar >= needed else "disagrees"
            if held.get(name) != state:
                rows.append([str(first + t), name, "", state])
            held[name] = state
    return rows


@pytest.mark.sanitized
@pytest.mark.parametrize("flags", [[], ["--loss", 0.3, "--duplicate", "10%", "--late", 0.2, "--seed", 7],
                                   ["--mode", "broadcast", "--heartbeat", "off"], ["--one-node"]])
def test_verdicts_equal_brute_force_under_the_files_own_epoch_numbers(tmp_path, flags):
    columns = rooms()
    got = replay(tmp_path, trace(tmp_path, columns, first=5000), "--measure", "l1", "--window", 3,
                 "--threshold", 0.25, "--min-support", 2, *flags)
    assert rows_of(tmp_path / "out-verdicts.csv")[0] == ["epoch", "sensor", "peer", "state"]
    assert got.verdicts == brute_force(columns, 5000, 3, 0.25, 2)
    assert got.summary["changes"] == len(got.verdicts) - 5 > 50


def test_pairs_and_reasons(tmp_path):
    path = trace(tmp_path, {"a": [1, 1, 1, 1], "b": [1, 1, 9, 1], "c": [0] * 4})
    got = replay(tmp_path, path, "--sensors", "b,a", "--pairs", "--window", 2, "--threshold", 2)
    assert got.verdicts == [["1", "b", "a", "similar"], ["2", "b", "a", "dissimilar"]]
    got = replay(tmp_path, path, "--window", 2, "--threshold", 2, "--valid", "0,5", "--reasons")
    assert [row for row in got.verdicts if row[1] == "b"] == [
        ["0", "b", "", "unknown", "warming up", "true"], ["1", "b", "", "agrees", "", "true"],
        ["2", "b", "", "invalid", "out of range", "true"], ["3", "b", "", "agrees", "", "true"]]


def test_counts_add_up_and_follow_the_flags(tmp_path):
    path = trace(tmp_path, rooms())

    def run(*flags):
        return json.loads(oddout("replay", path, "--threshold", 2, "--json", *flags).stdout)
    got = run()
    assert (got["epochs"], got["sensors"], got["send_everything"]) == (600, 5, 3000)
    for total in ("datagrams", "bytes"):
        assert got[total] == sum(kind[total] for kind in got["kinds"].values())
    assert got["messages"] == got["kinds"]["update"]["datagrams"] + got["kinds"]["report"]["datagrams"]
    assert got["ip_bytes"] == got["bytes"] + 28 * got["datagrams"]
    assert run("--heartbeat", 60) == got
    assert run("--gossip")["kinds"]["gossip"]["datagrams"] > got["kinds"]["gossip"]["datagrams"] == 0
    assert run("--transport", "multicast")["messages"] < got["messages"]
    assert run("--loss", 0.3)["kinds"]["repeat"]["datagrams"] > got["kinds"]["repeat"]["datagrams"]
    assert run("--late", 1)["timely_share"] < got["timely_share"] == 1


@pytest.mark.parametrize("measure", ["linf", "l1", "l2", "l3", "cosine", "jaccard", "correlation"])
def test_the_suggested_threshold_finds_the_fault_and_nothing_else(tmp_path, measure):
    got = replay(tmp_path, trace(tmp_path, rooms()), "--measure", measure, "--window", 8).summary
    assert got["threshold_suggested"]
    (incident,) = got["incidents"]
    assert (incident["sensor"], incident["kind"]) == ("s1", "disagrees")
    assert 300 <= incident["since_epoch"] < 305 and 400 <= incident["until_epoch"] < 410


def test_the_suggested_threshold_keeps_clear_of_the_noise(tmp_path):
    noise = random.Random(5)
    path = trace(tmp_path, {f"s{n}": [round(20 + noise.random(), 2) for _ in range(900)] for n in range(9)})
    got = replay(tmp_path, path).summary
    assert 2 <= got["threshold"] <= 4 and got["messages"] < got["send_everything"] / 20


def test_an_incident_has_its_numbers_and_hold_times(tmp_path):
    cold = {"a": [-18.3] * 60, "b": [-17.9] * 60, "c": [-18] * 10 + [-9.4] * 3 + [-18] * 17 + [-9.4] * 30}
    path = trace(tmp_path, cold, dated=True)
    assert ("1 incident\n  c disagrees since 2024-03-12 00:30 (30m, to the end): -9.4, "
            "neighbors -18.3 to -17.9; 0 of 2 within 2.0, 1 needed\n"
            ) in oddout("replay", path, "--threshold", 2).stdout
    brief = replay(tmp_path, path, "--threshold", 2, "--raise-after", "2m").summary["incidents"]
    assert [(one["since"], one["until"]) for one in brief] == [
        ("2024-03-12T00:10:00", "2024-03-12T00:13:00"), ("2024-03-12T00:30:00", None)]


def test_power_on_values_do_not_accuse_the_good_probe(tmp_path):
    probes = {f"temp{n}": [4.1] * 10 + [85.0 if n else 4.2] * 10 for n in range(4)}
    got = replay(tmp_path, trace(tmp_path, probes, dated=True), "--threshold", 2)
    assert [row[3] for row in got.verdicts[4:]] == ["unjudged", "invalid", "invalid", "invalid"]


def test_tolerance(tmp_path):
    dust = {"a": [1, 300, 0], "b": [3, 340, 150], "c": [4, 380, 160]}
    got = replay(tmp_path, trace(tmp_path, dust), "--threshold", 5, "--tolerance", "30%")
    assert got.verdicts[3:] == [["2", "a", "", "disagrees"]]


@pytest.mark.parametrize("flags", [["--groups", "warm*;cold?,odd"], ["--nearest", 2], ["--radius", 5]])
def test_neighborhoods(tmp_path, flags):
    """`odd` reads like the warm sensors and stands among the cold ones."""
    places = {"warm1": 0, "warm2": 1, "warm3": 2, "cold1": 100, "cold2": 101, "odd": 102}
    path = trace(tmp_path, {name: [4 if "cold" in name else 20] * 3 for name in places})
    positions = saved(tmp_path / "at.csv", "name,x,y\n" + "".join(f"{n},{x},7\n" for n, x in places.items()))
    got = replay(tmp_path, path, "--threshold", 2, *flags,
                 *([] if "--groups" in flags else ["--positions", positions]))
    assert [row[1] for row in got.verdicts if row[3] != "agrees"] == ["odd"]


@pytest.mark.sanitized
@pytest.mark.parametrize("spelling", ["KÜHL 1", "Ku\u0308hl 1", "Kühl\u00a01"])
def test_a_name_is_found_in_another_spelling(tmp_path, spelling):
    path = trace(tmp_path, {"Kühl 1": [30] * 3, "b": [20] * 3, "c": [20] * 3})
    positions = saved(tmp_path / "at.csv", f"name,x,y\n{spelling},0,0\nb,1,0\nc,2,0\n")
    fleet = saved(tmp_path / "fleet.yaml",
                  f"nodes: {{box: {{sensors: [{spelling}, b, c]}}}}\nmonitors: {{m: {{threshold: 2}}}}")
    names = f"{spelling},b,c"
    for flags in (["--positions", positions], ["--groups", names], ["--sensors", names]):
        assert ["0", "Kühl 1", "", "disagrees"] in replay(tmp_path, path, "--threshold", 2, *flags).verdicts
    assert ["0", spelling, "", "disagrees"] in replay(tmp_path, path, "--fleet", fleet).verdicts


def test_one_column_never_feeds_two_sensors(tmp_path):
    path = trace(tmp_path, {"a": [30] * 3, "b": [20] * 3, "c": [20] * 3})
    fleet = saved(tmp_path / "f.yaml", "nodes: {box: {sensors: [a, A, b, c]}}\nmonitors: {m: {threshold: 2}}")
    states = {row[1]: row[3] for row in replay(tmp_path, path, "--fleet", fleet).verdicts}
    assert states == {"a": "disagrees", "A": "stale", "b": "agrees", "c": "agrees"}


@pytest.mark.parametrize("flags, message", [
    ("--threshold abc", "--threshold"), ("--threshold -1", "outside the range"), ("--measure l0.5", "order"),
    ("--measure cosine --threshold 2", "from -1 to 1"), ("--measure correlation", "window of 1"),
    ("--window 121", "datagram"), ("--window 0", "--window"), ("--min-support 5", "impossible"),
    ("--pairs --min-support 1", "--pairs"), ("--sensors s0,s9", "'s9'"), ("--mode fast", "mode"),
    ("--loss 1", "--loss"), ("--heartbeat 0", "--heartbeat"), ("--nearest 2", "--positions"),
    ("--fleet f.yaml --window 2", "fleet file"), ("--bogus", "not a flag"), ("absent.csv", "absent.csv"),
    ("--verdicts absent/v.csv", "absent/v.csv"), ("--verdicts trace.csv", "overwritten"),
])
def test_wrong_calls(tmp_path, flags, message):
    path = trace(tmp_path, rooms(epochs=5))
    before = path.read_bytes()
    assert message in refusal(path, *flags.split(), cwd=tmp_path)
    assert path.read_bytes() == before


def test_a_fleet_file_sets_offsets_and_monitors(tmp_path):
    path = trace(tmp_path, {"a": [20] * 9, "b": [21] * 9, "c": [30] * 9, "spare": [0] * 9}, dated=True)
    fleet = saved(tmp_path / "fleet.yaml", """
nodes: {gateway: {sensors: {a: {}, b: {}, c: {offset: -9}, d: {}}}}
monitors: {loose: {threshold: 2}, tight: {threshold: 0.5}}
""")
    got = replay(tmp_path, path, "--fleet", fleet)
    assert {(row[1], row[4]): row[3] for row in got.verdicts if row[3] != "agrees"} == {
        ("a", "tight"): "disagrees", ("d", "loose"): "stale", ("d", "tight"): "stale"}
    assert "not in the fleet: spare" in got.summary["notes"]
    assert got.summary["kinds"]["gossip"]["datagrams"] == 0


@pytest.mark.sanitized
def test_suggest_corrects_an_offset_but_not_a_fault(tmp_path):
    columns = rooms(7)
    columns["no: #1 {x}"] = [round(value + 0.15, 2) for value in columns.pop("s2")]
    columns["s3"] = [round(value - 9, 2) for value in columns["s3"]]
    path, fleet = trace(tmp_path, columns, dated=True), tmp_path / "fleet.yaml"
    oddout("suggest", path, "--output", fleet)
    oddout("check", fleet)
    assert "# 2 incidents\n" in fleet.read_text()
    got = replay(tmp_path, path, "--fleet", fleet)
    assert [incident["sensor"] for incident in got.summary["incidents"]] == ["s3", "s1"]
    assert got.readings["no: #1 {x}"][0] == pytest.approx(columns["no: #1 {x}"][0] - 0.15, abs=0.04)
    assert f"# Traffic: {got.summary['datagrams']:,} datagrams" in fleet.read_text()
    assert "exists" in oddout("suggest", path, "--output", fleet, status=2).stderr


@pytest.mark.parametrize("flags", [[], "--quantity t,h --measure l2 --window 2 --valid 0,99".split()])
def test_suggest_finds_neighborhoods_among_many_sensors(tmp_path, flags):
    """Ten cold sensors among forty would all disagree if each were compared with all."""
    columns = {f"{name}_{quantity}": [round(value - 15 * (n >= 30), 2) for value in values]
               for n, (name, values) in enumerate(rooms(40, 450).items())
               for quantity in ("th" if flags else "t")}
    path = trace(tmp_path, columns, dated=True)
    fleet = saved(tmp_path / "fleet.yaml", oddout("suggest", path, *flags).stdout)
    oddout("check", fleet, "--no-key")
    got = replay(tmp_path, path, "--fleet", fleet).summary
    assert [incident["sensor"] for incident in got["incidents"]] == ["s1" if flags else "s1_t"]
    assert got["threshold"] < 2
