"""Writes troupe.json, the dashboard, with Grafana's own schema.

Run it after a change: $(scripts/toolchain tests)/bin/python deploy/grafana/dashboard.py
"""

import itertools
import json
from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as choices
from grafana_foundation_sdk.models import dashboard as model

PROMETHEUS = model.DataSourceRef(type_val="prometheus", uid="prometheus")
RUN = 'run=~"$run"'


def learner(name: str) -> str:
    return f"troupe_learner_{name}{{{RUN}}}"


def rate(series: str, window: str = "$__rate_interval") -> str:
    return f"rate({series}[{window}])"


def actor_share(activity: str, by: str) -> str:
    """Actors report when they send, so a share is of the time that they have accounted for."""
    part = rate(f'troupe_learner_actor_seconds_total{{{RUN}, activity="{activity}"}}')
    whole = rate(learner("actor_seconds_total"))
    return f"sum by ({by}) ({part}) / sum by ({by}) ({whole})"


def figure(title: str, expression: str, unit: str = "short") -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .datasource(PROMETHEUS)
        .with_target(prometheus.Dataquery().expr(expression).legend_format("{{run}}").ref_id("A"))
        .unit(unit)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .color_mode(choices.BigValueColorMode.NONE)
        .span(4)
        .height(4)
    )


def chart(
    title: str, description: str, lines: dict[str, str], unit: str = "short", span: int = 8
) -> timeseries.Panel:
    """`lines` maps each legend to its expression."""
    legend = common.VizLegendOptions().show_legend(True).placement(choices.LegendPlacement.BOTTOM)
    panel = timeseries.Panel().title(title).description(description).datasource(PROMETHEUS)
    for index, (name, expression) in enumerate(lines.items()):
        query = prometheus.Dataquery().expr(expression).legend_format(f"{name} ({{{{run}}}})")
        panel.with_target(query.ref_id(chr(ord("A") + index)))
    if unit == "percentunit":
        panel.min(0).axis_soft_max(1)
    return panel.unit(unit).legend(legend).span(span).height(8)


def by_network(title: str, description: str, *names: str, span: int = 6) -> timeseries.Panel:
    lines = {f"{{{{network}}}} {name.replace('_', ' ')}": learner(name) for name in names}
    return chart(title, description, lines, span=span)


def overview() -> list[stat.Panel]:
    return [
        figure("Progress", learner("progress_ratio"), "percentunit"),
        figure("Env steps", learner("run_env_steps")),
        figure("Env steps per second", rate(learner("env_steps_total"))),
        figure("Actors", learner("actors")),
        figure("Learner busy", rate(learner("updating_seconds_total")), "percentunit"),
        figure("Alerts firing", 'count(ALERTS{alertstate="firing"}) or vector(0)'),
    ]


def learning() -> list[timeseries.Panel]:
    return [
        chart(
            "Return",
            "Each policy's mean over the last 1,000 training episodes, and in its last evaluation.",
            {
                "{{policy}}": learner("return"),
                "{{policy}}, evaluated": learner("evaluation_return"),
            },
            span=12,
        ),
        chart(
            "The environment's metrics",
            "Means over the last 1,000 episodes.",
            {"{{metric}}": learner("episode_metric")},
            span=12,
        ),
        by_network("Losses", "Per sample, at the end of an update.", "policy_loss", "value_loss"),
        by_network("Entropy", "A sudden fall means that exploration has stopped.", "entropy"),
        by_network(
            "KL divergence",
            "From the policy that acted. Above about 0.05, lower the learning rate.",
            "approximate_kl",
        ),
        by_network(
            "Explained variance",
            "Near 1 the critic predicts well. Near 0 it has learnt nothing.",
            "explained_variance",
        ),
        by_network(
            "Values",
            "With a replay: the mean of the actions drawn. If it rises while the return falls, "
            "lower target_rate or gamma.",
            "value_mean",
            span=8,
        ),
        by_network(
            "Exploration",
            "With a replay: the chance of a random action, or its noise.",
            "exploration",
            span=8,
        ),
        by_network("Replay", "The env steps that it holds.", "replay_steps", span=8),
    ]


def league() -> list[timeseries.Panel]:
    rating, error = (f"troupe_league_{name}{{{RUN}}}" for name in ("rating", "rating_error"))
    steps = rate(f"troupe_league_env_steps_total{{{RUN}}}")
    return [
        chart(
            "Ratings",
            "Elo of each learner's newest rated snapshot and of each fixed member, against the "
            "pool's first member.",
            {"{{player}} as {{side}}": rating, "{{player}} as {{side}}, error": error},
            span=12,
        ),
        chart(
            "Win rates",
            "Against the opponents that each learner is given, with a draw as a half.",
            {"{{network}}": f"avg_over_time({learner('win_rate')}[$__rate_interval])"},
            "percentunit",
            span=12,
        ),
        chart(
            "Opponent mix",
            "The share of all environments that each kind of opponent is given.",
            {
                "{{learner}} against {{opponent}}": (
                    f"{steps} / on (run) group_left sum by (run) ({steps})"
                )
            },
            "percentunit",
        ),
        chart(
            "Pool size",
            "Snapshots and fixed members, of all sides.",
            {"members": f"troupe_league_pool_size{{{RUN}}}"},
        ),
        chart(
            "Exploitability",
            "In a game with a tree: what a best response would gain against the pool's mixture.",
            {"mixture": f"troupe_league_exploitability{{{RUN}}}"},
        ),
    ]


