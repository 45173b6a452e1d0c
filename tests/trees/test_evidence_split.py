import gzip
import json
import re
from base64 import b64decode
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from helpers import gray
from msgspec import structs
from planted_maps import MIDDLE_ROW, ball_tree, tree_on

import graybox
from graybox.analysis.captions.read_maps import read_maps
from graybox.exports.session_download import download_of
from graybox.objects.locating import locator_of
from graybox.play.edits import Edit
from graybox.progress import no_progress
from graybox.replay.map_splitter import splitter_of
from graybox.replay.messages import ExportRequest, LoadRequest, SaveRequest, SeekRequest
from graybox.replay.pictures import decode_png
from graybox.replay.saving_marks import save_session_clip
from graybox.replay.session import Session
from graybox.store.readings import keep_reading, kept_reading
from graybox.store.storage import Storage
from graybox.trees.evidence_split import part_inputs, part_labels
from graybox.views.peeled_screens import PeeledObserver, Peeler
from graybox.views.pixel_steps import Crop, Gray, History, Motion, Resize
from graybox.views.plane_views import PixelView

PONG_PARTS = ["paddle", "opponent", "ball", "background"]


def session_of(ref, step=0, **more):
    return Session(Storage(), LoadRequest(ref=ref, step=step, **more))


def measured(tree):
    ref = graybox.save(tree)
    keep_reading(Storage(), graybox.load(ref), read_maps(tree, no_progress, 1, 400))
    return ref


def steps_of(session, count):
    for _ in range(count):
        yield session.frame()
        session.advance()


def shares_of(session, split):
    return dict(zip(session.model.reading.parts, split.shares, strict=True))


@cache
def basis_of(name):
    return kept_reading(Storage(), graybox.load(name)).basis


def inputs_after(name, view, *paintings):
    """Paint boxes on the bare scene, a screen for each painting, and split the last observation."""
    basis = structs.replace(basis_of(name), follows=False)
    peeler = Peeler(basis.finder, basis.colours)
    observe, size = PeeledObserver(view, peeler), np.prod(view.shape)
    for painting in paintings:
        screen = peeler.peel(np.zeros((210, 160, 3), np.uint8))[0][-1]
        for (left, top, width, height), colour in painting:
            screen[top : top + height, left : left + width] = colour
        stages = observe(screen)
    inputs = part_inputs(tree_on(view, np.zeros(size), [0]), basis, stages)
    return dict(zip(part_labels(basis), inputs.reshape(-1, *view.shape), strict=True))


@pytest.mark.slow
def test_a_tree_that_weighs_only_the_ball_gives_it_all_the_evidence():
    session = session_of(measured(ball_tree()), 20)
    assert session.model.reading.parts == PONG_PARTS
    assert session.model.reading.captions[0].title.startswith("Is the ball ")
    locator, yeses = locator_of(session.loaded.reading.basis.finder), 0
    for frame in steps_of(session, 250):
        shares = shares_of(session, frame.splits[0])
        assert (shares["paddle"], shares["opponent"]) == (0, 0)
        assert abs(shares["background"]) < 0.05
        if frame.route.margins[0] > 0:
            yeses += 1
            [(_, top, _, height)] = locator.locate(decode_png(frame.png))[2]
            assert top + height > MIDDLE_ROW
            assert re.search(r"says yes.*, mostly because of the ball\.$", frame.sentence)
    assert yeses > 20


@pytest.mark.slow
def test_a_tree_that_weighs_only_the_score_bar_is_told_so():
    view = PixelView((Gray(), Resize(42, 32)))
    weights = np.zeros(view.shape)
    weights[0, :4] = np.random.default_rng(0).normal(0, 0.01, (4, 32))
    session = session_of(measured(tree_on(view, [weights], [0])), 300)
    shares = shares_of(session, session.frame().splits[0])
    assert abs(shares.pop("score bar")) > 0.1
    assert shares == dict.fromkeys(PONG_PARTS, 0)


def test_a_cell_that_two_things_share_is_divided_by_their_pixels():
    view = PixelView((Crop(34, 194), Gray(), Resize(10, 10)))
    paddle, ball = ((140, 98, 4, 16), (92, 186, 92)), ((132, 100, 2, 4), (236, 236, 236))
    both = inputs_after("pong-tree", view, [paddle, ball])
    for name, thing in (("paddle", paddle), ("ball", ball)):
        alone = inputs_after("pong-tree", view, [thing])[name]
        assert alone[0, 4, 8] > 3
        assert abs(both[name] - alone).max() <= 1


def test_where_an_object_was_is_that_objects_too():
    view = PixelView((Crop(34, 194), Gray(), Resize(40, 40), Motion(), History(2)))
    flight = [[((x, 98, 2, 4), (236, 236, 236))] for x in (40, 60, 80)]
    inputs = inputs_after("pong-tree", view, *flight)
    columns = [np.flatnonzero(plane[16]).tolist() for plane in inputs["ball"]]
    assert columns == [[20], [15, 20], [15], [10]]
    bare = inputs_after("pong-tree", view, [])
    assert np.array_equal(inputs["background"], bare["background"])


