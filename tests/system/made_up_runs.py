"""Run directories whose scores a test chooses."""

import json

import yaml


def write_run(folder, values, seed=1, env="mpe/simple_spread", algorithm="mappo", **options):
    """`values` are its evaluations, 1,000 steps apart. Its training log has each of them less 1."""
    folder.mkdir(parents=True)
    config = {
        "seed": seed,
        "env": {"name": env, "params": options.pop("params", {})},
        "algorithm": {"name": algorithm} | options.pop("tuning", {}),
        "evaluation": {"interval_steps": 1000 if options.pop("evaluated", True) else 0},
    }
    summary = {"finished": options.pop("finished", True), "env_steps": 10_000_000}
    (folder / "troupe-run").write_text("1\n")
    (folder / "summary.json").write_text(json.dumps(summary))
    (folder / "config.yaml").write_text(yaml.safe_dump(config | options))
    for name, shift in (("evaluations.csv", 0), ("metrics.csv", -1)):
        rows = [f"{i},{1000 * i},{i * (1 + seed / 10)},{v + shift}\n" for i, v in enumerate(values)]
        (folder / name).write_text("rounds,env_steps,wall_seconds,return_mean\n" + "".join(rows))
