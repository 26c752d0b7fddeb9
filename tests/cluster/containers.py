"""The real compose file's containers, for tests to start, watch and break."""

import json
import os
import socket
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

from processes import ROOT, wait_for

HERE = Path(__file__).parent
PROJECT = "troupe-test"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


class Docker:
    """The `docker` command, with the pinned Compose and the stand-in base images."""

    def __init__(self, folder):
        (folder / "cli-plugins").mkdir()
        (folder / "cli-plugins" / "docker-compose").symlink_to(
            Path(sys.prefix) / "bin" / "docker-compose"
        )
        kinds = ("build", "base", "prometheus", "grafana")
        self.environment = (
            {name: value for name, value in os.environ.items() if not name.startswith("TROUPE_")}
            | {f"{kind.upper()}_IMAGE": f"troupe-stand-in:{kind}" for kind in kinds}
            | {"DOCKER_CONFIG": str(folder), "COMPOSE_BAKE": "false"}
        )

    def __call__(self, *arguments, check=True, **variables):
        """Returns the output, or None after a failure that is not checked."""
        done = subprocess.run(
            ["docker", *arguments],
            cwd=ROOT,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=1800,
        )
        assert done.returncode == 0 or not check, done.stdout[-5000:] + done.stderr[-5000:]
        return done.stdout if done.returncode == 0 else None

    def inspect(self, name):
        return json.loads(self("inspect", name))[0]

    def status(self, learner):
        """What `troupe status` says in the learner's container. Empty while it cannot answer."""
        return json.loads(self("exec", learner, "troupe", "status", "--json", check=False) or "{}")


class Cluster:
    def __init__(self, docker):
        self.docker = docker
        self.files = [ROOT / "docker-compose.yml", HERE / "compose.test.yml"]
        self.variables = {
            "TROUPE_LISTEN": f"127.0.0.1:{free_port()}",
            "PROMETHEUS_PORT": free_port(),
            "GRAFANA_PORT": free_port(),
        }
        self.remove()

    def compose(self, *arguments):
        files = [f"--file={file}" for file in self.files]
        return self.docker("compose", "-p", PROJECT, *files, *arguments, **self.variables)

    def up(self, actors, **variables):
        self.variables |= variables
        self.compose("up", "--detach", f"--scale=actor={actors}")

    def remove(self):
        self.compose("down", "--volumes", "--remove-orphans", "--timeout=0")

    def container(self, service, number=1):
        return f"{PROJECT}-{service}-{number}"

    def state(self, service, number=1):
        return self.docker.inspect(self.container(service, number))["State"]

    def status(self):
        return self.docker.status(self.container("learner"))

    def wait_for_training(self, actors=None):
        """Waits for an update, and then for this many actors to be playing."""
        before = wait_for(self.status)["env_steps"]
        wait_for(lambda: self.status().get("env_steps", 0) > before)
        if actors is not None:
            wait_for(lambda: self.playing() == actors)

    def playing(self):
        return sum(actor["steps_per_second"] > 0 for actor in self.status().get("actors", ()))

    def prometheus(self, path, **parameters):
        address = f"http://127.0.0.1:{self.variables['PROMETHEUS_PORT']}/api/v1/{path}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{address}?{urllib.parse.urlencode(parameters)}") as answer:
            return json.load(answer)["data"]

    def query(self, expression):
        """Each series' value now."""
        series = self.prometheus("query", query=expression)["result"]
        return [float(each["value"][1]) for each in series]