def test_a_ball_among_missing_bricks_does_not_take_their_evidence():
    view = graybox.load("breakout-ant").view
    view = PixelView(view.steps[:-1])
    hole = ((40, 57, 64, 36), (0, 0, 0))
    flight = [[hole, ((x, 70, 2, 4), (200, 72, 72))] for x in (60, 72)]
    inputs = inputs_after("breakout-ant", view, *flight)
    assert inputs["ball"].min() == 0 < inputs["ball"][0].max()
    assert not inputs["background"][1:].any()


@pytest.mark.parametrize(
    "name", ["breakout-ant", "pong-tree", "mspacman-follow-ant", "enduro-ant", "spaceinvaders-ant"]
)
@pytest.mark.slow
def test_the_shares_of_every_split_add_up_to_the_nodes_sum(name):
    edits = (Edit(130, erased=tuple(range(300, 900))),)
    session, tree = session_of(f"gallery/{name}", 90, edits=edits), graybox.load(name)
    splitter, inner = splitter_of(session.loaded), tree.shape.inner
    for frame in steps_of(session, 60):
        decision = session.edited_policy.decide(session.moment)
        splits, logits = splitter(session.moment, decision), tree.leaf_outputs(decision.seen)
        assert len(splits) == (inner if tree.slopes is None else tree.shape.nodes)
        for node, split in splits.items():
            if node < inner:
                expected = frame.route.margins[node]
            else:
                best, rival = logits[node - inner, list(split.moves)]
                assert best == logits[node - inner].max()
                expected = best - rival
            assert sum(split.shares) + split.usual == pytest.approx(expected, abs=1e-8)
        assert "scores it highest" not in frame.sentence


def test_a_cause_is_named_only_if_it_gives_most_of_the_push():
    session, named = session_of("gallery/breakout-ant", 30), 0
    for frame in steps_of(session, 60):
        for split in frame.splits:
            terms = shares_of(session, split) | {"usual": split.usual}
            pushes = {part: max(np.sign(split.total) * term, 0) for part, term in terms.items()}
            is_ball = pushes["ball"] > sum(pushes.values()) / 2
            assert is_ball == bool(re.match(r"mostly because (of )?the ball( is|$)", split.cause))
            named += is_ball
            if split.node in frame.route.path:
                assert split.cause in frame.sentence
    assert named > 20


def test_in_a_view_that_follows_the_player_the_sliding_scene_is_the_players_place():
    session = session_of("gallery/breakout-ant", 30)
    seen = {}
    for frame in steps_of(session, 80):
        place = shares_of(session, frame.splits[0])["where the paddle is"]
        assert seen.setdefault(frame.slide, place) == place
    assert len(set(seen.values())) == len(seen) > 3


def test_a_forced_question_has_no_cause():
    session = session_of("gallery/breakout-ant", 40, edits=(Edit(0, forced=((0, True),)),))
    frame = session.frame()
    assert 0 not in [split.node for split in frame.splits]
    assert re.search(r"question 1 is forced to say yes(;| and)", frame.sentence)


@pytest.mark.slow
def test_rewinds_clips_figures_and_pages_say_what_the_live_game_says(tmp_path):
    session = session_of("gallery/breakout-ant", 40)
    played = list(steps_of(session, 6))
    wanted = played[3]
    session.reset(SeekRequest(step=wanted.step))
    clip = session_of(save_session_clip(session, SaveRequest()), clip=True)
    for frame in (session.frame(), clip.frame()):
        assert (frame.sentence, frame.splits) == (wanted.sentence, wanted.splits)

    svg = download_of(session, ExportRequest(format="svg", node=0)).content.decode()
    text = " ".join(re.findall(r">([^<]+)</text>", svg))
    assert wanted.sentence in text
    assert session.model.reading.captions[0].title in text
    assert f"ball {shares_of(session, wanted.splits[0])['ball']:+z.2f}" in text

    gray("export", "breakout-ant", "-o", tmp_path / "page.html", "--step", 43, "--steps", 2)
    packed = re.search(r'id="playback"[^>]*>([^<]+)', (tmp_path / "page.html").read_text("utf-8"))
    first = json.loads(gzip.decompress(b64decode(packed[1])))["frames"][0]
    assert first["sentence"] == wanted.sentence


def test_a_moment_whose_earlier_picture_is_lost_is_not_split():
    session = session_of("gallery/breakout-ant", 40)
    decision = session.edited_policy.decide(session.moment)
    assert splitter_of(session.loaded)(replace(session.moment, earlier=()), decision) == {}
