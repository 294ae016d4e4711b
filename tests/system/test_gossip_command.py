"""`oddout gossip`: the paper's experiments with 1,000 nodes and 30 rounds, and files that are not clean."""
import csv
import json
import math

import numpy as np
import pytest

from gossip_cases import (DISTRIBUTIONS, contaminated, drawn, fence, field, gossip, ks_distances, mean_errors,
                          outlier_weight, table, two_loads)
from harness import oddout

SIX_ROOMS = "room,temperature\nhall,20.1\nkitchen,20.9\nstudy,19.6\nattic,20.4\ncellar,19.9\nsauna,85.5\n"


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_distributions(distribution):
    rows = drawn(distribution, seed=1)
    pictures = gossip(rows, 50)
    assert len(pictures) == 1000 and all(len(picture["clusters"]) <= 50 for picture in pictures)
    assert ks_distances(pictures, rows)[0] <= 0.012


@pytest.mark.parametrize("separation, flags, limit", [
    (5, [], 0.05), (7, [], 0.02), (12, [], 0.02), (25, [], 0.02),
    (10, ["--loss", 0.3], 0.02), (10, ["--crash", 0.05], 0.05)])
def test_robust_mean(separation, flags, limit):
    rows = contaminated(separation, seed=separation)
    pictures = gossip(rows, 2, *flags)
    assert all(len(picture["clusters"]) == 2 for picture in pictures)
    assert len(pictures) == pytest.approx(1000 * 0.95 ** 30 if "--crash" in flags else 1000, abs=40)
    assert mean_errors(pictures, rows[:950]).max() <= limit


def test_one_cluster_is_plain_averaging():
    rows = contaminated(10, seed=1)
    pictures = gossip(rows, 1)
    assert mean_errors(pictures, rows).max() < 1e-4
    assert mean_errors(pictures, rows[:950]).min() > 0.45


@pytest.mark.parametrize("clusters", [2, 8])
def test_one_bad_sample_stays_its_own_cluster(clusters):
    pictures = gossip([*contaminated(0, seed=2, bad=0)[1:], [0, 10]], clusters)
    kept = [any(c["outlier"] and c["mean"] == [0, 10] and c["weight"] == pytest.approx(0.001, rel=0.1)
                for c in picture["clusters"]) for picture in pictures]
    assert sum(kept) >= 990
    assert pictures[-1]["unusual"]


def test_clean_samples():
    rows = contaminated(0, seed=3, bad=0)
    assert mean_errors(gossip(rows, 2), rows).max() <= 0.02


@pytest.mark.parametrize("clusters", [2, 8])
def test_two_real_groups_are_not_outliers(clusters):
    for picture in gossip(two_loads(seed=2), clusters):
        assert outlier_weight(picture) == 0
        assert all(min(abs(c["mean"][0] - 1), abs(c["mean"][0] - 99)) < 2 for c in picture["clusters"])
        assert 0.33 < sum(c["weight"] for c in picture["clusters"] if c["mean"][0] > 50) < 0.34


def test_fence_by_the_woods():
    rows = np.array(fence(seed=1))
    pictures = gossip(rows.tolist(), 7)
    for picture in pictures[::50]:
        for part, low, high in [(rows[:400], 0, 22), (rows[400:800], 22, 31), (rows[800:], 31, 99)]:
            clusters = [c for c in picture["clusters"] if low < c["mean"][1] <= high]
            weights, means = (np.array([c[key] for c in clusters]) for key in ("weight", "mean"))
            covariance = np.cov(means.T, aweights=weights, bias=True) if len(clusters) > 1 else 0
            covariance += np.average([c["covariance"] for c in clusters], axis=0, weights=weights)
            assert weights.sum() == pytest.approx(len(part) / 1000, abs=0.005)
            assert np.average(means, axis=0, weights=weights) == pytest.approx(part.mean(axis=0), abs=0.3)
            assert covariance == pytest.approx(np.cov(part.T), rel=0.1, abs=0.5)
    assert sum(p["unusual"] for p in pictures[800:]) >= 195 and sum(p["unusual"] for p in pictures[:800]) <= 2


