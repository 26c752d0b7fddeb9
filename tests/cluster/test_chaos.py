"""A run goes on learning while seeded faults hit every service, one after another."""

import contextlib
import os
import random
import re
import signal
import statistics
import time

from containers import HERE, PROJECT
from processes import ENDLESS, wait_for

INTERVAL = 1  # seconds between checkpoints
WRITING = 0.25  # seconds allowed for the last checkpoint to reach the disk
RECOVERY = 10
ACTORS = 3
RUN = "/runs/spread_mappo"


class Chaos:
    """Each fault returns once it has ended."""

    def __init__(self, cluster, seed):
        self.cluster = cluster
        self.docker = cluster.docker
        self.random = random.Random(seed)
        self.learner = cluster.container("learner")
        self.death = None  # the learner's last, until it has been accounted for

    def victim(self):
        service = self.random.choice(["learner"] * 3 + ["actor"] * 3 + ["monitor", "prometheus"])
        number = self.random.randint(1, ACTORS) if service == "actor" else 1
        return service, self.cluster.container(service, number)

    def last(self):
        """For a moment, or for longer than it takes peers to give up."""
        time.sleep(self.random.uniform(*self.random.choice([(0.1, 2)] * 3 + [(6.5, 8)])))

    def signal(self, container, number):
        for line in self.docker("top", container, "-o", "pid").splitlines()[1:]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(line), number)

    def on_disk(self, script):
        return self.docker("exec", self.cluster.container("disk"), "bash", "-c", script)

    def newest_checkpoint(self):
        return self.on_disk(f"ls {RUN}/checkpoints/*.safetensors | tail -n 1").strip()

    def kill_learner(self, intervals=1, damage=None):
        self.signal(self.learner, signal.SIGSTOP)
        if damage:
            self.on_disk(damage.format(self.newest_checkpoint()))
        rows = [row.split(",") for row in self.on_disk(f"tail -n 2000 {RUN}/metrics.csv").split()]
        clock = {int(row[1]): float(row[3]) for row in rows if row[0].isdigit()}
        self.death = clock, intervals
        self.signal(self.learner, signal.SIGKILL)

    def log(self, which="--tail=200"):
        return self.cluster.compose("logs", which, "learner")

    def seconds_lost(self):
        """Of training, in the learner's last death, and how many intervals that may be."""
        (clock, intervals), self.death = self.death, None
        resumed = int(re.findall(r"resuming from step (\d+)", self.log())[-1])
        lost = [seconds for steps, seconds in clock.items() if steps > resumed]
        return max(lost, default=0) - min(lost, default=0), intervals

    def kill(self):
        service, container = self.victim()
        if service == "learner":
            self.kill_learner()
        else:
            self.signal(container, signal.SIGKILL)
        return service

    def freeze(self):
        service, container = self.victim()
        self.signal(container, signal.SIGSTOP)
        self.last()
        self.signal(container, signal.SIGCONT)
        return service

    def partition(self):
        service, container = self.victim()
        self.docker("network", "disconnect", f"{PROJECT}_default", container)
        self.last()
        self.docker("network", "connect", f"--alias={service}", f"{PROJECT}_default", container)
        return service

    def full_disk(self):
        since = f"--since={time.time()}"
        self.on_disk("cat /dev/zero >/runs/filler || true")
        wait_for(lambda: "will try again" in self.log(since))
        self.cluster.wait_for_training()
        self.on_disk("rm /runs/filler")
        return "learner"

    def torn_checkpoint(self):
        self.kill_learner(2, f"truncate --size={self.random.randrange(100_000)} {{0}}")
        return "learner"

    def flipped_bit(self):
        at, bit = self.random.randrange(100_000), self.random.randrange(8)
        byte = f"$(($(od -An -tu1 -j{at} -N1 {{0}}) ^ {1 << bit}))"
        write = f"dd of={{0}} bs=1 seek={at} conv=notrunc"
        self.kill_learner(2, f'printf "\\\\$(printf %o {byte})" | {write}')
        return "learner"

    def settle(self):
        """So that the next fault meets a whole cluster, with checkpoints to fall back on."""
        for service in ("monitor", "prometheus"):
            wait_for(lambda service=service: self.cluster.state(service)["Status"] == "running")
        wait_for(lambda: self.cluster.playing() == ACTORS)
        newest = self.newest_checkpoint()
        wait_for(lambda: self.newest_checkpoint() != newest)


def test_a_learner_comes_back_while_its_disk_is_full(cluster):
    cluster.files.append(HERE / "compose.chaos.yml")
    cluster.up(ACTORS, TROUPE_SET=f"{ENDLESS} checkpoint.interval_seconds={INTERVAL}")
    cluster.wait_for_training()
    chaos = Chaos(cluster, seed=1)
    chaos.settle()
    chaos.on_disk("cat /dev/zero >/runs/filler || true")
    chaos.kill_learner()
    cluster.wait_for_training()
    assert "resuming from step" in chaos.log()
    firing = 'ALERTS{alertname="TroupeCheckpointFailed", alertstate="firing"}'
    wait_for(lambda: cluster.query(firing))


def test_a_run_learns_through_faults_in_every_service(cluster, pytestconfig):
    faults = pytestconfig.getoption("faults")
    cluster.files.append(HERE / "compose.chaos.yml")
    settings = f"{ENDLESS} algorithm.learning_rate=1e-3 checkpoint.interval_seconds={INTERVAL}"
    cluster.up(ACTORS, TROUPE_SET=settings, TROUPE_LOG="json")
    cluster.wait_for_training()
    chaos = Chaos(cluster, pytestconfig.getoption("seed"))
    deck = [chaos.kill] * 5 + [chaos.freeze, chaos.partition] * 3
    deck += [chaos.full_disk, chaos.torn_checkpoint, chaos.flipped_bit]

    recoveries = {}
    losses = {1: [], 2: []}
    for number in range(faults):
        if number % len(deck) == 0:
            chaos.random.shuffle(deck)
        chaos.settle()
        fault = deck[number % len(deck)]
        service = fault()
        ended = time.monotonic()
        cluster.wait_for_training()
        seconds = time.monotonic() - ended
        recoveries.setdefault(fault.__name__, []).append(seconds)
        print(f"{number}: {fault.__name__} of the {service}; training again after {seconds:.1f} s")
        if chaos.death:
            lost, intervals = chaos.seconds_lost()
            losses[intervals].append(lost)

    print("\n| Fault | Times | Median recovery (s) | Longest (s) |\n|---|---|---|---|")
    for name, times in sorted(recoveries.items()):
        print(f"| {name} | {len(times)} | {statistics.median(times):.1f} | {max(times):.1f} |")
    for intervals, lost in losses.items():
        print(
            f"Allowed {intervals} s, {len(lost)} deaths lost {max(lost, default=0):.2f} s at most"
        )
    # Random play scores -26. A short run need only be well on its way.
    goal = -9 if faults >= 100 else -13
    wait_for(lambda: cluster.status()["return_mean"] > goal)
    print(cluster.status()["progress"])

    assert max(map(max, recoveries.values())) < RECOVERY
    for intervals, lost in losses.items():
        assert max(lost, default=0) <= intervals * INTERVAL + WRITING
    damaged = chaos.on_disk(f"ls {RUN}/checkpoints").count(".damaged")
    assert damaged == len(losses[2])
    chaos.settle()
    wait_for(lambda: any(cluster.query("rate(troupe_monitor_values_total[10s])")))