def society() -> list[timeseries.Panel]:
    def social(title: str, description: str, metric: str, unit: str) -> timeseries.Panel:
        series = f'troupe_learner_episode_metric{{{RUN}, metric="{metric}"}}'
        return chart(title, description, {"mean": series}, unit, span=6)

    return [
        social("Collective return", "Of all the players together.", "collective_return", "short"),
        social("Equality", "100% less the Gini index of their returns.", "equality", "percentunit"),
        social(
            "Sustainability",
            "How far into the episode the average gain comes. 50% is a steady yield.",
            "sustainability",
            "percentunit",
        ),
        social("Cooperation", "The share of choices that were kind.", "cooperation", "percentunit"),
    ]


def bottleneck() -> list[timeseries.Panel]:
    playing, sending = actor_share("playing", "run"), actor_share("sending", "run")
    return [
        chart(
            "Who sets the pace",
            "The share of their time that each is busy. If playing is highest, more actors help. "
            "If updating or preparing is near 100%, they do not. If sending is high, the network "
            "or the learner's CPUs are short. If all are low, raise policy_lag.",
            {
                "actors playing": playing,
                "actors sending": sending,
                "learner updating": rate(learner("updating_seconds_total")),
                "learner preparing": rate(learner("preparing_seconds_total")),
            },
            "percentunit",
        ),
        chart(
            "Throughput",
            "Env steps learnt from in each second.",
            {"env steps": rate(learner("env_steps_total"))},
        ),
        chart(
            "Network",
            "Trajectories reaching the learner.",
            {"received": f"sum by (run) ({rate(learner('actor_received_bytes_total'))})"},
            "Bps",
        ),
        chart(
            "Waiting, by actor",
            "The actor that waits least holds the others back. `troupe status` names the numbers.",
            {"actor {{actor}}": actor_share("waiting", "run, actor")},
            "percentunit",
        ),
        chart(
            "Throughput, by actor",
            "Env steps sent in each second.",
            {"actor {{actor}}": rate(learner("actor_env_steps_total"))},
        ),
        chart(
            "Slots, by actor",
            "A slower actor is given fewer.",
            {"actor {{actor}}": learner("actor_slots")},
        ),
    ]


def changes() -> list[timeseries.Panel]:
    alarms = rate(f'troupe_monitor_alarms_total{{{RUN}, detector="ppr"}}')
    episodes = rate(f"troupe_monitor_values_total{{{RUN}}}")
    return [
        chart(
            "Evidence of a change",
            "At 100% the alert is raised, and each signal is learnt anew.",
            {"{{signal}}": f"troupe_monitor_evidence_ratio{{{RUN}}}"},
            "percentunit",
            span=12,
        ),
        chart(
            "Size of the last change",
            "In standard deviations. The run's changes.csv has the rest.",
            {"{{signal}}": f"troupe_monitor_change_deviations{{{RUN}}}"},
            span=12,
        ),
        chart(
            "PPR's alarms in 1,000 episodes",
            "Pure noise gives about 0.5.",
            {"{{signal}}": f"1000 * {alarms} / on (run, signal) {episodes}"},
        ),
        chart(
            "PPR's variance",
            "The moving variance of the smoothed return, which PPR tests.",
            {"{{signal}}": f"troupe_monitor_ppr_variance{{{RUN}}}"},
        ),
        chart(
            "Faults",
            "Since the learner started. Its log has each cause.",
            {
                "failed checkpoints": learner("checkpoint_failures_total"),
                "refused actors": learner("refusals_total"),
                "numbers not finite": learner("non_finite_total"),
                "rounds that the monitor missed": learner("dropped_reports_total"),
            },
        ),
    ]


def mark(name: str, expression: str, colour: str, shown: bool) -> dashboard.AnnotationQuery:
    query = dashboard.AnnotationQuery().name(name).datasource(PROMETHEUS).expr(expression)
    return query.icon_color(colour).enable(shown).hide(False)


def render() -> str:
    runs = (
        dashboard.QueryVariable("run")
        .label("Run")
        .datasource(PROMETHEUS)
        .query("label_values(troupe_learner_progress_ratio, run)")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(model.VariableOption(selected=True, text="All", value="$__all"))
    )
    change_points = f"1000 * troupe_monitor_change_timestamp_seconds{{{RUN}}}"
    alarms = f"increase(troupe_monitor_alarms_total{{{RUN}}}[1m]) > 0"
    board = (
        dashboard.Dashboard("Troupe")
        .uid("troupe")
        .refresh("5s")
        .time("now-15m", "now")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .with_variable(runs)
        .annotation(mark("Change points", change_points, "red", shown=True))
        .annotation(mark("Every alarm", alarms, "orange", shown=False))
    )
    ids = itertools.count(1)
    for summary in overview():
        board.with_panel(summary.id(next(ids)))
    for question, panels in (
        ("Is it learning?", learning()),
        ("Is it getting stronger in its league?", league()),
        ("In a social dilemma, do they cooperate?", society()),
        ("What is the bottleneck?", bottleneck()),
        ("Has anything changed?", changes()),
    ):
        board.with_row(dashboard.Row(question).id(next(ids)))
        for panel in panels:
            board.with_panel(panel.id(next(ids)))
    built = json.loads(JSONEncoder().encode(board.build()))
    # These belong to the Prometheus plug-in, and so are not in the schema.
    built["annotations"]["list"][0] |= {"useValueForTime": True, "titleFormat": "{{signal}}"}
    return json.dumps(built, sort_keys=True, indent=1) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("troupe.json").write_text(render())
