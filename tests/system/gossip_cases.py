"""The experiments of the gossip paper, as samples for `oddout gossip` and as measures of its result."""
import json
import math
import random
import tempfile
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from harness import oddout

NODES = 1000
Rows = Sequence[Sequence[float]]
Picture = dict[str, Any]
Numbers = NDArray[Any]

_GRID = np.linspace(-8, 8, 8001)
_NORMAL = np.array([math.erfc(-z / math.sqrt(2)) / 2 for z in _GRID])


def normal_cdf(z: Numbers) -> Numbers:
    shares: Numbers = np.interp(z, _GRID, _NORMAL)
    return shares


# For each: how to draw a sample, and the true cumulative distribution.
DISTRIBUTIONS: dict[str, tuple[Callable[[random.Random], float], Callable[[Numbers], Numbers]]] = {
    "uniform": (lambda r: r.random(), lambda x: np.clip(x, 0, 1)),
    "exponential": (lambda r: r.expovariate(1.5), lambda x: np.asarray(1 - np.exp(-1.5 * x.clip(0)))),
    "pareto": (lambda r: r.paretovariate(5), lambda x: 1 - np.power(np.maximum(x, 1), -5.0)),
    "bimodal": (lambda r: r.gauss(5, 1) if r.random() < 0.5 else r.gauss(8, 0.5),
                lambda x: (normal_cdf(x - 5) + normal_cdf((x - 8) / 0.5)) / 2),
}


def drawn(distribution: str, seed: int, count: int = NODES) -> Rows:
    source = random.Random(seed)
    return [[DISTRIBUTIONS[distribution][0](source)] for _ in range(count)]


def contaminated(separation: float, seed: int, bad: int = 50) -> Rows:
    """Standard normal samples in two dimensions, and at the end `bad` ones around (0, separation)."""
    source = random.Random(seed)
    good = [[source.gauss(0, 1), source.gauss(0, 1)] for _ in range(NODES - bad)]
    return good + [[source.gauss(0, 0.1 ** 0.5), source.gauss(separation, 0.1 ** 0.5)] for _ in range(bad)]


def two_loads(seed: int) -> Rows:
    source = random.Random(seed)
    return [[source.gauss(99 if node % 3 == 0 else 1, 0.3)] for node in range(NODES)]


def fence(seed: int) -> Rows:
    """Position and temperature along a fence: shade, sun, and a right end that is close to a fire."""
    source = random.Random(seed)
    rows = []
    for node in range(NODES):
        center, level, slope = [(20, 18, 0), (55, 26, 0), (88, 55, 1.2)][(node >= 400) + (node >= 800)]
        along = source.gauss(0, 5 if slope else 8)
        rows.append([center + along, level + slope * along + source.gauss(0, 3 if slope else 1)])
    return rows


def field(seed: int, count: int = NODES) -> Rows:
    """x, y and a reading that rises from west to east, which is the slowest case for neighbors."""
    source = random.Random(seed)
    places = [(source.random(), source.random()) for _ in range(count)]
    return [[x, y, 20 + 2 * x + source.gauss(0, 0.5)] for x, y in places]


def table(rows: Rows) -> str:
    header = ",".join("abcdefghi"[:len(rows[0])])
    return "".join(line + "\n" for line in [header, *(",".join(map(repr, row)) for row in rows)])


def gossip(rows: Rows, clusters: int, *flags: object, rounds: int = 30, seed: int = 1) -> list[Picture]:
    """Each surviving node's picture."""
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(table(rows))
        file.flush()
        done = oddout("gossip", file.name, "--json", "--clusters", clusters, "--rounds", rounds,
                      "--seed", seed, *flags)
    pictures: list[Picture] = json.loads(done.stdout)["nodes"]
    return pictures


def mean_errors(pictures: list[Picture], good: Rows) -> Numbers:
    """For each node, the distance of its mean without outliers from the mean of the good samples."""
    errors: Numbers = np.linalg.norm(np.array([p["mean"] for p in pictures]) - np.mean(good, axis=0), axis=1)
    return errors


def outlier_weight(picture: Picture) -> float:
    return float(sum(cluster["weight"] for cluster in picture["clusters"] if cluster["outlier"]))


def estimated_cdf(picture: Picture, points: Numbers) -> Numbers:
    weight, mean, variance = np.array(
        [(c["weight"], c["mean"][0], c["covariance"][0][0]) for c in picture["clusters"]]).T
    deviation = np.maximum(np.sqrt(variance), 1e-300)
    shares: Numbers = weight @ normal_cdf((points - mean[:, None]) / deviation[:, None])
    return shares


def ks_distances(pictures: list[Picture], rows: Rows,
                 *truths: Callable[[Numbers], Numbers]) -> list[float]:
    """At the worst node: the Kolmogorov-Smirnov distance from the samples, then from each distribution."""
    samples = np.sort(np.array(rows)[:, 0])
    step = 1e-9 * (samples[-1] - samples[0])
    points = np.concatenate([samples - step, samples + step])  # both sides of every jump
    references = [np.searchsorted(samples, points) / len(samples), *(truth(points) for truth in truths)]
    estimates = np.array([estimated_cdf(picture, points) for picture in pictures])
    return [float(np.abs(estimates - reference).max()) for reference in references]


def replay_costs(data: Path, sensors: int) -> tuple[float, float]:
    """What default gossip adds on the Intel temperature trace, in datagrams and in IP bytes, as shares of
    sending every reading once as a bare double in an envelope."""
    trace = data / "traces" / "intel-temperature.csv"
    with trace.open() as file:
        names = file.readline().strip().split(",")[1:1 + sensors]
    call = ["replay", trace, "--sensors", ",".join(names), "--measure", "l1", "--threshold", 5, "--window", 3,
            "--min-support", 2, "--json"]
    without, with_it = json.loads(oddout(*call).stdout), json.loads(oddout(*call, "--gossip").stdout)
    datagrams, payload = (with_it[key] - without[key] for key in ("datagrams", "bytes"))
    readings, headers, envelope = without["epochs"] * sensors, 28, 27
    return datagrams / readings, (payload + headers * datagrams) / (readings * (headers + envelope + 8))
