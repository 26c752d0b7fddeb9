"""An environment of four steps, whose render() gives what it is told to."""

import numpy as np
from gymnasium import Env, spaces


def photograph(age):
    """Far more colours than a GIF's frame can have, of which only half change."""
    y, x = np.mgrid[:100, :120]
    return np.stack([2 * x, 2 * y, np.where(x < 60, 50 * age, 255 - y)], -1).astype(np.uint8)


PICTURES = {
    "photograph": photograph,
    "grey": lambda age: np.full((3, 6), age / 4),
    "large": lambda age: np.full((901, 1300, 4), 50 * age, np.uint8),
    "text": lambda age: "| x |",
    "growing": lambda age: np.zeros((4, 4 + age, 3)),
}


class Painted(Env):
    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Discrete(2)

    def __init__(self, picture):  # with no render_mode
        self.picture = PICTURES[picture]

    def reset(self, seed=None):
        self.age = 0
        return np.zeros(1), {}

    def step(self, action):
        self.age += 1
        return np.zeros(1), 1, self.age == 4, False, {}

    def render(self):
        return self.picture(self.age)


env = Painted
