#!/usr/bin/python3
"""The gossip paper's experiments through `oddout gossip`, beside plain push-sum: tables and plots.

Push-sum is the same command with one cluster. It takes about five minutes."""
import argparse
import csv
import resource
import sys
from pathlib import Path
from typing import Iterable, Sequence

import matplotlib.pyplot as plt
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))

from gossip_cases import (DISTRIBUTIONS, Picture, contaminated, drawn, estimated_cdf, fence,  # noqa: E402
                          field, gossip, ks_distances, mean_errors, outlier_weight, replay_costs, two_loads)
from harness import BUILD, DATA  # noqa: E402

PAPER_KS = {"uniform": 0.029, "exponential": 0.072, "pareto": 0.095, "bimodal": 0.057}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def save(folder: Path, name: str) -> None:
    plt.tight_layout()
    plt.savefig(folder / f"gossip-{name}.png", dpi=70)
    plt.close()


def distributions(seeds: range, folder: Path) -> None:
    table = []
    for axes, (name, (_, truth)) in zip(plt.subplots(1, 4, figsize=(13, 3))[1], DISTRIBUTIONS.items()):
        distances = []
        for seed in seeds:
            rows = drawn(name, seed)
            pictures = gossip(rows, 50, seed=seed)
            distances.append(ks_distances(pictures, rows, truth))
        points = np.linspace(np.min(rows), np.quantile(rows, 0.995), 300)
        axes.plot(points, truth(points), "k--", label="true")
        axes.plot(points, estimated_cdf(pictures[0], points), label="one node's picture")
        axes.plot(points, estimated_cdf(gossip(rows, 1)[0], points), ":", label="push-sum's normal")
        axes.set(title=name)
        table.append([name, *np.max(distances, axis=0), np.mean(distances, axis=0)[1], str(PAPER_KS[name])])
    axes.legend()
    save(folder, "distributions")
    print_table(["k = 50, worst node", "From the samples, worst seed", "From the truth, worst seed",
                 "From the truth, mean", "The paper"], table)


def robust_row(separation: float, seeds: range, *flags: object) -> list[float]:
    """The worst error of any node and seed; then the means of the error, of push-sum's, and of the misses."""
    measured = []
    for seed in seeds:
        rows = contaminated(separation, seed)
        pictures = gossip(rows, 2, *flags, seed=seed)
        errors = mean_errors(pictures, rows[:950])
        plain = mean_errors(gossip(rows, 1, *flags, seed=seed), rows[:950])
        missed = np.mean([not picture["unusual"] for picture in pictures if picture["row"] >= 950])
        measured.append([errors.max(), errors.mean(), plain.mean(), missed])
    return [np.max(measured, axis=0)[0], *np.mean(measured, axis=0)[1:]]


def robust_mean(seeds: range, folder: Path) -> None:
    separations = [0, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25]
    results = np.array([robust_row(separation, seeds) for separation in separations])
    left, middle, right = plt.subplots(1, 3, figsize=(13, 3.4))[1]
    left.plot(separations, results[:, 1], label="without outliers")
    left.plot(separations, results[:, 2], "--", label="push-sum")
    left.set(xlabel="separation", ylabel="error of the mean")
    left.legend()
    middle.plot(separations, results[:, 3])
    middle.set(xlabel="separation", ylabel="share of bad samples missed")
    rows, rounds = contaminated(10, seeds[0]), [1, 2, 3, 4, 6, 8, 10, 12, 15, 20, 25, 30]
    for clusters, name in [(2, "without outliers"), (1, "push-sum")]:
        for crash, style in [(0, "-"), (0.05, "--")]:
            errors = [mean_errors(gossip(rows, clusters, "--crash", crash, rounds=count), rows[:950]).mean()
                      for count in rounds]
            right.plot(rounds, errors, style, label=name + (", 5% crash a round" if crash else ""))
    right.set(xlabel="round", ylabel="error at separation 10")
    right.legend()
    save(folder, "robust-mean")
    print_table(["k = 2, separation", "Error, worst node and seed", "Mean error", "Push-sum", "Missed"],
                [*([separation, *row] for separation, row in zip(separations, results)),
                 ["10, 30% loss", *robust_row(10, seeds, "--loss", 0.3)],
                 ["10, 5% crash a round", *robust_row(10, seeds, "--crash", 0.05)]])


