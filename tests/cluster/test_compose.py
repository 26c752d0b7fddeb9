"""`docker compose up`, as the manual has it."""

import json
import math
import os
import runpy
import subprocess

import pytest
from containers import HERE, PROJECT, ROOT, free_port
from processes import ENDLESS, wait_for

GRAFANA = ROOT / "deploy" / "grafana"


@pytest.fixture
def far_network(docker):
    """The address at which the containers of another network reach this host."""
    docker("network", "rm", "troupe-test-far", check=False)
    docker("network", "create", "troupe-test-far")
    yield docker.inspect("troupe-test-far")["IPAM"]["Config"][0]["Gateway"]
    for container in docker("ps", "--all", "--quiet", "--filter=network=troupe-test-far").split():
        docker("rm", "--force", container)
    docker("network", "rm", "troupe-test-far")


def dashboard_queries():
    board = json.loads((GRAFANA / "troupe.json").read_text())
    panels = [target["expr"] for panel in board["panels"] for target in panel.get("targets", ())]
    return panels + [mark["expr"] for mark in board["annotations"]["list"]]


def needs_replay(query):
    return any(name in query for name in ("value_mean", "exploration", "replay_steps"))


def needs_league(query):
    return "troupe_league" in query or "win_rate" in query


def needs_dilemma(query):
    return 'metric="' in query


def wait_for_data(cluster, run, queries):
    assert queries
    for query in queries:
        expression = query.replace("$run", run).replace("$__rate_interval", "10s")
        wait_for(lambda expression=expression: any(map(math.isfinite, cluster.query(expression))))


def test_the_dashboard_is_what_its_generator_writes():
    render = runpy.run_path(str(GRAFANA / "dashboard.py"))["render"]
    assert (GRAFANA / "troupe.json").read_text() == render()


def test_the_alert_rules_pass_their_cases(docker):
    docker(
        *("run", "--rm", "--network=none", "--entrypoint=promtool"),
        f"--volume={HERE / 'alert_cases.yml'}:/etc/prometheus/cases.yml:ro",
        *(f"{PROJECT}-prometheus", "test", "rules", "/etc/prometheus/cases.yml"),
    )


def test_the_actors_image_is_small_and_has_no_libtorch_and_no_key(docker):
    image = docker.inspect(f"{PROJECT}-actor")
    print(f"The actor's image takes {image['Size'] / 1e6:.0f} MB")
    assert image["Size"] < 200e6
    files = docker(
        "run", "--rm", "--network=none", image["Id"], "find", "/opt", "/keys", "/volumes"
    )
    assert "/opt/troupe/bin/troupe\n" in files
    assert not any(word in files for word in ("torch", ".key", ".crt"))


