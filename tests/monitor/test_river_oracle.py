"""KSWIN against the `river` package, given the same samples."""

import json
import subprocess

import numpy as np
import pytest
from river.drift import KSWIN
from scipy import stats

WRAP = 2**64
STEP = 0x9E3779B97F4A7C15


def mix(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WRAP
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WRAP
    return bits ^ bits >> 31


class TroupesDraws:
    """Stands in for river's random generator, and chooses as monitor/ppr.cc does."""

    def __init__(self):
        self.tests = 0

    def sample(self, population, count):
        places, counter = list(population), mix(self.tests + STEP)
        self.tests += 1
        for i in range(count):
            counter = (counter + STEP) % WRAP
            other = i + (mix(counter) * (len(places) - i) >> 64)
            places[i], places[other] = places[other], places[i]
        return places[:count]


def rivers(values, alpha, window, size, monkeypatch):
    """Its statistic at each value, and its alarms."""
    draws, statistics, alarms, test = TroupesDraws(), [], [], stats.ks_2samp

    def recorded(*samples, **options):
        result = test(*samples, **options)
        statistics[-1] = result.statistic
        return result

    monkeypatch.setattr(stats, "ks_2samp", recorded)
    monkeypatch.setattr("river.drift.kswin.random.Random", lambda seed: draws)
    oracle = KSWIN(alpha=alpha, window_size=window, stat_size=size)
    for index, value in enumerate(values):
        statistics.append(None)
        oracle.update(value)
        alarms += [index] * oracle.drift_detected
    return statistics, alarms


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(
    ("alpha", "window", "size", "exact"),
    [(2e-4, 25, 10, False), (2e-4, 25, 10, True), (0.005, 100, 30, True), (0.05, 40, 17, True)],
    ids=["paper", "paper_exact", "rivers_defaults", "touchy"],
)
def test_every_statistic_and_decision_is_rivers(
    programs, monkeypatch, ties, alpha, window, size, exact
):
    random = np.random.default_rng(window)
    values = np.repeat(random.normal(0, 4, 20), 150) + random.normal(size=3000)
    values = (values.round() if ties else values).tolist()
    settings = f"ppr={{alpha: {alpha}, window: {window}, test_size: {size}, exact_test: {exact}}}"
    command = [
        programs / "troupe",
        "detect",
        "-",
        settings,
        "--detector=kswin",
        "--statistics",
        "--json",
    ]
    own = json.loads(subprocess.check_output(command, input="\n".join(map(str, values)), text=True))
    statistics, alarms = rivers(values, alpha, window, size, monkeypatch)
    assert own["alarms"] == alarms
    assert len(alarms) >= 5
    assert own["statistics"] == pytest.approx(statistics, abs=1e-12)
