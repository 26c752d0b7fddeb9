"""A bot for football.py. It chases the ball, runs at the goal, and passes when it is marked.

troupe eval runs/football_pfsp --against python:examples/python/football_bot.py
"""

import numpy as np
from numpy.typing import NDArray

STAY, FORWARD, BACK, DOWN, UP, PASS = range(6)
GOAL_LINE = 4


def act(observation: NDArray[np.float32]) -> int:
    place, mate, first, second, ball = observation[:10].reshape(5, 2)
    carrying, mate_carrying = observation[10:12]
    others = [mate, first, second]

    def is_marked(spot: NDArray[np.float32]) -> bool:
        return any(np.abs(opponent - spot).sum() <= 1 for opponent in (first, second))

    if carrying and is_marked(np.zeros(2, np.float32)) and not is_marked(mate):
        return PASS
    if carrying or mate_carrying:
        goal = np.array([GOAL_LINE, np.clip(place[1], -1, 1)], np.float32)
        return step_towards(goal - place, others)
    return step_towards(ball, others)


def step_towards(target: NDArray[np.float32], taken: list[NDArray[np.float32]]) -> int:
    """The free step that ends nearest to it. Once beside someone who stands there, it stays."""
    steps = {FORWARD: (1, 0), BACK: (-1, 0), DOWN: (0, 1), UP: (0, -1)}
    free = [a for a, step in steps.items() if not any((other == step).all() for other in taken)]
    if np.abs(target).sum() <= 1 and any((other == target).all() for other in taken):
        return STAY
    return min(free, key=lambda a: np.square(target - steps[a]).sum(), default=STAY)
