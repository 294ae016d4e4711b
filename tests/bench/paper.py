#!/usr/bin/python3
"""oddout's traffic beside the geometric paper's modes and two central schemes, as Markdown and plots."""
import argparse
import itertools
import random
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Callable, Iterable, Sequence

import paper_sweeps
from paper_replay import (PAPER_MODES, TRANSPORTS, Setting, contenders, hovering, message_bound, messages,
                          paper_best, read_baseline, replay, replay_ahead, write_trace)
from paper_truth import READING_BYTES, Central, deadband, read_trace, wrong_verdicts
from plots import draw

from harness import BUILD, DATA

TRACES = DATA / "traces"
TEMPERATURE = Setting(TRACES / "intel-temperature.csv", 5, 3, "l1", 5, 2)
EPOCHS_BETWEEN_VOUCHES = 1024  # with heartbeats off: a quarter of the default history


def cell_text(cell: object) -> str:
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:.2f}" if isinstance(cell, float) else str(cell)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(map(cell_text, row))} |", flush=True)


def spread(ratios: Sequence[float]) -> str:
    return f"{statistics.geometric_mean(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"


def own_best(setting: Setting, count: str = "messages") -> int:
    return paper_best(lambda mode: int(replay(setting.in_mode(mode))[count]), setting.transport)


def print_ratios(title: str, settings: Sequence[Setting], ratio: Callable[[Setting], float]) -> None:
    print_table(title, ["Query", *TRANSPORTS], (
        [query, *(spread([ratio(s.by(transport)) for s in settings if s.query() == query])
                  for transport in TRANSPORTS)]
        for query in ("outliers", "pairs")))


def print_each(title: str, settings: Sequence[Setting], ratio: Callable[[Setting], float]) -> None:
    columns = [f"{query}, {transport}" for query in ("outliers", "pairs") for transport in TRANSPORTS]
    print_table(title, ["Trace, sensors × window, measure", *columns], (
        [setting, *(ratio(query.by(transport)) for query in (setting, replace(setting, support=0))
                    for transport in TRANSPORTS)]
        for setting in settings if setting.support))


def report_baseline() -> None:
    baseline = read_baseline(DATA)
    settings = list(baseline)
    replay_ahead(run for setting in settings for run in contenders(setting).values())

    def gain(setting: Setting) -> float:
        return paper_best(baseline[setting.by("unicast")].__getitem__, setting.transport) / messages(setting)

    print_ratios("Times fewer messages than the paper's best mode in the independent model", settings, gain)
    print_each("The same for each setting", settings, gain)
    for count in ("messages", "datagrams", "bytes"):
        print_ratios(f"Times fewer {count} than the paper's best mode in oddout", settings,
                     lambda setting: own_best(setting, count) / int(replay(setting)[count]))
    print_table("Messages of the paper's modes in oddout, over the model's", ["Mode", "Ratio"], (
        [mode, spread([messages(s.in_mode(mode)) / baseline[s][mode] for s in settings])]
        for mode in PAPER_MODES))


def generated_traces(folder: Path) -> list[Setting]:
    draw_from = random.Random(7)
    steps = [[draw_from.gauss(0, 1) for _ in range(6)] for _ in range(5000)]
    walks = steps[:1]
    for step in steps[1:]:
        walks.append([0.999 * x + 0.05 * dx for x, dx in zip(walks[-1], step)])
    noise = [[i + 0.5 * dx for i, dx in enumerate(step)] for step in steps]
    return [Setting(write_trace(folder / "random-walks.csv", walks), 6, 1, "linf", 2, 2),
            Setting(write_trace(folder / "white-noise.csv", noise), 6, 4, "l2", 5, 2)]


def report_others() -> None:
    """Other sensors, windows, supports and measures than those that the defaults were chosen on."""
    with tempfile.TemporaryDirectory() as folder:
        settings = [
            Setting(TRACES / "intel-humidity.csv", 6, 1, "linf", 3, 2, first_column=2),
            Setting(TRACES / "intel-light.csv", 7, 5, "l3", 350, 1, first_column=1),
            Setting(TRACES / "stbernard-solar.csv", 5, 1, "linf", 150, 2, first_column=3),
            Setting(TRACES / "stbernard-humidity.csv", 6, 8, "l1", 90, 3, first_column=2),
            Setting(TRACES / "planetlab-cpu.csv", 30, 4, "l2", 40, 10, first_column=500),
            Setting(TRACES / "intel-light.csv", 5, 12, "cosine", 0.99, 2, first_column=3),
            Setting(TRACES / "intel-humidity.csv", 5, 24, "correlation", 0.6, 2, first_column=3),
            Setting(TRACES / "intel-temperature.csv", 5, 4, "jaccard", 0.99, 2, first_column=3),
            *generated_traces(Path(folder))]
        replay_ahead(run for setting in settings for support in (0, setting.support)
                     for run in contenders(replace(setting, support=support)).values())
        print_each("Other settings: times fewer messages than the paper's best mode in oddout", settings,
                   lambda setting: own_best(setting) / messages(setting))