def test_converges_on_a_unit_disk_graph():
    rows = field(seed=1, count=200)
    good = [row[2:] for row in rows[5:]]
    rows = [[x, y, reading + 15] for x, y, reading in rows[:5]] + rows[5:]
    errors = [mean_errors(gossip(rows, 4, "--position", "a,b", "--radius", 0.2, rounds=rounds), good).max()
              for rounds in (10, 300)]
    assert errors[0] > 0.3 and errors[1] < 0.03


def test_converges_on_planetlab(data):
    with open(data / "traces" / "planetlab-cpu.csv") as file:
        rows = [[float(cell)] for cell in list(csv.reader(file))[150][1:]]
    pictures = gossip(rows, 50)
    assert ks_distances(pictures[::10], rows)[0] <= 0.02
    assert np.ptp([picture["mean"][0] for picture in pictures]) < 0.1


def run_on(text, *flags, status=0):
    return oddout("gossip", "-", *flags, input=text, status=status)


@pytest.mark.sanitized
def test_report_names_the_unusual_node():
    report = run_on(SIX_ROOMS, "--rounds", 30, "--loss", 0.2).stdout
    lines = [" ".join(line.split()) for line in report.splitlines()]
    assert "mean without outliers 20.18" in lines
    assert lines[-2:] == ["Unusual, each by its own picture:", "sauna 85.5"]


def test_a_spreadsheet_gives_the_same_pictures():
    saved = "\ufeffRooms\r\n\r\n" + SIX_ROOMS.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    assert run_on(saved + "Total;186,4\r\n", "--json").stdout == run_on(SIX_ROOMS, "--json").stdout


def test_node_numbers_are_no_dimension():
    assert json.loads(run_on("node,load\n1,0.5\n2,0.75\n", "--json").stdout)["dimensions"] == ["load"]


@pytest.mark.sanitized
@pytest.mark.parametrize("rows, mean", [
    ([[3.5, -1]] * 50, [3.5, -1]),
    ([[n, 2 * n] for n in range(51)], [25, 50]),
    ([[n % 3, 0] for n in range(51)] + [[1e300, 0]], [1, 0]),
    ([[n % 3, 0] for n in range(51)] + [[1e99, -1e99]], [1, 0]),
    ([[7, 8]], [7, 8])])
def test_degenerate_samples(rows, mean):
    pictures = gossip(rows, 3)
    assert len(pictures) == len(rows)
    for picture in pictures:
        assert picture["mean"] == pytest.approx(mean, abs=0.01)
        assert sum(cluster["weight"] for cluster in picture["clusters"]) == pytest.approx(1)
        assert all(math.isfinite(n) for c in picture["clusters"] for n in sum(c["covariance"], c["mean"]))


def test_a_node_without_a_reading_still_learns():
    done = run_on(SIX_ROOMS + "shed,\n", "--json", "--rounds", 30)
    assert ":8: a reading is missing" in done.stderr
    assert json.loads(done.stdout)["nodes"][6]["mean"] == pytest.approx([20.18], abs=0.001)


def test_nothing_is_left_when_all_crash():
    assert json.loads(run_on(SIX_ROOMS, "--crash", 1, "--json").stdout)["nodes"] == []


@pytest.mark.parametrize("text, flags, message", [
    (SIX_ROOMS + "shed,2x0\n", [], ":8: '2x0' in column temperature is not a number"),
    ("a,b\nx,y\n", [], "no rows of numbers"),
    (table([list(range(9))] * 3), [], "up to 8 dimensions"),
    (table([list(range(8))] * 3), ["--clusters", 21], "cannot be sent in 8 dimensions: the most is 20"),
    ("a\n" + "1\n" * 20001, [], "more than 20000 nodes"),
    (SIX_ROOMS, ["--dimensions", "wind"], "no column 'wind'"),
    (SIX_ROOMS, ["--loss", "2"], "--loss takes a number from 0 to 1"),
    (SIX_ROOMS, ["--clusters", "0"], "--clusters takes"),
    (SIX_ROOMS, ["--radius", "1"], "go together")], ids=range(9))
def test_refusals(text, flags, message):
    assert message in run_on(text, *flags, status=2).stderr
