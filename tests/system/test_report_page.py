"""The page of `troupe report`, in a real browser."""

import shutil

import pytest
from made_up_runs import write_run
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="THE REPORT'S PAGE IS UNTESTED: install chromium"
)


@pytest.fixture
def browse(troupe):
    """Opens a report on the folder. The page must then complain of nothing and fetch nothing."""
    complaints, requests = [], []
    address = (troupe.folder / "report.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: complaints.append(str(what)))
        page.on("request", lambda request: requests.append(request.url))

        def open_report():
            troupe.run("report", ".")
            page.goto(address)
            return page

        yield open_report
    assert (complaints, requests) == ([], [address])


def test_every_section_draws_and_answers_the_pointer(troupe, browse):
    for env in ("mpe/simple_spread", "vmas/navigation"):
        for algorithm, gain in (("mappo", 2), ("ippo", 1)):
            for seed in (1, 2, 3):
                values = [0, gain * seed, 2 * gain * seed]
                write_run(troupe.folder / env / f"{algorithm}-{seed}", values, seed, env, algorithm)
    page = browse()
    expect(page.locator("nav button")).to_have_text(
        ["All tasks", "mpe/simple_spread", "vmas/navigation"]
    )
    expect(page.locator(".band")).to_have_count(2)

    page.get_by_role("button", name="vmas/navigation").click()
    expect(page.locator(".band")).to_have_count(4)
    best = page.locator(".scores tr").nth(1).locator("td")
    expect(best).to_have_text(["mappo", "3", "8 4 to 12", "8 4 to 12", "8 4 to 12", "4 0 to 8"])
    expect(page.get_by_role("columnheader", name="algorithm.critic_input")).to_be_visible()
    page.locator(".charts > svg").first.hover()
    expect(page.locator("#tooltip")).to_have_text("Env steps: 1Kmappo: 4ippo: 2")
    for algorithm, left in (("mappo", 2), ("ippo", 0)):
        page.get_by_role("button", name=algorithm).click()
        expect(page.locator("polyline")).to_have_count(left)


def test_one_run_of_one_point_draws(troupe, browse):
    write_run(troupe.folder / "only", [0])
    expect(browse().locator("circle")).to_have_count(2)


def test_what_users_named_stays_text(troupe, browse):
    names = ["<script>", "=1+1", "<img src=x onerror=alert(1)>", "<!--", "@script@"]
    for seed, name in enumerate(names):
        write_run(troupe.folder / name, [1, 2], seed, env="pettingzoo:</script><script>alert(1)")
    page = browse()
    expect(page.locator("table").last.locator("td:first-child")).to_have_text(names)
    expect(page.locator("nav")).to_have_text("pettingzoo:</script><script>alert(1)")
    expect(page.locator("script")).to_have_count(2)


def test_a_change_is_marked_on_both_curves_and_listed_as_text(troupe, browse):
    write_run(troupe.folder / "run", [0, 5, 1, 2])
    (troupe.folder / "run" / "changes.csv").write_text(
        "env_steps,signal,onset_env_steps,before,after,deviations\n1600,<b>r</b>,1500,5,1,-2.5\n17"
    )
    page = browse()
    words = "<b>r</b> fell from 5 to 1 (2.5 standard deviations)"
    expect(page.locator(".change")).to_have_count(2)
    expect(page.locator("td", has_text=words)).to_have_count(1)
    page.locator(".change path").first.hover()
    expect(page.locator("#tooltip")).to_contain_text(words)


def test_a_league_has_a_heat_map_of_its_payoffs(troupe, browse):
    members = "{rock: {player: 'always:0'}, paper: {player: 'always:1'}}"
    league = f"league={{matchmaking: members, members: {members}}}"
    troupe.run("train", "small.yaml", "env.name=matrix/rock_paper_scissors", league)
    page = browse()
    expect(page.locator(".payoff text")).to_have_text(["100", "0"])
    page.locator(".payoff").first.hover()
    expect(page.locator("#tooltip")).to_contain_text("paper against rock")
    page.locator("select").last.select_option(index=1)
    expect(page.locator(".payoff text")).to_have_text(["2", "-2"])
