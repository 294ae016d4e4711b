"""Line charts for the benchmarks."""
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence

from matplotlib.figure import Figure

MARKERS = "osD^vPX*<>"


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    xs: Sequence[float]
    lines: Mapping[str, Sequence[float]]


def draw(path: Path, panels: Sequence[Panel]) -> None:
    """Two panels a row, with logarithmic counts. All panels have the same lines."""
    rows = (len(panels) + 1) // 2
    figure = Figure(figsize=(10, 3 * rows + 0.8), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, 2, number, title=panel.title, xlabel=panel.x_label,
                                  ylabel=panel.y_label, yscale="log")
        for (name, ys), marker in zip(panel.lines.items(), MARKERS):
            axes.plot(panel.xs, [y or None for y in ys], label=name, marker=marker, markersize=4,
                      linewidth=2.5 if name.startswith("witness") else 1)
        axes.grid(alpha=0.3)
    # The panels make way for the legend.
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 - 0.6 / figure.get_figheight()))
    figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncol=5, frameon=False)
    figure.savefig(path, dpi=80, metadata={"Software": None})
