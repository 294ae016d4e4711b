"""The promises about traffic: its lead over the paper's modes, its budgets, and its worst case."""
import statistics
import sys
from dataclasses import replace
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

from paper_replay import (PAPER_MODES, TRANSPORTS, Setting, hovering, message_bound, messages,  # noqa: E402
                          paper_best, read_baseline, replay, write_trace)


def temperature(data: Path, transport: str) -> Setting:
    return Setting(data / "traces" / "intel-temperature.csv", 5, 3, "l1", 5, 2, transport=transport,
                   heartbeat="60")


@pytest.mark.parametrize("query, transport, least", [
    ("outliers", "unicast", 3.0), ("outliers", "multicast", 2.6),
    ("pairs", "unicast", 1.9), ("pairs", "multicast", 1.7)])
def test_fewer_messages_than_the_papers_best_mode(data, query, transport, least):
    gains = [paper_best(counts.get, transport) / messages(setting.by(transport))
             for setting, counts in read_baseline(data).items() if setting.query() == query]
    assert statistics.geometric_mean(gains) >= least
    assert min(gains) > 1.25


@pytest.mark.parametrize("mode", PAPER_MODES)
def test_the_papers_modes_match_an_independent_model(data, mode):
    for setting, counts in read_baseline(data).items():
        if setting.sensors == 5 and setting.support:
            assert messages(setting.in_mode(mode)) == pytest.approx(counts[mode], rel=0.15), setting


@pytest.mark.parametrize("transport, most", [("unicast", 7500), ("multicast", 5000)])
def test_datagrams_of_every_kind(data, transport, most):
    assert replay(temperature(data, transport))["datagrams"] <= most


@pytest.mark.parametrize("transport, least", [("unicast", 0.998), ("multicast", 0.995)])
def test_verdicts_are_timely_under_loss(data, transport, least):
    assert replay(replace(temperature(data, transport), loss=0.2))["timely_share"] >= least


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("pairs", [False, True])
def test_hovering_at_the_threshold_is_bounded(tmp_path, transport, pairs):
    setting = hovering(tmp_path, 8, 300).by(transport)
    setting = replace(setting, support=0) if pairs else setting
    report = replay(setting)
    assert setting.sensors * 300 <= report["messages"] <= message_bound(setting) * 300
    assert report["datagrams"] <= 2 * message_bound(setting) * 300


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_constant_tie_costs_only_the_first_exchange(tmp_path, transport):
    def count(epochs):
        trace = write_trace(tmp_path / f"{epochs}.csv", [[22.1, 20.1, 20.1]] * epochs)
        return messages(Setting(trace, 3, 3, "linf", 2, 0, transport=transport))

    assert count(500) == count(10)


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_an_update_of_three_full_doubles_fits_80_bytes(tmp_path, transport):
    rows = [[(t * (i + 1) % 47) / 7 + t / 3 for i in range(5)] for t in range(2000)]
    trace = write_trace(tmp_path / "thirds.csv", rows)
    updates = replay(Setting(trace, 5, 3, "l1", 5, 2, transport=transport))["kinds"]["update"]
    assert 27 + 3 * 8 < updates["bytes"] / updates["datagrams"] <= 80
