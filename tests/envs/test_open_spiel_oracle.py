"""Poker's game trees, and exact exploitability, against OpenSpiel's."""

import json
import subprocess
from collections import defaultdict

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import exploitability, policy_aggregator

from troupe_policy.model import Model

GAMES = {"poker/kuhn": "kuhn_poker", "poker/leduc": "leduc_poker"}


def observe(state):
    """What docs/environments.md says that the mover sees, from OpenSpiel's history alone."""
    kuhn = state.get_game().get_type().short_name == "kuhn_poker"
    suits, rounds, moves = (1, 1, 3) if kuhn else (2, 2, 4)
    sight = np.zeros(2 + rounds * (3 + 2 * moves), np.float32)
    history = state.full_history()
    cards = [event.action // suits for event in history if event.player < 0]
    mover = state.current_player()
    sight[[mover, 2 + cards[mover], *(5 + shown for shown in cards[2:])]] = 1
    move = 0
    for event in history[2:]:
        if event.player < 0:
            move = moves
            continue
        raised = event.action == (1 if kuhn else 2)
        sight[2 + 3 * rounds + 2 * move + raised] = 1
        move += 1
    return sight


def leaves(state, chance=1.0, paths=((), ())):
    if state.is_terminal():
        yield (paths, tuple(state.returns())), chance
    elif state.is_chance_node():
        for card, odds in state.chance_outcomes():
            yield from leaves(state.child(card), chance * odds, paths)
    else:
        for action in state.legal_actions():
            step = (tuple(observe(state)), tuple(state.legal_actions_mask()), action)
            longer = list(paths)
            longer[state.current_player()] += (step,)
            yield from leaves(state.child(action), chance, tuple(longer))


def totals(chances):
    summed = defaultdict(float)
    for leaf, chance in chances:
        summed[leaf] += chance
    return summed


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("name", GAMES)
def test_every_hand_has_the_same_chance_choices_and_returns(programs, name):
    request = json.dumps({"name": name, "params": {}}).encode()
    ours = json.loads(subprocess.check_output(programs / "tree", input=request))
    ours = totals((frozen([leaf["paths"], leaf["returns"]]), leaf["chance"]) for leaf in ours)
    theirs = totals(leaves(pyspiel.load_game(GAMES[name]).new_initial_state()))
    assert ours.keys() == theirs.keys()
    assert max(abs(ours[leaf] - chance) for leaf, chance in theirs.items()) < 1e-12


def tabulate(game, folder, entry):
    """An exported network, as OpenSpiel's table. It is run by ONNX Runtime."""
    model, table = Model(folder, entry), policy.TabularPolicy(game)
    for state, row in zip(table.states, table.action_probability_array, strict=True):
        agent, legal = f"player_{state.current_player()}", np.array(state.legal_actions_mask())
        logits = model.run({agent: observe(state)}, {agent: {"action_mask": legal}})["logits"][0]
        weights = legal * np.exp(logits.astype(float) - logits.max())
        row[:] = weights / weights.sum()
    return table


@pytest.mark.parametrize(("name", "uniform"), [("poker/kuhn", 0.458), ("poker/leduc", 2.374)])
def test_exploitability_of_uniform_play_a_policy_and_a_mixture(troupe, name, uniform):
    game = pyspiel.load_game(GAMES[name])
    league = "league={matchmaking: psro, meta_solver: uniform, snapshot_steps: 30000}"
    summary = troupe.json(
        *("train", "small.yaml", f"env.name={name}", "total_steps=90000", league),
        *("rollout.envs=100", "algorithm.learning_rate=0.01"),
    )

    def ours(*arguments):
        return troupe.json("eval", *arguments, "--episodes=1")["exploitability"]

    theirs = exploitability.exploitability(game, policy.UniformRandomPolicy(game))
    assert theirs == pytest.approx(uniform, abs=1e-3)
    assert ours("runs/small", "--seat=*=random") == pytest.approx(theirs, abs=1e-6)

    troupe.run("export", "runs/small")
    manifest = troupe.read("export/policies.json")
    tables = [tabulate(game, troupe.run_dir / "export", entry) for entry in manifest["policies"]]
    shares = [strategy["share"] for strategy in manifest["mixture"][0]["strategies"]]
    assert len(tables) == len(shares) >= 4
    theirs = exploitability.exploitability(game, tables[-1])
    assert ours("runs/small@latest") == pytest.approx(theirs, abs=1e-6)

    mixture = policy_aggregator.PolicyAggregator(game, epsilon=0)
    theirs = exploitability.exploitability(
        game, mixture.aggregate([0, 1], [tables] * 2, [shares] * 2)
    )
    assert ours("runs/small") == pytest.approx(theirs, abs=1e-6)
    assert summary["exploitability"] == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "theirs"),
    [("matrix/rock_paper_scissors", "matrix_rps"), ("matrix/matching_pennies", "matrix_mp")],
)
def test_exploitability_in_a_matrix_game(troupe, name, theirs):
    troupe.run("train", "small.yaml", f"env.name={name}", "total_steps=220")
    game = pyspiel.load_game_as_turn_based(theirs)
    table = policy.TabularPolicy(game)
    table.action_probability_array[0] = np.arange(game.num_distinct_actions()) == 1
    result = troupe.json("eval", "runs/small", "--seat=agent_0=always:1", "--seat=agent_1=random")
    assert result["exploitability"] == pytest.approx(exploitability.exploitability(game, table))