def keeps_lone_sample(picture: Picture) -> bool:
    return any(cluster["outlier"] and cluster["mean"] == [0, 10] for cluster in picture["clusters"])


def special_cases(seeds: range, _: Path) -> None:
    table = []
    for clusters in (2, 8):
        kept, clean, loads = [], [], []
        for seed in seeds:
            rows = contaminated(0, seed, bad=0)
            clean.append(mean_errors(gossip(rows, clusters, seed=seed), rows).max())
            kept.append(sum(map(keeps_lone_sample, gossip([*rows[1:], [0, 10]], clusters, seed=seed))))
            loads.append(max(map(outlier_weight, gossip(two_loads(seed), clusters, seed=seed))))
        table.append([clusters, min(kept), max(clean), max(loads)])
    print_table(["k, worst seed", "Nodes that keep a lone sample at 10 sigma", "Error on clean samples",
                 "Outlier weight with two real groups"], table)


def fence_by_the_woods(seeds: range, folder: Path) -> None:
    rows = fence(seeds[0])
    plt.figure(figsize=(7, 4))
    plt.plot(*np.array(rows).T, ".", color="silver", markersize=3)
    angles = np.linspace(0, 2 * np.pi, 60)
    for cluster in gossip(rows, 7)[0]["clusters"]:
        variances, directions = np.linalg.eigh(cluster["covariance"])
        outline = 2 * directions * np.sqrt(np.abs(variances)) @ np.array([np.cos(angles), np.sin(angles)])
        plt.plot(*(outline.T + cluster["mean"]).T, color="C3" if cluster["outlier"] else "C0")
    plt.gca().set(xlabel="position along the fence", ylabel="temperature", title="k = 7; outliers in red")
    save(folder, "fence")


def unit_disk(seeds: range, _: Path) -> None:
    rows = field(seeds[0])
    readings = [row[2:] for row in rows]
    runs = ((rounds, gossip(rows, 8, "--position", "a,b", "--radius", 0.1, rounds=rounds))
            for rounds in (30, 100, 300, 800))
    print_table(["Unit disk, radius 0.1, rounds", "Error of the mean, worst node", "KS distance, worst node"],
                ([rounds, mean_errors(pictures, readings).max(), ks_distances(pictures, readings)[0]]
                 for rounds, pictures in runs))


def recorded(_: range, __: Path) -> None:
    if not (DATA / "traces").is_dir():
        print(f"\nSkipped PlanetLab and Intel: no recorded data in {DATA}")
        return
    with open(DATA / "traces" / "planetlab-cpu.csv") as file:
        trace = list(csv.reader(file))[1:]
    table = []
    for epoch in (0, 96, 192, 287):
        rows = [[float(cell)] for cell in trace[epoch][1:]]
        early, late = gossip(rows, 50, rounds=10), gossip(rows, 50)
        table.append([epoch, ks_distances(early, rows)[0], ks_distances(late, rows)[0],
                      np.ptp([picture["mean"] for picture in late])])
    print_table(["PlanetLab CPU, row", "KS, 10 rounds", "KS, 30 rounds", "Spread of the nodes' means"], table)
    print_table(["Intel temperature, sensors", "Added datagrams, %", "Added IP bytes, %"],
                ([count, *(f"{100 * share:.2f}" for share in replay_costs(DATA, count))] for count in (5, 8)))


def cpu_seconds(count: int) -> str:
    rows = drawn("bimodal", 1, count)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    gossip(rows, 50)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.2f}"


def speed(_: range, __: Path) -> None:
    print_table(["Nodes, k = 50, 30 rounds, --json", "CPU seconds"],
                ([count, cpu_seconds(count)] for count in (100, 1000, 10000)))


def main() -> None:
    parts = {part.__name__: part for part in (distributions, robust_mean, special_cases, fence_by_the_woods,
                                              unit_disk, recorded, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plots", type=Path, default=BUILD / "plots", help="the folder for the plots")
    arguments = parser.parse_args()
    arguments.plots.mkdir(parents=True, exist_ok=True)
    plt.switch_backend("agg")
    for name in arguments.only:
        parts[name](range(11, 11 + arguments.seeds), arguments.plots)


if __name__ == "__main__":
    main()