def report_central() -> None:
    central = {"everything": Central(read_trace(TEMPERATURE).size, 0)}
    central |= {f"deadband of {band}": deadband(TEMPERATURE, band) for band in (0.05, 0.3)}
    rows: list[Sequence[object]] = [
        [name, scheme.messages, scheme.messages, scheme.messages * READING_BYTES, scheme.wrong]
        for name, scheme in central.items()]
    for name, setting in contenders(replace(TEMPERATURE, heartbeat="60")).items():
        rows.append([name, *(replay(setting)[count] for count in ("messages", "datagrams", "bytes")),
                     wrong_verdicts(setting)])
    print_table(f"{TEMPERATURE}, with a heartbeat every 60 epochs",
                ["Scheme", "Messages", "Datagrams", "Bytes", "Wrong sensor-epochs"], rows)


def report_heartbeats() -> None:
    print_table("Datagrams against the heartbeat", ["Heartbeat (epochs)", "At 30 s an epoch", *TRANSPORTS], (
        [beat, f"{(EPOCHS_BETWEEN_VOUCHES if beat == 'off' else int(beat)) / 2:g} min",
         *(replay(replace(TEMPERATURE, heartbeat=beat).by(way))["datagrams"] for way in TRANSPORTS)]
        for beat in ("2", "10", "20", "60", "240", "off")))


def report_loss() -> None:
    rows = []
    for transport, loss in itertools.product(TRANSPORTS, (0, 0.05, 0.2, 0.5)):
        setting = replace(TEMPERATURE, heartbeat="60", transport=transport, loss=loss)
        report = replay(setting)
        rows.append([f"{transport}, {loss:.0%}", report["datagrams"], f"{report['timely_share']:.3%}",
                     float(report["mean_repair_epochs"]), float(report["longest_repair_epochs"]),
                     wrong_verdicts(setting)])
    print_table("Under loss", ["Loss", "Datagrams", "Right within the epoch", "Mean repair (epochs)",
                               "Longest repair", "Wrong in the end"], rows)


def report_hovering() -> None:
    with tempfile.TemporaryDirectory() as folder:
        worst = hovering(Path(folder), 8, 2000)
        settings = [replace(worst, support=support).by(transport)
                    for support in (worst.support, 0) for transport in TRANSPORTS]
        print_table("For each epoch of 8 sensors that hover at the threshold",
                    ["Query", "Bound", "Messages", "Datagrams", "Messages of the paper's best"], (
                        [f"{s.query()}, {s.transport}", message_bound(s), messages(s) / 2000,
                         replay(s)["datagrams"] / 2000, own_best(s) / 2000] for s in settings))


def report_sweeps(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for name, panels in {"threshold-l1": paper_sweeps.by_threshold(TRACES, "l1"),
                         "threshold-linf": paper_sweeps.by_threshold(TRACES, "linf"),
                         "shape": paper_sweeps.by_shape(TRACES),
                         "violations": paper_sweeps.violations(TRACES)}.items():
        draw(out / f"traffic-{name}.png", panels)
        for panel in panels:
            print_table(f"{panel.title}: {panel.y_label} by {panel.x_label}",
                        ["", *(f"{x:g}" for x in panel.xs)],
                        ([line, *ys] for line, ys in panel.lines.items()))


def main() -> int:
    parts: dict[str, Callable[[], None]] = {
        "baseline": report_baseline, "others": report_others, "central": report_central,
        "heartbeats": report_heartbeats, "loss": report_loss, "hovering": report_hovering,
        "sweeps": lambda: report_sweeps(arguments.plots)}
    parser = argparse.ArgumentParser(description=__doc__, epilog="ODDOUT_DATA names the folder that holds "
                                     "traces/ and paper-baseline.csv, and ODDOUT_BUILD the build folder.")
    parser.add_argument("--only", choices=parts, action="append", help="run this part; may be repeated")
    parser.add_argument("--plots", type=Path, default=BUILD / "plots", help="where the plots go")
    arguments = parser.parse_args()
    for part in arguments.only or parts:
        if part == "hovering" or TRACES.is_dir():
            parts[part]()
        else:
            print(f"skipped {part}: no recorded data in {DATA}; set ODDOUT_DATA", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
