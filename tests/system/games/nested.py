"""Every kind of space at once, with agents who come and go. It checks every action that it gets."""

import numpy as np
from gymnasium import spaces

SEEN = spaces.Dict(
    camera=spaces.Box(0, 255, (3, 12, 10), np.uint8),
    cue=spaces.Discrete(3, start=-1),
    more=spaces.Tuple((spaces.MultiBinary(2), spaces.MultiDiscrete([2, 3]), spaces.Box(-5, 5, ()))),
)
DONE = spaces.Dict(
    answer=spaces.Discrete(3, start=-1),
    limbs=spaces.Tuple((spaces.Box(0.1, 0.7, (2, 1), np.float64), spaces.MultiDiscrete([2, 3]))),
    switches=spaces.MultiBinary(2),
)
LEGAL = {"answer": np.ones(3, np.int8), "limbs": ([1, 1], [1, 0, 1]), "switches": np.ones(4)}


class Nested:
    """Agent 7 is there from step 2 to step 4. Repeating the cue pays 1, so the best return is 4."""

    possible_agents = ("host", 7)

    def observation_space(self, agent):
        return SEEN

    def action_space(self, agent):
        return DONE

    def reset(self, seed=None, options=None):
        self.random, self.age, self.agents = np.random.default_rng(seed), 0, ["host"]
        return self.observe()

    def observe(self):
        self.cue = int(self.random.integers(-1, 2))
        seen = {
            "camera": self.random.integers(0, 20, (3, 12, 10), np.uint8),
            "cue": self.cue,
            "more": ([1, 0], np.array([1, 2]), self.random.normal()),
        }
        info = {"action_mask": LEGAL, "note": "text", "at": {"age, in steps": self.age}}
        return dict.fromkeys(self.possible_agents, seen), dict.fromkeys(self.possible_agents, info)

    def step(self, actions):
        assert list(actions) == self.agents
        for action in actions.values():
            assert DONE.contains(action), action
            assert action["limbs"][1][1] != 1, "a masked action was taken"
        rewards = {agent: action["answer"] == self.cue for agent, action in actions.items()}
        self.age += 1
        self.agents = [] if self.age == 6 else ["host", 7] if self.age in (2, 3) else ["host"]
        observations, infos = self.observe()
        return observations, rewards, {7: self.age == 4}, {"host": self.age == 6}, infos

    def state(self):
        return np.array([self.age, self.cue])


def make():
    return Nested()
