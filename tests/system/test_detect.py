"""`troupe detect`, on series as other trainers and spreadsheets write them."""

import json
import subprocess

import numpy as np
import pytest

VALUES = (np.random.default_rng(1).normal(size=900) - 4 * (np.arange(900) >= 600)).round(4).tolist()


def rows(form, head=""):
    return head + "".join(form(index, value) + "\n" for index, value in enumerate(VALUES))


CSV = rows(lambda i, v: f"{i},{v}", "step,reward\n")
FORMS = {
    "csv": CSV,
    "windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "titled": "My run\n# lr=0.1, seed=2\n\n" + CSV.replace("\n", ",,\n,\n"),
    "tsv": CSV.replace(",", "\t"),
    "spaces": CSV.replace(",", "   "),
    "decimal_commas": CSV.replace(",", ";").replace(".", ","),
    "quoted": rows(lambda i, v: f'"{i}","a ""b"",\nc","{v}"', '"Step","Note","Episode return"\n'),
    "tensorboard": rows(lambda i, v: f"{1.7e9 + i},{i},{v}", "Wall time,Step,Value\n"),
    "pandas": rows(lambda i, v: f"{i},{v}", ",0\n"),
    "not_yet": CSV.replace("reward\n", "reward\n-2,nan\n-1,NA\n"),
    "units": CSV.replace("reward\n", "reward\n-,(points)\n"),
    "resumed": CSV.replace("\n300,", "\nstep,reward\n300,"),
    "json_lines": rows(lambda i, v: json.dumps({"step": i, "train": {"r": v}, "kl": float("nan")})),
    "sparse_json": rows(lambda i, v: json.dumps({"r": v}) + '\n{"event": "saved"}'),
}


def detect(troupe, text, *options):
    (troupe.folder / "series").write_bytes(text.encode())
    return troupe.json("detect", "series", *options)


@pytest.mark.parametrize("form", FORMS)
def test_a_series_reads_the_same_however_it_is_written(troupe, form):
    plain = detect(troupe, rows(lambda _, v: str(v)), "--statistics")
    assert detect(troupe, FORMS[form], "--statistics")["statistics"] == plain["statistics"]
    assert len(plain["alarms"]) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step,reward,loss\n1,2,3\n", "choose one with --column: step, reward, loss"),
        ("step,reward\n1,2\n2,nan\n", 'series:3: "nan" is not a plain number'),
        ("step;reward\n1;1.234\n2;999\n", "may mark decimals or thousands"),
        ("step,reward,note\n1,-41.5,\n2,-4", "series:3: it has 2 cells"),
        ("1.2.3\n4\n", 'series:1: "1.2.3" is not a plain number'),
        ("reward\n1,5\n2,25\n", "series:2: it has 2 cells, and line 1 has 1"),
        ("step;reward\n1;1,234\n2;999\n", "may mark decimals or thousands"),
        ("step,reward\n1,2\n2,3\nTotal,5\n", 'series:4: it has "Total"'),
        ("step,reward\n2,2\n1,3\n", "sort it the other way"),
        ('step,reward\n1,"2\n', "series:2: a quote is never closed"),
        ('{"r": 1}\n{"r": \n', "series:2: it is not one whole JSON object"),
        ("step\n1\n2\n", "only in columns that count"),
        ("[1, 2]", "one JSON list"),
        ("1\0\n\0", "not UTF-8"),
        ("reward\n", "no row with a number"),
    ],
)
def test_a_series_that_could_be_misread_is_refused_with_the_cause(troupe, text, message):
    (troupe.folder / "series").write_text(text)
    assert message in troupe.run("detect", "series", status=2)[1]


def test_a_column_is_chosen_by_name_or_number(troupe):
    text = rows(lambda i, v: f"{i},{-v},{v}", "step,loss,Episode Return\n")
    alarms = detect(troupe, CSV)["alarms"]
    assert detect(troupe, text, "--column=episode_return")["alarms"] == alarms
    assert detect(troupe, text, "--column=2")["alarms"] == []
    assert detect(troupe, text, "--column=2", "--direction=rise")["alarms"] == alarms
    assert 'did you mean "loss"' in troupe.run("detect", "series", "--column=los", status=2)[1]


def test_change_at_gives_the_papers_three_figures(troupe):
    result = detect(troupe, CSV, "--detector=sma_kswin", "--change-at=600")
    later = [index for index in result["alarms"] if index >= 600]
    assert result["delay"] == later[0] - 600
    assert result["pre_shift"] == len(result["alarms"]) - len(later) > 0
    assert result["excess"] == len(later) - 1 > 0
    assert detect(troupe, CSV, "--change-at=800")["delay"] is None
    assert "past the end" in troupe.run("detect", "series", "--change-at=900", status=2)[1]


def test_a_moving_average_or_a_change_too_early_to_test_gets_a_warning(troupe):
    detect(troupe, CSV)
    assert troupe.run("detect", "series")[1] == ""
    assert "only learnt from" in troupe.run("detect", "series", "--change-at=50")[1]
    assert "no effect on cusum" in troupe.run("detect", "series", "ppr.beta=1", status=2)[1]
    np.savetxt(troupe.folder / "series", np.convolve(VALUES, np.ones(100) / 100, "valid"))
    assert "look smoothed" in troupe.run("detect", "series")[1]


def test_standard_input_gives_what_moved_and_when(troupe):
    out = subprocess.check_output([troupe.program, "detect"], input=CSV, text=True)
    assert 'cusum raised 1 alarm in 900 values of column "reward"' in out
    assert "reward fell from" in out
