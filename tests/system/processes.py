"""Real Troupe processes, for tests to start, watch and kill."""

import csv
import json
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

ROOT = Path(__file__).parent.parent.parent
GAMES = Path(__file__).parent / "games"
PATIENCE = 120  # seconds; a limit for hangs, and no measure of speed

SMALL = """\
env: {name: mpe/simple_spread}
algorithm: {name: mappo, epochs: 1, minibatches: 2}
rollout: {envs: 11, length: 20}
model: {hidden: [16]}
total_steps: 11_000
actors: 2
checkpoint: {interval_seconds: 0.1}
"""
ROUND = 11 * 20
ENDLESS = "total_steps=1e12"
THREE_ROUNDS = ("rollout={envs: 2, length: 8}", "total_steps=48")
PYTHON = f"env.python={sys.executable}"


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def scrape(address):
    """Each metric's samples, summed over labels. Empty while nothing listens."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        text = direct.open(f"http://{address}/metrics", timeout=PATIENCE).read().decode()
    except OSError:
        return {}
    sums = {}
    for family in text_string_to_metric_families(text):
        for sample in family.samples:
            name = sample.name.removeprefix("troupe_")
            sums[name] = sums.get(name, 0) + sample.value
    return sums


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Troupe:
    """Runs the `troupe` command in a folder that holds small.yaml."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.run_dir = folder / "runs" / "small"
        self.started = []
        (folder / "small.yaml").write_text(SMALL)

    def start(self, *arguments):
        process = subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=PATIENCE)
        assert process.returncode == status, err
        return out, err

    def run(self, *arguments, status=0):
        return self.finish(self.start(*arguments), status)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json")[0])

    def game(self, name, *overrides):
        """The arguments that train on one of the environments in games/."""
        return ("train", "small.yaml", f"env.name=pettingzoo:{GAMES}/{name}", PYTHON, *overrides)

    def serve(self, *arguments):
        """Starts one service, and returns it with the addresses that it announces."""
        process = self.start(*arguments, "--credentials=keys")
        return process, json.loads(process.stdout.readline())

    def read(self, name):
        try:
            return json.loads((self.run_dir / name).read_text())
        except FileNotFoundError:
            return {}

    def rows(self, name):
        with (self.run_dir / name).open(newline="") as file:
            return list(csv.DictReader(file))

    def service(self, name):
        return wait_for(lambda: self.read("services.json").get(name))

    def metric(self, service, name):
        return scrape(self.service(service)["metrics"]).get(name, 0)

    def kill(self, name):
        """Sends SIGKILL, and waits until `train` has started the service again."""
        pid = self.service(name)["pid"]
        psutil.Process(pid).kill()
        wait_for(lambda: self.service(name)["pid"] != pid)

    def saved_steps(self):
        return self.read("summary.json").get("env_steps", 0)

    def wait_for_progress(self):
        before = self.metric("learner", "learner_run_env_steps")
        wait_for(lambda: self.saved_steps() > before + 5 * ROUND)

    def close(self):
        for process in self.started:
            process.kill()
            process.communicate()
