"""The experiments in section VII of the geometric paper: one parameter varies at a time."""
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from paper_replay import Setting, contenders, messages, replay_ahead
from paper_truth import deadband, global_violations, read_trace
from plots import Panel

# For L∞; the sweeps scale them by the window for L1 and by its root for L2.
THRESHOLDS = {
    "intel-temperature": (0.25, 0.5, 1, 1.5, 2, 3),
    "intel-light": (25, 50, 100, 200, 300, 400),
    "stbernard-humidity": (2, 5, 10, 15, 20, 30),
    "stbernard-solar": (25, 50, 100, 200, 300, 400),
}
TWO_TRACES = ("intel-temperature", "stbernard-humidity")
BAND = 0.2  # of the threshold for one reading


def stretch(measure: str, window: int) -> float:
    return float(window ** (1 / float(measure[1:])))


def setting_of(traces: Path, name: str, measure: str, threshold: float, window: int = 3) -> Setting:
    scaled = round(threshold * stretch(measure, window), 2)
    return Setting(traces / f"{name}.csv", 5, window, measure, scaled, 2)


def compare(title: str, x_label: str, xs: Sequence[float], settings: Sequence[Setting]) -> Panel:
    replay_ahead(run for setting in settings for run in contenders(setting).values())
    lines = {name: [messages(contenders(setting)[name]) for setting in settings]
             for name in contenders(settings[0])}
    lines["everything"] = [read_trace(setting).size for setting in settings]
    lines["deadband (inexact)"] = [
        deadband(setting, BAND * setting.threshold / stretch(setting.measure, setting.window)).messages
        for setting in settings]
    return Panel(title, x_label, "messages", xs, lines)


def by_threshold(traces: Path, measure: str) -> list[Panel]:
    panels = []
    for name, thresholds in THRESHOLDS.items():
        settings = [setting_of(traces, name, measure, threshold) for threshold in thresholds]
        panels.append(compare(f"{name}, {measure}", "threshold", [s.threshold for s in settings], settings))
    return panels


def by_shape(traces: Path) -> list[Panel]:
    """Window, cluster size and minimum support, at a middling threshold."""
    panels = []
    for name in TWO_TRACES:
        threshold, title = THRESHOLDS[name][3], f"{name}, l2"
        middle = setting_of(traces, name, "l2", threshold)
        windows, sizes, supports = (1, 2, 3, 5, 8, 16), range(3, 9), range(1, 8)
        panels.append([
            compare(title, "window", windows,
                    [setting_of(traces, name, "l2", threshold, w) for w in windows]),
            compare(title, "sensors", sizes, [replace(middle, sensors=size) for size in sizes]),
            compare(title, "minimum support among 8 sensors", supports,
                    [replace(middle, sensors=8, support=support) for support in supports])])
    return [panel for row in zip(*panels) for panel in row]


def violations(traces: Path) -> list[Panel]:
    panels = []
    for name in TWO_TRACES:
        settings = [setting_of(traces, name, "l2", threshold) for threshold in THRESHOLDS[name]]
        lines = {f"minimum support {support}" if support else "pairs":
                 [global_violations(replace(setting, support=support)) for setting in settings]
                 for support in range(5)}
        panels.append(Panel(f"{name}, l2", "threshold", "global violations", [s.threshold for s in settings],
                            lines))
    return panels
