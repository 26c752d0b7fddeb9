"""Two against two on a small pitch, as a PettingZoo environment.

All four move at once. One who steps onto the ball carries it, and one who ends a step beside the
carrier may tackle. Carrying the ball into the far goal wins. Each player sees the pitch as if it
attacked to the right, so one policy can play both teams.

    troupe train configs/football_pfsp.yaml env.python=.venv/bin/python
"""

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

LENGTH, WIDTH = 9, 5
GOAL = (1, 2, 3)  # the rows of its mouth
MOVES = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))  # stay, forward, back, down, up
PASS = len(MOVES)  # to the teammate, who loses it to any opponent beside them
TACKLE_CHANCE = 0.5
MOST_STEPS = 40
NOBODY = -1

Observations = dict[str, NDArray[np.float32]]


class Football(ParallelEnv):  # type: ignore[misc]
    """Players 0 and 1 are red, and attack to the right."""

    metadata: ClassVar = {"name": "football_v0", "render_modes": ["rgb_array"]}

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.possible_agents = ["red_0", "red_1", "blue_0", "blue_1"]
        # Its place; the way to its teammate, both opponents and the ball; and who has the ball.
        self.sights = spaces.Box(-LENGTH, LENGTH, (14,), np.float32)
        self.actions = spaces.Discrete(len(MOVES) + 1)

    def observation_space(self, agent: str) -> Any:
        return self.sights

    def action_space(self, agent: str) -> Any:
        return self.actions

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[Observations, dict[str, Any]]:
        self.random = random.Random(seed)
        self.agents = list(self.possible_agents)
        self.places = [(x, self.random.randrange(WIDTH)) for x in (2, 1, LENGTH - 3, LENGTH - 2)]
        self.ball = (LENGTH // 2, self.random.randrange(WIDTH))
        self.carrier = NOBODY
        self.steps = 0
        return self.observe(), {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, int]) -> tuple[dict[str, Any], ...]:
        agents = self.agents
        for player in self.random.sample(range(4), 4):
            self.move(player, actions[agents[player]])
        if self.carrier != NOBODY:
            tacklers = self.opponents_beside(self.carrier)
            if actions[agents[self.carrier]] == PASS:
                self.carrier = next(iter(self.opponents_beside(self.carrier ^ 1)), self.carrier ^ 1)
            elif tacklers and self.random.random() < TACKLE_CHANCE:
                self.carrier = self.random.choice(tacklers)
            self.ball = self.places[self.carrier]
        self.steps += 1

        far_end = LENGTH - 1 if self.carrier < 2 else 0
        scored = self.carrier != NOBODY and self.ball[0] == far_end and self.ball[1] in GOAL
        out_of_time = not scored and self.steps == MOST_STEPS
        won = {agent: scored and i // 2 == self.carrier // 2 for i, agent in enumerate(agents)}
        observations = self.observe()
        if scored or out_of_time:
            self.agents = []
        return (
            observations,
            {agent: 2.0 * won[agent] - scored for agent in agents},
            dict.fromkeys(agents, scored),
            dict.fromkeys(agents, out_of_time),
            # `league.score: won` reads this.
            {agent: {} if self.agents else {"won": won[agent]} for agent in agents},
        )

    def move(self, player: int, action: int) -> None:
        if action == PASS:
            return
        (x, y), (forward, down) = self.places[player], MOVES[action]
        to = (x + (forward if player < 2 else -forward), y + down)
        if 0 <= to[0] < LENGTH and 0 <= to[1] < WIDTH and to not in self.places:
            self.places[player] = to
            if self.carrier == NOBODY and to == self.ball:
                self.carrier = player

    def opponents_beside(self, player: int) -> list[int]:
        (x, y), places = self.places[player], self.places
        others = (player ^ 2, player ^ 3)
        return [o for o in others if abs(places[o][0] - x) + abs(places[o][1] - y) == 1]

    def observe(self) -> Observations:
        observations = {}
        for player, agent in enumerate(self.agents):
            (x, y), facing = self.places[player], 1 if player < 2 else -1
            sight = [facing * (x - LENGTH // 2), y - WIDTH // 2]
            for far_x, far_y in [*(self.places[player ^ other] for other in (1, 2, 3)), self.ball]:
                sight += [facing * (far_x - x), far_y - y]
            sight += [self.carrier == player ^ other for other in range(4)]
            observations[agent] = np.array(sight, np.float32)
        return observations

    def render(self) -> NDArray[np.uint8]:
        cells = np.full((WIDTH, LENGTH, 3), (214, 235, 214), np.uint8)
        cells[GOAL, 0] = cells[GOAL, -1] = (150, 150, 150)
        for player, (x, y) in enumerate(self.places):
            cells[y, x] = (213, 94, 0) if player < 2 else (0, 114, 178)
        picture = cells.repeat(3, axis=0).repeat(3, axis=1)
        picture[3 * self.ball[1] + 1, 3 * self.ball[0] + 1] = 0
        return picture


def parallel_env(**params: Any) -> Football:
    return Football(**params)