def test_by_default_only_loopback_is_published_and_the_gpu_file_fits(docker):
    command = ("compose", "-f", "docker-compose.yml", "-f", "deploy/compose.gpu.yml", "config")
    services = json.loads(docker(*command, "--format=json"))["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    assert services["learner"]["build"]["target"] == "learner-cuda"


def test_a_live_cluster_scales_fills_its_dashboard_and_gives_up_its_results(
    docker, far_network, cluster, programs, tmp_path
):
    learner = f"{far_network}:{free_port()}"
    # A change gives the alert and the annotations something to show.
    change = 'env.changes=[{"at_step":200000,"params":{"local_ratio":0}}]'
    settings = f"{ENDLESS} {change}"
    cluster.up(actors=1, TROUPE_SET=settings, TROUPE_LISTEN=learner)
    cluster.wait_for_training(actors=1)
    started = cluster.state("learner")["StartedAt"]
    for actors in (4, 2):
        cluster.up(actors=actors)
        cluster.wait_for_training(actors=actors)
    assert cluster.state("learner")["StartedAt"] == started

    keys = tmp_path / "keys"
    cluster.compose("cp", "keys:/volumes/actor/.", str(keys))
    assert sorted(path.name for path in keys.iterdir()) == ["actor.crt", "actor.key", "ca.crt"]
    docker(
        *("compose", "-p", f"{PROJECT}-far", "-f", "deploy/compose.actors.yml"),
        *("-f", HERE / "compose.far.yml", "up", "--build", "--detach"),
        TROUPE_LEARNER=learner,
        TROUPE_KEYS=str(keys),
        TROUPE_USER=str(os.getuid()),
    )
    cluster.wait_for_training(actors=3)
    wait_for(lambda: len(cluster.query("troupe_learner_actor_slots > 0")) == 3)
    assert set(cluster.prometheus("label/actor/values")) <= {"0", "1", "2", "3"}
    assert cluster.prometheus("label/run/values") == ["spread_mappo"]

    special = (needs_replay, needs_league, needs_dilemma)
    usual = [q for q in dashboard_queries() if not any(needs(q) for needs in special)]
    wait_for_data(cluster, "spread_mappo", usual)
    wait_for(lambda: cluster.query('ALERTS{alertname="TroupeChangePoint", alertstate="firing"}'))
    for service in ("learner", "actor", "league", "monitor"):
        wait_for(lambda service=service: cluster.state(service)["Health"]["Status"] == "healthy")
        assert docker("exec", cluster.container(service), "id", "-u") == "10001\n"
    assert cluster.state("grafana")["Running"]
    assert len(cluster.compose("exec", "grafana", "cat", "/run/secrets/grafana-password")) > 20

    cluster.compose("cp", "keys:/volumes/operator/.", str(keys))
    for command in (
        ("pull", f"--learner={learner}", "--credentials=keys"),
        ("eval", "runs/spread_mappo"),
    ):
        subprocess.run([programs / "troupe", *command], cwd=tmp_path, check=True)


def test_a_learner_that_replays_fills_its_panels_and_keeps_its_replay_through_a_restart(cluster):
    cluster.up(actors=1, TROUPE_CONFIG="configs/spread_qmix.yaml", TROUPE_SET=ENDLESS)
    wait_for_data(cluster, "spread_qmix", [q for q in dashboard_queries() if needs_replay(q)])
    cluster.compose("restart", "learner")
    wait_for(lambda: "resuming from step" in cluster.compose("logs", "learner"))
    assert "replay.bin" not in cluster.compose("logs", "learner")


def test_a_social_dilemma_fills_its_panels(cluster):
    cluster.up(actors=1, TROUPE_CONFIG="configs/ipd_aa.yaml", TROUPE_SET=ENDLESS)
    wait_for_data(cluster, "ipd_aa", [q for q in dashboard_queries() if needs_dilemma(q)])


def test_a_league_fills_its_panels_outlives_a_kill_and_gives_up_its_pool(
    cluster, programs, tmp_path
):
    settings = f"{ENDLESS} league.snapshot_steps=1e5"
    cluster.up(actors=1, TROUPE_CONFIG="configs/kuhn_psro.yaml", TROUPE_SET=settings)
    wait_for_data(cluster, "kuhn_psro", [q for q in dashboard_queries() if needs_league(q)])

    cluster.compose("kill", "league")
    wait_for(lambda: cluster.query("troupe_learner_league_away") == [1])
    cluster.wait_for_training()
    before = cluster.status()["league"]["pool_size"]
    cluster.compose("start", "league")
    wait_for(lambda: cluster.status()["league"]["pool_size"] > before)

    cluster.compose("cp", "keys:/volumes/operator/.", str(tmp_path / "keys"))
    learner = cluster.variables["TROUPE_LISTEN"]
    pull = (programs / "troupe", "pull", f"--learner={learner}", "--credentials=keys")
    subprocess.run(pull, cwd=tmp_path, check=True)
    cluster.compose("stop", "learner")
    cluster.compose("cp", "learner:/runs/kuhn_psro", str(tmp_path / "stopped"))
    for run in ("runs/kuhn_psro", "stopped"):
        command = (programs / "troupe", "eval", run, f"--against={run}@main-0")
        subprocess.run(command, cwd=tmp_path, check=True)


def test_a_finished_run_stays_down_while_its_dashboards_stay_up(cluster):
    services = (("learner",), ("league",), ("monitor",), ("actor", 1), ("actor", 2))
    for _ in ("trains", "finds that it has finished"):
        cluster.up(2, TROUPE_CONFIG="configs/tag_mappo.yaml", TROUPE_SET="total_steps=1e5")
        for service in services:
            wait_for(lambda service=service: cluster.state(*service)["Status"] == "exited")
            assert cluster.state(*service)["ExitCode"] == 0
    assert "already finished" in cluster.compose("logs", "learner")
    assert cluster.query('last_over_time(troupe_learner_progress_ratio{run="tag_mappo"}[5m])') == [
        1
    ]
    assert cluster.state("grafana")["Running"]


@pytest.mark.parametrize(
    ("params", "message"),
    [("{nan_chanse: 1}", 'did you mean "nan_chance"?'), ("{nan_chance: 1}", "no round finishing")],
    ids=["mistake", "fault_that_repeats"],
)
def test_an_error_that_needs_a_person_is_not_restarted_for_ever(cluster, tmp_path, params, message):
    config = tmp_path / "broken.yaml"
    config.write_text(f"env: {{name: probe/wait, params: {params}}}\nalgorithm: {{name: ippo}}")
    cluster.up(actors=1, TROUPE_CONFIG=str(config))
    wait_for(lambda: message in cluster.compose("logs", "learner"))
    wait_for(lambda: "sleep" in cluster.docker("top", cluster.container("learner")))
    assert cluster.docker.inspect(cluster.container("learner"))["RestartCount"] == 0
