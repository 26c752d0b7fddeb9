"""`troupe render`, and the GIFs of evaluations."""

import numpy as np
import pytest
from games.painted import photograph
from PIL import Image, ImageSequence
from processes import PYTHON, THREE_ROUNDS


def frames(path):
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        return np.array([frame.convert("RGB") for frame in ImageSequence.Iterator(gif)], int)


def paint(troupe, picture):
    troupe.run(*troupe.game("painted.py", f"env.params.picture={picture}", *THREE_ROUNDS))


def test_a_gif_shows_each_episode_from_its_start_to_its_end(troupe):
    troupe.run("train", "small.yaml", "evaluation={interval_steps: 6000, gif: true}")
    result = troupe.json("render", "runs/small", "--episodes=2", "--size=200")
    film = frames(troupe.folder / result["output"])
    assert film.shape == (2 * 26, 200, 200, 3)
    changes = np.abs(np.diff(film, axis=0)).mean(axis=(1, 2, 3))
    assert changes.argmax() == 25
    assert (film[-1] == 255).mean() > 0.85
    assert result["return_mean"] == troupe.json("eval", "runs/small", "--episodes=2")["return_mean"]

    assert troupe.json("render", "runs/small", "--max-frames=30")["frames"] == 30
    gifs = sorted(troupe.run_dir.glob("gifs/*"))
    assert [gif.stem for gif in gifs] == [f"step-{step:012}" for step in (0, 6160, 11000)]
    troupe.run("render", "runs/small", "--seed=1000001")
    assert gifs[-1].read_bytes() == (troupe.run_dir / "render.gif").read_bytes()


def test_what_moves_leaves_no_trail(troupe):
    troupe.run("train", "small.yaml", "env.name=vmas/flocking")
    troupe.run("render", "runs/small")
    darkest = frames(troupe.run_dir / "render.gif").min(-1)
    # The edges of what is drawn have a few such pixels.
    assert ((darkest > 240) & (darkest < 255)).sum(axis=(1, 2)).max() < 1600


@pytest.mark.parametrize("name", ["mpe2.simple_spread_v4", "classic/connect_four-v3"])
def test_pettingzoos_environments_are_drawn_by_their_own_render(troupe, name):
    evaluation = "evaluation={interval_steps: 1000, episodes: 2, gif: true}"
    troupe.run(
        "train", "small.yaml", f"env.name=pettingzoo:{name}", PYTHON, *THREE_ROUNDS, evaluation
    )
    result = troupe.json("render", "runs/small", "--episodes=1")
    film = frames(troupe.run_dir / "render.gif")
    assert len(film) == result["episode_length"] + 1
    assert (film[0] != film[-1]).any()
    assert len(list(troupe.run_dir.glob("gifs/*.gif"))) == 2


def test_a_picture_of_many_colours_keeps_near_them(troupe):
    paint(troupe, "photograph")
    troupe.run("render", "runs/small", "--episodes=1", "--size=120")
    errors = np.abs(frames(troupe.run_dir / "render.gif") - [photograph(age) for age in range(5)])
    assert errors.mean() < 4
    assert errors.max() < 24


@pytest.mark.parametrize(
    ("picture", "shape", "last"), [("grey", (198, 396), 255), ("large", (226, 325), 200)]
)
def test_pictures_of_other_forms_are_fitted(troupe, picture, shape, last):
    paint(troupe, picture)
    troupe.run("render", "runs/small", "--episodes=1")
    film = frames(troupe.run_dir / "render.gif")
    assert film.shape == (5, *shape, 3)
    assert (film[0].max(), film[-1].min(), film[-1].max()) == (0, last, last)


@pytest.mark.parametrize(
    ("picture", "message"), [("text", "render() gave '| x |'"), ("growing", "changed size")]
)
def test_a_bad_picture_is_refused_and_costs_training_only_its_gif(troupe, picture, message):
    settings = (f"env.params.picture={picture}", "evaluation={interval_steps: 1e9, gif: true}")
    assert message in troupe.run(*troupe.game("painted.py", *settings, *THREE_ROUNDS))[1]
    assert message in troupe.run("render", "runs/small", status=2)[1]
    assert not list(troupe.run_dir.rglob("*.gif"))


def test_an_environment_with_no_render_is_refused_before_training(troupe):
    train = troupe.game("faulty.py", "evaluation={interval_steps: 1000, gif: true}")
    assert "it has no render()" in troupe.run(*train, status=2)[1]
