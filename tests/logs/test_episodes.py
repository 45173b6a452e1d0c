"""Episodes are found however their rows are laid out, and whole ones are held out."""

import numpy as np
import pytest
from helpers import gray
from logged_play import ACTIONS, STATES, STEPS, frame, imported, read, refusal, written

import graybox
from graybox.analysis.held_out import split_play
from graybox.store.logs import log_to_dataset

ROWS = np.arange(STEPS)
TURNS = ROWS.reshape(4, -1).T.ravel()
CHUNKS = ROWS.reshape(4, 5, -1).swapaxes(0, 1).ravel()
LAST = ROWS % 25 == 24


@pytest.mark.parametrize(
    ("columns", "order", "count"),
    [
        ({"episode": ROWS // 75}, TURNS, 4),
        ({"episode": ROWS // 25}, TURNS, 12),
        ({"Episode ID": [f"game-{row // 75}" for row in ROWS]}, TURNS, 4),
        ({"episode": [10**18 + row // 75 for row in ROWS.tolist()]}, TURNS, 4),
        ({"env": ROWS // 75}, TURNS, 4),
        ({"env_id": ROWS // 75, "episode": ROWS % 75 // 25}, TURNS, 12),
        ({"env_idx": ROWS // 75, "done": LAST}, CHUNKS, 12),
        ({"episode": ROWS // 25, "done": LAST}, CHUNKS, 12),
        ({"step": ROWS % 75, "truncated": LAST}, TURNS, 12),
    ],
    ids=range(9),
)
def test_environments_side_by_side_give_their_own_episodes(columns, order, count):
    log = read(frame(reward=1, **columns).iloc[order])
    found = {episode.packed_frames: episode for episode in log.episodes}.values()
    runs = sorted(np.array(list(episode.frames())).tolist() for episode in found)
    assert runs == sorted(STATES.reshape(count, -1, 2).tolist())


def test_two_runs_that_number_their_episodes_alike_stay_apart():
    for flags in ({}, {"done": LAST}):
        log = read(frame(reward=1, episode=ROWS // 25 % 6, **flags))
        assert log.is_clean()
        assert log.card.returns == (25,) * 12


@pytest.mark.parametrize("order", [ROWS[::-1], np.random.default_rng(0).permutation(ROWS)])
def test_rows_in_any_order_are_sorted_by_their_steps(order):
    log = read(frame(reward=1, episode=ROWS // 25, step=ROWS % 25, done=LAST).iloc[order])
    assert sorted(log.states.reshape(12, -1).tolist()) == sorted(STATES.reshape(12, -1).tolist())
    assert log.card.returns == (25,) * 12


def test_a_counter_that_starts_again_begins_an_episode():
    assert read(frame(step=ROWS % 25)).card.episodes == 12
    assert read(frame(reward=1, k=ROWS % 25), "--episode-column", "k").card.returns == (25,) * 12


def test_a_name_or_a_reward_may_stand_once_in_each_episode():
    log = read(frame(episode=np.where(ROWS % 25, None, ROWS), reward=np.where(LAST, 7, None)))
    assert log.is_clean()
    assert log.card.returns == (7,) * 12
    assert "An empty cell under episode is read as the one above it" in log.said


def test_the_unused_part_of_a_buffer_is_no_play():
    obs, actions = np.zeros((200, 4, 2)), np.zeros((200, 4, 1))
    obs[:75], actions[:75, :, 0] = STATES.reshape(4, 75, 2).swapaxes(0, 1), ACTIONS.reshape(4, 75).T
    np.savez("log.npz", observations=obs, actions=actions, rewards=np.zeros((200, 4)))
    log = imported("log.npz")
    assert log.is_clean()
    assert "Dropped 500 rows that hold only zeros" in log.said


def test_a_row_that_holds_several_environments_is_refused():
    lists = {"obs": ["[1 2 3 4]"] * 9, "action": "[0 1]", "reward": "[1. 1.]"}
    assert "it holds several environments" in refusal(frame(pos=None, vel=None, **lists))


def test_an_episode_that_was_cut_off_has_no_score():
    log = read(frame(reward=1, done=ROWS % 80 == 79))
    assert (log.card.episodes, log.card.returns) == (4, (80, 80, 80))


@pytest.mark.parametrize("cells", [LAST, 1 * LAST, 1 * np.roll(LAST, 1), ROWS // 25])
def test_a_named_episode_column_may_hold_names_or_flags(cells):
    log = read(frame(reward=1, over=cells), "--episode-column", "over")
    assert log.card.returns == (25,) * 12


def test_the_last_observation_of_short_episodes_needs_no_action():
    log = read(frame(action=np.where(ROWS % 3 == 2, np.nan, ACTIONS), episode=ROWS // 3))
    assert (log.card.steps, log.card.episodes) == (200, 100)


@pytest.mark.parametrize("rewards", [False, True])
@pytest.mark.parametrize("time_first", [False, True])
def test_arrays_of_a_vectorised_environment(rewards, time_first):
    arrays = {"obs": STATES.reshape(4, 75, 2), "actions": ACTIONS.reshape(4, 75)}
    if rewards:
        arrays |= {"rewards": np.ones((4, 75)), "dones": LAST.reshape(4, 75)}
    np.savez("log.npz", **{k: v.swapaxes(0, int(time_first)) for k, v in arrays.items()})
    log = imported("log.npz")
    assert log.is_clean()
    assert log.card.episodes == (12 if rewards else 4)
    assert "4 side by side, of 75 steps" in log.said


def test_many_short_episodes_are_told_from_few_long_ones_by_how_the_state_moves():
    walks = np.random.default_rng(0).normal(size=(60, 20, 2)).cumsum(axis=1)
    np.savez("log.npz", obs=walks, actions=1 * (walks[..., 0] > 0))
    assert imported("log.npz").card.episodes == 60


def test_a_matrix_with_a_control_for_each_row_is_one_environment():
    matrix, controls = STATES.reshape(75, 4, 2), ACTIONS.reshape(75, 4)
    np.savez("rewards.npz", obs=matrix, actions=controls, rewards=np.ones(75))
    np.savez("whole.npz", obs=matrix, actions=controls)
    np.savez("real.npz", obs=matrix, actions=controls / 3)
    logs = imported("rewards.npz"), imported("whole.npz", "--continuous"), imported("real.npz")
    assert [log.states.shape for log in logs] == [(75, 8)] * 3
    assert "If 4 environments played side by side" in logs[2].said


def test_a_very_long_episode_is_stored_in_pieces(monkeypatch):
    monkeypatch.setattr(log_to_dataset, "_LARGEST_EPISODE", 5 * 90)
    monkeypatch.setattr(log_to_dataset, "_NUMBERS_AT_ONCE", 5 * 7)
    log = read(frame(reward=1, episode=ROWS >= 250))
    assert log.is_clean()
    assert [len(episode.actions) for episode in log.episodes] == [90, 90, 70, 50]
    assert log.card.returns == (50,)


@pytest.mark.parametrize("seed", range(20))
def test_the_three_parts_share_no_step_and_the_test_no_episode(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(20, 10 ** rng.integers(2, 4), 1 + seed)
    *parts, count = split_play(lengths, seed)
    assert all(map(len, parts))
    assert sorted(np.concatenate(parts)) == list(range(lengths.sum()))
    episode_of = np.repeat(np.arange(len(lengths)), lengths)
    tested = np.unique(episode_of[parts[2]])
    assert count == len(tested) * (lengths[tested].sum() == len(parts[2])) or count == 0
    assert count or seed < 2


def test_a_tree_that_has_only_learnt_its_episodes_by_heart_is_found_out():
    """Each episode has its own place and its own action, and they take turns row by row."""
    rng = np.random.default_rng(0)
    places, actions = rng.normal(size=60), rng.integers(2, size=60)
    episode = np.tile(np.arange(60), 20)
    table = {"place": places[episode], "action": actions[episode], "episode": episode}
    search = graybox.explain(table, max_leaves=32).lineage.search
    assert search.held_out.episodes == 12
    assert search.verdict.score < 80


def test_agreement_is_given_for_each_action_and_beside_the_commonest():
    rare = np.where(ROWS % 10 == 0, "brake", "go")
    path = written(frame(action=rare, episode=ROWS // 30))
    printed = gray("explain", path, "--max-leaves", 1).out
    assert "On 2 whole held-out episodes (60 steps), it matches 90.0 % of the moves." in printed
    assert "Always choosing the commonest action matches 90.0 %." in printed
    assert ["brake", "6", "0.0", "%"] in map(str.split, printed.splitlines())
    held_out = gray("explain", path, "--max-leaves", 1, "--json").json["search"]["held_out"]
    assert held_out["by_action"][1] == {"action": "go", "steps": 54, "agreement": 100}


def test_each_control_has_its_own_agreement():
    noise = np.random.default_rng(1).normal(size=STEPS)
    tree = graybox.explain((STATES, np.column_stack([STATES[:, 0], noise])), max_leaves=1)
    learnt, random = tree.lineage.search.held_out.by_action
    assert (learnt.agreement > 99, random.agreement < 10) == (True, True)
