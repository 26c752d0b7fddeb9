"""An environment that goes wrong in the way that it is told to, while the file `trigger` exists."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from gymnasium import spaces


class Faulty:
    possible_agents = ("left", "right")

    def __init__(self, fault=None, once=False, alone=False, simulator=False):
        global made
        made += 1
        assert made == 1 or not alone, "two environments share a process"
        self.fault, self.once = fault, once
        if simulator:
            subprocess.Popen(["sleep", "1000"])
        print("made an environment")

    def observation_space(self, agent):
        return spaces.Box(-1, 1, (3,))

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents, self.age = list(self.possible_agents), 0
        if self.fault == "reset" and self.triggered():
            os.abort()
        return dict.fromkeys(self.agents, np.zeros(3, np.float32)), {}

    def step(self, actions):
        agents = self.agents
        observations = dict.fromkeys(agents, np.zeros(3, np.float32))
        rewards = dict.fromkeys(agents, 1)
        self.age += 1
        if self.age == 3 and self.fault != "reset" and self.triggered():
            self.go_wrong(observations, rewards)
        if self.age == 5:
            self.agents = []
        return observations, rewards, dict.fromkeys(agents, self.age == 5), {}, {}

    def close(self):
        Path(f"closed-{os.getpid()}").touch()

    def triggered(self):
        try:
            (Path("trigger").unlink if self.once else Path("trigger").stat)()
        except FileNotFoundError:
            return False
        return True

    def go_wrong(self, observations, rewards):
        if self.fault == "exception":
            raise RuntimeError("the wheels came off")
        if self.fault == "crash":
            ctypes.string_at(0)
        if self.fault == "exit":
            os._exit(7)
        if self.fault == "hang":
            Path("hanging").touch()
            time.sleep(1000)
        if self.fault == "nan":
            observations["right"] = np.array([0, np.nan, 0])
        if self.fault == "infinite_reward":
            rewards["left"] = np.inf
        if self.fault == "shape":
            observations["right"] = np.zeros(1)
        if self.fault == "stranger":
            rewards["middle"] = 0


made = 0
parallel_env = Faulty
