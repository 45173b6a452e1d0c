"""The learner on games that once misled it. The sizes are model-judged from pictures."""

import pytest
from helpers import gray

import graybox

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("game", "player", "others"),
    [
        ("Bowling", (8, 32), {"ball": (4, 10), "pins": (14, 40)}),
        (
            "ChopperCommand",
            (16, 9),
            {"truck": (8, 7), "bomb": (2, 1), "helicopter": (8, 9), "jet": (8, 6)},
        ),
        (
            "Seaquest",
            (16, 11),
            {"shark": (8, 7), "diver": (8, 13), "submarine": (8, 11), "oxygen": (58, 5)}
            | {"torpedo": (3, 4), "own torpedo": (8, 1)},
        ),
    ],
)
def test_a_game_has_its_player_and_its_objects_and_no_others(game, player, others):
    first, *rest = graybox.find_objects(f"ALE/{game}-v5").kinds
    assert (first.is_player, first.width, first.height, first.count) == (True, *player, 1)
    assert first.presence > 0.7
    assert sorted((kind.width, kind.height) for kind in rest) == sorted(others.values())
    assert all(kind.presence > 0.05 and not kind.is_player for kind in rest)


def test_a_doubt_is_told_by_objects_and_by_distill(tmp_path):
    result = gray("objects", "ALE/Bowling-v5", "--json", "-o", tmp_path / "bowling.png")
    (doubt,) = result.json["doubts"]
    assert f"Warning: {doubt}" in result.err
    assert result.err.endswith("Next: gray train ALE/Bowling-v5 PPO 2M\n")
    dataset = graybox.generate(lambda _: 1, "ALE/Bowling-v5", steps=60)
    with pytest.warns(UserWarning, match=doubt):
        graybox.distill(dataset, "cart", view="objects", rounds=0)
    result = gray("distill", graybox.save(dataset), "cart", "--view", "objects")
    assert (result.code, f"Warning: {doubt}" in result.err) == (0, True)
