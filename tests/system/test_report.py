"""The numbers of `troupe report`."""

import csv
import json
from functools import partial

import numpy as np
import pytest
from made_up_runs import write_run
from rliable import library, metrics

TASKS = ("mpe/simple_spread", "vmas/flocking", "vmas/give_way", "vmas/navigation")


def table(troupe, name):
    with (troupe.folder / f"report.{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def labels(section):
    return {variant["label"]: variant["run_count"] for variant in section["variants"]}


def assert_agrees(rows, scores, optimum):
    """`scores` is [run][task]."""
    statistics = {
        "median": metrics.aggregate_median,
        "iqm": metrics.aggregate_iqm,
        "mean": metrics.aggregate_mean,
        "optimality_gap": partial(metrics.aggregate_optimality_gap, gamma=optimum),
    }
    np.random.seed(0)
    values, intervals = library.get_interval_estimates(
        {"x": scores}, lambda drawn: np.array([f(drawn) for f in statistics.values()]), reps=5000
    )
    assert [row["statistic"] for row in rows] == list(statistics)
    for row, value, (low, high) in zip(rows, values["x"], intervals["x"].T, strict=True):
        assert float(row["value"]) == pytest.approx(value, abs=1e-12)
        # Both draw at random.
        ends = (float(row["low"]), float(row["high"]))
        print(
            f"{row['statistic']}: {np.abs(np.subtract(ends, (low, high))).max() / (high - low):.3f}"
        )
        assert ends == pytest.approx((low, high), abs=0.05 * (high - low))


@pytest.mark.parametrize("seeds", [7, 10])
def test_the_statistics_are_rliables(troupe, seeds):
    random = np.random.default_rng(seeds)
    scales = np.array([1, 10, 100, 0.1])
    scores = {name: random.lognormal(size=(seeds, 4)) * scales for name in ("ippo", "mappo")}
    for name, finals in scores.items():
        for (seed, task), final in np.ndenumerate(finals):
            folder = troupe.folder / "runs" / f"{name}-{task}-{seed}"
            write_run(folder, [0, final / 2, final], seed, TASKS[task], name)
    troupe.run("report", "runs", f"--range={TASKS[1]}=-5,20")

    low, high = np.array([0, -5, 0, 0]), np.max(list(scores.values()), axis=(0, 1))
    high[1] = 20
    for name, finals in scores.items():
        rows = [row for row in table(troupe, "scores") if row["variant"] == name]
        assert_agrees(
            [r for r in rows if r["task"] == "All tasks"], (finals - low) / (high - low), 1
        )
        assert_agrees([r for r in rows if r["task"] == TASKS[1]], finals[:, 1:2], 20)


def test_a_curve_is_the_mean_of_the_seeds_at_the_same_step_or_time(troupe):
    write_run(troupe.folder / "runs/a", [0, 10, 20], seed=0)  # a second between points
    write_run(troupe.folder / "runs/b", [2, 4, 8], seed=10)  # two
    (variant,) = troupe.json("report", "runs")["sections"][0]["variants"]
    assert variant["curves"]["env_steps"] == [[0, 1, 0, 2], [1000, 7, 4, 10], [2000, 14, 8, 20]]
    assert variant["curves"]["wall_seconds"] == [[0, 1, 0, 2], [1, 6.5, 3, 10], [2, 12, 4, 20]]
    assert [row["value"] for row in table(troupe, "curves")][:3] == ["1.0", "7.0", "14.0"]

    runs = json.loads((troupe.folder / "report.marl-eval.json").read_text())
    assert runs["troupe"]["mpe/simple_spread"]["mappo"]["run_1"] == {
        "step_0": {"step_count": 0, "return": [2]},
        "step_1": {"step_count": 1000, "return": [4]},
        "step_2": {"step_count": 2000, "return": [8]},
        "absolute_metrics": {"return": [8]},
    }


def test_runs_are_sorted_by_what_differs(troupe):
    runs = troupe.folder / "runs"
    write_run(runs / "a", [1], 1)
    write_run(runs / "b", [1], 2, checkpoint={"keep": 9})
    write_run(runs / "c", [1], 3, tuning={"gamma": 0.9})
    write_run(runs / "d", [1], 1, algorithm="ippo")
    write_run(runs / "e", [1], 1, algorithm="ippo", params={"N": 6})
    overall, three, six = troupe.json("report", "runs", "runs/a/")["sections"]
    assert labels(three) == {"mappo gamma=0.99": 2, "mappo gamma=0.9": 1, "ippo": 1}
    assert three["differences"] == ["algorithm.critic_input", "algorithm.gamma"]
    assert (six["name"], labels(overall)) == ("mpe/simple_spread N=6", {"ippo": 2})
    assert six["variants"][0]["aggregates"]["iqm"] == {"value": 1, "low": None, "high": None}
    merged = troupe.json("report", "runs", "--ignore=algorithm.gamma")["sections"][1]
    assert labels(merged) == {"mappo": 3, "ippo": 1}


def test_a_label_has_only_the_settings_that_it_needs(troupe):
    write_run(troupe.folder / "runs/a", [1])
    write_run(troupe.folder / "runs/b", [1], model={"recurrent": True})
    (section,) = troupe.json("report", "runs")["sections"]
    assert list(labels(section)) == ["mappo model.recurrent=false", "mappo model.recurrent=true"]
    write_run(troupe.folder / "runs/c", [1], initial_weights="runs/a")
    assert len(labels(troupe.json("report", "runs")["sections"][0])) == 3


def test_training_and_evaluation_are_never_compared_with_each_other(troupe):
    def scored(*options):
        (section,) = troupe.json("report", "runs", *options)["sections"]
        return section["source"], section["variants"][0]["aggregates"]["mean"]["value"]

    write_run(troupe.folder / "runs/a", [5])
    assert (scored(), scored("--training")) == (("evaluation", 5), ("training", 4))
    write_run(troupe.folder / "runs/b", [5], algorithm="ippo", evaluated=False)
    assert scored() == ("training", 4)
    assert "runs/b has no evaluations" in troupe.run("report", "runs")[1]


def test_the_gap_and_the_range_turn_round_where_lower_is_better(troupe):
    for seed, env in enumerate(TASKS[:2]):
        write_run(troupe.folder / "runs" / env / "a", [10, 2], seed, env)
        write_run(troupe.folder / "runs" / env / "b", [10, 4], seed, env, "ippo")
    overall, task, _ = troupe.json("report", "runs", "--lower-is-better")["sections"]
    assert [v["aggregates"]["iqm"]["value"] for v in overall["variants"]] == [1, 0.75]
    assert [v["aggregates"]["optimality_gap"]["value"] for v in task["variants"]] == [0, 2]


def test_a_run_that_would_skew_the_rest_is_left_out_and_named(troupe):
    runs = troupe.folder / "runs"
    write_run(runs / "good", [1, 2], 1)
    write_run(runs / "twin", [1, 2], 1)
    write_run(runs / "unfinished", [-50], 2, finished=False)
    write_run(runs / "damaged", [1, 2], 3)
    write_run(runs / "raised", [1, 2], 4, total_steps=2e7)  # and then never resumed
    write_run(runs / "live", [1, 3], 1, algorithm="ippo", finished=False)
    (runs / "damaged" / "metrics.csv").write_text("env_steps,wall_seconds,return_mean\n1,2,x\n")
    with (runs / "live" / "evaluations.csv").open("a") as log:
        log.write("2,2000,2.2,1")  # of 17, which is still being written
    (runs / "loop").symlink_to(".")
    report = troupe.json("report", "runs", "--ignore=total_steps")
    assert [(r["run"], r["score"]) for r in table(troupe, "runs")] == [
        ("runs/good", "2.0"),
        ("runs/live", "3.0"),
    ]
    named = sorted(note.split()[0] for note in report["notes"])
    assert named == ["runs/damaged", "runs/live", "runs/raised", "runs/twin", "runs/unfinished"]


def test_real_runs_are_scored_as_their_summaries_say(troupe):
    swept = troupe.json("sweep", "small.yaml", "evaluation.interval_steps=5000", "--seeds=2")
    for metric in ("return_mean", "return_std", "env/landmark_distance"):
        troupe.run("report", "runs", f"--metric={metric}")
        scores = [run["summary"]["evaluation"][metric] for run in swept["runs"]]
        assert [float(row["score"]) for row in table(troupe, "runs")] == pytest.approx(scores)
    err = troupe.run("report", "runs", "--metric=entropy/agnet", status=2)[1]
    assert 'did you mean "entropy/agent"?' in err


@pytest.mark.parametrize("name", ["=1+1", "@SUM(1)", "-2+3", '+a,"b"\nc'])
def test_a_name_is_never_a_formula(troupe, name):
    write_run(troupe.folder / name, [-1])
    troupe.run("report", ".")
    (row,) = table(troupe, "runs")
    assert (row["run"], row["score"]) == ("'" + name, "-1.0")


def test_the_monitor_tells_variants_apart_only_by_a_response_and_changes_make_a_task(troupe):
    write_run(troupe.folder / "plain", [0, 1])
    write_run(
        troupe.folder / "older", [0, 1], seed=2, params={"N": 3}, monitor={"keep": 1, "signals": []}
    )
    write_run(troupe.folder / "reset", [0, 1], monitor={"response": {"reset_optimizers": True}})
    (section,) = troupe.json("report", ".")["sections"]
    assert section["differences"] == ["monitor.response.reset_optimizers"]
    assert sorted(variant["run_count"] for variant in section["variants"]) == [1, 2]

    config = troupe.folder / "reset" / "config.yaml"
    config.write_text(
        config.read_text().replace(
            "env:\n", "env:\n  changes: [{at_step: 5, params: {damping: 0}}]\n"
        )
    )
    assert (
        len(
            [
                one
                for one in troupe.json("report", ".")["sections"]
                if one["name"].startswith("mpe/")
            ]
        )
        == 2
    )
