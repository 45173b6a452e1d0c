"""A request that fails says so and can be made again, and none brings another model's data."""

import pytest
from helpers import random_rule_tree
from pages import node, open_paused, step_to
from playwright.sync_api import expect

import graybox

pytestmark = pytest.mark.slow


@pytest.fixture
def excused():
    return ["WebSocket connection", "Failed to load resource"]


def fail_once(page, pattern):
    page.route(pattern, lambda route: route.abort(), times=1)


def try_again(part, words):
    expect(part).to_contain_text(words)
    part.get_by_role("button", name="Try again").click()


def test_states_visits_and_their_script_can_each_be_asked_for_again(page, site):
    page.route("**/api/states/**", lambda route: route.fulfill(status=502, body="<p>"), times=1)
    fail_once(page, "**/api/visits/**")
    page.route(f"{site}/plotly.js", lambda route: route.abort())
    open_paused(page, site, "gallery/cartpole-tree", 5, "&node=0")
    try_again(page.locator("#reached"), "does not answer")
    expect(page.locator("#reached")).to_contain_text("Reached by")
    try_again(page.locator("#states-note"), "could not be plotted")
    expect(page.locator("#states-note")).to_contain_text("script did not load")
    page.unroute(f"{site}/plotly.js")
    try_again(page.locator("#states-note"), "script did not load")
    expect(page.locator("#tree-plot .xtitle")).to_be_visible()


@pytest.mark.usefixtures("without_plots")
def test_a_request_that_is_never_answered_is_given_up(page, site):
    page.clock.install()
    unanswered = []
    page.route("**/api/visits/**", lambda route: unanswered.append(route))
    open_paused(page, site, "gallery/cartpole-tree", 5, "&node=0")
    expect(page.locator("#reached")).to_contain_text("Playing a few games")
    page.clock.fast_forward(61_000)
    expect(page.locator("#reached")).to_contain_text("has not answered")
    unanswered[0].abort()


def test_a_tree_plays_without_its_scenery_or_the_list_of_models(page, site):
    fail_once(page, "**/api/profiles")
    fail_once(page, "**/pictures/scene/**")
    page.goto(f"{site}/viewer?model=gallery/mnist-sdt&step=0")
    expect(node(page, 0)).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("The models could not be listed")
    bare = node(page, 0).inner_html()
    try_again(page.get_by_role("alert"), "The maps lack their scenery")
    expect(page.get_by_label("Model", exact=True)).to_have_value("gallery/mnist-sdt")
    expect(node(page, 0)).not_to_have_js_property("innerHTML", bare)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_the_race_starts_once_its_list_of_models_comes(page, site):
    fail_once(page, "**/api/profiles")
    page.goto(f"{site}/race?left=gallery/cartpole-tree")
    try_again(page.get_by_role("alert"), "The models could not be listed")
    expect(page.locator("#standing")).to_contain_text("Step")


@pytest.mark.usefixtures("without_plots")
def test_a_tab_keeps_to_its_tree_when_another_takes_its_name(page, site, served_storage):
    ref = graybox.save(random_rule_tree(1, "CartPole-v1"), "usurped", storage=served_storage)
    sockets = []
    page.route_web_socket("**/socket.io/**", lambda own: sockets.append(own.connect_to_server()))
    open_paused(page, site, ref, 2)
    for path in served_storage.glob("default/usurped.*"):
        path.unlink()
    graybox.save(random_rule_tree(2, "CartPole-v1"), "usurped", storage=served_storage)
    step_to(page, 3)
    node(page, 0).click()
    expect(page.locator("#reached")).to_contain_text("replaced")
    sockets[0].close()
    expect(page.get_by_role("alert")).to_contain_text("has been replaced")
    page.get_by_role("button", name="Load session").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    step_to(page, 1)
