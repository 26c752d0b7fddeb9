"""What the bridge's worker writes for the actor to read."""

import numpy as np
from gymnasium import spaces

from troupe_host.lanes import make_lane
from troupe_host.schema import Schema


class Shifting:
    """Its one legal action moves on at each step, and the first step is its last."""

    possible_agents = ("only",)

    def observation_space(self, agent):
        return spaces.Dict(
            observation=spaces.Box(0, 1), action_mask=spaces.Box(0, 1, (2,), np.int8)
        )

    def action_space(self, agent):
        return spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.agents = ["only"]
        return {"only": {"observation": np.zeros(1), "action_mask": np.array([1, 0])}}, {}

    def step(self, actions):
        self.agents = []
        seen = {"only": {"observation": np.ones(1), "action_mask": np.array([0, 1])}}
        return seen, {"only": 0}, {"only": False}, {"only": True}, {}


def test_a_truncated_agents_final_frame_has_its_own_mask():
    lane = make_lane(Shifting())
    schema = Schema.of(lane.env)
    lane.attach(schema, memoryview(bytearray(schema.record_bytes())))
    lane.reset(seed=0)
    lane.step()
    assert lane.seats["only"].mask.tolist() == [False, True]
