"""Every format gives the same dataset, and what is no log gets one clear message."""

import gzip
import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium as gym
import h5py
import minari
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import GRAY, files_in, gray
from logged_play import ACTIONS, POS, STATES, STEPS, VEL, frame, imported, read, written
from minari.data_collector import EpisodeBuffer

import graybox
from graybox.store.logs import table
from graybox.store.logs.readers import json_lines_reader, text_file

FULL = frame(
    light=np.where(POS > 1, "grün", "red"),
    when=pd.date_range("2025-03-01", periods=STEPS, freq="s"),
    reward=0.5,
    episode=np.arange(STEPS) // 50,
)
WRITERS = {
    "log.csv.gz": lambda log, path: log.to_csv(path),
    "log.TSV.GZ": lambda log, path: log.to_csv(path, sep="\t", decimal=",", compression="gzip"),
    "log.jsonl": lambda log, path: log.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "log.ndjson.gz": lambda log, path: log.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "log.parquet": lambda log, path: log.astype({"light": "category"}).to_parquet(path, index=True),
    "log.xlsx": lambda log, path: log.to_excel(path, startrow=3, startcol=2),
    "log.npz": lambda log, path: np.savez(
        path, **{k: np.array(v.tolist() if k == "light" else v) for k, v in log.items()}
    ),
}


@pytest.mark.parametrize("path", WRITERS)
def test_each_format_gives_the_dataset_of_the_csv(path):
    WRITERS[path](FULL, path)
    log, clean = imported(path), read(FULL)
    assert log.ref == "default/log"
    assert (log.card.id, log.card.env) == (clean.card.id, clean.card.env)


@pytest.mark.parametrize("path", ["log.jsonl", "log.parquet"])
def test_records_and_lists_are_taken_apart(path, monkeypatch):
    monkeypatch.setattr(json_lines_reader, "_BLOCK_BYTES", 500)
    steps = [
        {
            "obs": {"car": [[pos], [vel]]},
            "action": action,
            "info": {"x": row},
            "reward": row // 99 / 2 or 0,
        }
        for row, (pos, vel, action) in enumerate(frame().itertuples(False))
    ]
    steps[-1]["info"]["late"] = "over"
    Path("log.jsonl").write_text("\n".join(map(json.dumps, steps)) + "\n\n")
    pyarrow.parquet.write_table(pa.Table.from_pylist(steps), "log.parquet")
    log = imported(path)
    assert log.is_clean()
    assert log.card.env.observation_space.names == ("car 0", "car 1")


@pytest.mark.parametrize(
    "log",
    [
        frame(),
        frame(episode=np.arange(STEPS) // 50).set_index("episode"),
        frame(pos=None, vel=None, obs=list(STATES)),
        frame(pos=None, vel=None, obs=list(STATES[:, None])),
        pa.table(frame()),
        frame().to_records(index=False),
        frame().to_dict("records"),
        frame().to_dict("list"),
        {"observations": np.vstack([STATES, [9, 9]]), "actions": ACTIONS, "values": VEL},
        {"obs": {"pos": POS, "vel": VEL}, "actions": ACTIONS[:, None]},
        (STATES, ACTIONS),
    ],
    ids=range(11),
)
def test_python_takes_a_data_frame_or_arrays(log):
    assert graybox.distill(log, "cart").predict(STATES)[0].tolist() == ACTIONS.tolist()


def test_json_lines_may_hold_pythons_nan_and_a_slip_is_named_by_its_record():
    lines = list(map(json.dumps, frame(pos=[np.nan, -np.inf, *POS[2:]]).to_dict("records")))
    assert imported(written("\n".join(lines), "a.jsonl")).states.tolist() == STATES[2:].tolist()
    lines[7] += ","
    said = gray("import", written("\n".join(lines), "a.jsonl")).refusal
    assert "record 8 is no JSON object" in said


def test_python_has_the_flags_as_keywords(capsys):
    log = frame(action=None, u=ACTIONS, noise=POS[::-1])
    with pytest.raises(graybox.GrayboxError, match="with `action_column=`"):
        graybox.explain(log)
    dataset = graybox.read_log(log, action_column="u", ignore=["noise"])
    assert dataset.columns == {
        "pos": "feature",
        "vel": "feature",
        "u": "action",
        "noise": "left out",
    }
    assert "left out  as asked" in capsys.readouterr().err
    same = graybox.explain(log, action_column="u", features=["pos", "vel"])
    assert graybox.export(graybox.explain(dataset)) == graybox.export(same)
    assert graybox.distill(graybox.save(dataset), "cart").leaves == 3
    with pytest.warns(UserWarning, match="Dropped 1 row of 300"):
        assert graybox.read_log(frame(pos=[None, *POS[1:]])).steps == 299
    with pytest.raises(graybox.GrayboxError, match="A set is no log"):
        graybox.read_log(set())


PUMP = r"if velocity > 0(\.000\d+)?:  # .*\n    Push right  # .*\nelse:\n    Push left  # .*\n"
"""The threshold may lie anywhere in the gap between two logged velocities."""


def pump(observation):
    return 2 * (observation[..., 1] > 0)


def minari_dataset(env, policy, data_format, episodes=6):
    buffers = []
    for seed in range(episodes):
        observation, steps, over = env.reset(seed=seed)[0], [], False
        while not over:
            later, reward, ended, cut, _ = env.step(action := policy(observation))
            steps.append((observation, action, reward, ended, cut))
            observation, over = later, ended or cut
        seen, *rest = map(list, zip(*steps, strict=True))
        seen = [*seen, observation]
        seen = (
            tuple(map(np.array, zip(*seen, strict=True)))
            if isinstance(observation, tuple)
            else seen
        )
        buffers.append(EpisodeBuffer(None, seed, None, seen, *rest))
    with warnings.catch_warnings(action="ignore"):  # It asks for an author and the like.
        return minari.create_dataset_from_buffers(
            "car/own-v0", buffers, env, data_format=data_format
        )


@pytest.fixture
def minari_home(monkeypatch, tmp_path):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    return tmp_path / "minari/car/own-v0"


@pytest.mark.parametrize("data_format", ["hdf5", "arrow", "parquet"])
def test_a_minari_dataset_gives_the_rules_of_its_policy(data_format, minari_home):
    dataset = minari_dataset(gym.make("MountainCar-v0"), pump, data_format)
    log = imported(minari_home)
    assert (log.ref, log.card.steps) == ("default/own-v0", dataset.total_steps)
    assert log.card.returns == tuple(episode.rewards.sum() for episode in dataset)
    rules = graybox.export(tree := graybox.explain(dataset))
    assert re.fullmatch(PUMP, rules)
    assert graybox.evaluate(tree, episodes=6).returns == pytest.approx(log.card.returns, abs=5)


@pytest.mark.parametrize("data_format", ["hdf5", "arrow"])
def test_a_minari_dataset_of_tuples(data_format, minari_home):
    minari_dataset(gym.make("Blackjack-v1"), lambda hand: int(hand[0] < 17), data_format, 60)
    assert "player's sum ≥ 17" in graybox.export(imported(minari_home / "data").tree())


def test_a_minari_dataset_runs_no_code_and_reads_no_other_file(minari_home):
    minari_dataset(gym.make("MountainCar-v0"), pump, "hdf5")
    card = json.loads((path := minari_home / "data/metadata.json").read_text())
    spec = json.loads(card["env_spec"]) | {"id": "this:Own-v0", "entry_point": "this:s"}
    path.write_text(json.dumps(card | {"env_spec": json.dumps(spec)}))
    log = imported(minari_home)
    assert (log.card.env.id, "this" in sys.modules) == (None, False)
    assert "not registered here" in log.said
    with h5py.File(minari_home / "data/main_data.hdf5", "a") as file:
        file.copy(file["episode_0"], other := h5py.File("other.hdf5", "w"))
        other.close()
        file["episode_9"] = h5py.ExternalLink(str(Path("other.hdf5").resolve()), "episode_0")
    assert "damaged" in gray("import", minari_home).refusal


def test_a_log_that_pandas_wrote_from_a_vectorised_environment_gives_the_policys_rules():
    envs, rows = gym.make_vec("MountainCar-v0", 4, "sync"), []
    observations, _ = envs.reset(seed=0)
    for step in range(400):
        later, rewards, ended, cut, _ = envs.step(actions := pump(observations))
        columns = zip(range(4), observations, actions, rewards, later, ended, cut, strict=True)
        rows += [(step, *own) for own in columns]
        observations = later
    titles = ["step", "env", "obs", "action", "reward", "next_obs", "terminated", "truncated"]
    (steps := pd.DataFrame(rows, columns=titles)).to_csv("log.csv")
    log = imported("log.csv", "--env", "MountainCar-v0")
    games = steps.groupby(["env", steps.groupby("env").terminated.cumsum() - steps.terminated])
    assert log.card.episodes == games.ngroups > 8
    assert list(log.card.returns) == games.reward.sum()[games.terminated.any()].tolist()
    rules = graybox.export(graybox.explain(log.ref))
    assert re.fullmatch(PUMP, rules)


def write_sheets(**sheets):
    with pd.ExcelWriter("log.xlsx") as book:
        for title, sheet in sheets.items():
            sheet.to_excel(book, sheet_name=title, index=False)


def test_a_workbook_is_read_from_its_one_sheet_of_play_or_the_one_named():
    notes = pd.DataFrame({"setting": ["gamma"], "value": [0.99]})
    write_sheets(Notes=notes, Empty=pd.DataFrame(), Play=frame())
    assert "Of its 3 sheets, Play is read" in (log := imported("log.xlsx")).said
    assert log.is_clean()
    write_sheets(Monday=frame(vel=POS), Tuesday=frame())
    said = gray("import", "log.xlsx").refusal
    assert "sheets Monday and Tuesday. Name the one that holds the log with --sheet" in said
    assert imported("log.xlsx", "--sheet", "tuesday").is_clean()
    assert "Did you mean Monday?" in gray("import", "log.xlsx", "--sheet", "Mondy").refusal


def test_a_workbooks_numbers_are_never_in_doubt_but_its_text_may_be():
    write_sheets(Play=pd.DataFrame({"a": [1.274, 540], "b": ["0,5", "2.510"], "action": [0, 1]}))
    assert imported("log.xlsx").states.tolist() == [[1.274, 0.5], [540, 2510]]


NO_TABLES = {
    "empty": b"",
    "prose": b"The agent took no action today.\nIt was, all in all, a quiet day.\n",
    "picture": b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20,
    "page": b"<html>\n<body><h1>404 Not Found</h1></body>\n</html>\n",
    "numbers": b"1,2,0\n3,4,1\n",
}


@pytest.mark.parametrize("content", NO_TABLES.values(), ids=NO_TABLES)
@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "jsonl", "parquet", "xlsx", "npz"])
def test_a_file_that_is_no_table_gets_one_message(content, suffix, storage):
    said = gray("import", written(content, f"log.{suffix}")).refusal
    assert said.startswith(f"Error: log.{suffix} ")
    assert suffix != "csv" or "is no table" in said
    assert not files_in(storage)


@pytest.mark.parametrize("path", WRITERS)
def test_a_file_that_was_cut_short_gets_one_message(path):
    WRITERS[path](FULL, path)
    content = Path(path).read_bytes()
    assert path in gray("import", written(content[: len(content) // 2 + 9], path)).refusal


def test_a_file_too_large_for_memory_gets_one_message(monkeypatch):
    zeros = np.zeros(table.MAX_ROWS + 1, np.int8)
    pyarrow.parquet.write_table(pa.table({"x": zeros, "action": zeros}), "long.parquet")
    assert "more rows than the limit" in gray("import", "long.parquet").refusal
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "action", 1
    book.save("far.xlsx")
    assert "reaches to XFD1000000" in gray("import", "far.xlsx").refusal
    written(gzip.compress(b"1,0\n" * 2**18) * (text_file.MAX_TEXT_BYTES // 2**20 + 1), "big.csv.gz")
    assert "unpacks to more than the limit" in gray("import", "big.csv.gz").refusal
    monkeypatch.setattr(table, "MAX_HELD_BYTES", 4_000)
    assert "too large for memory" in gray("import", written(frame())).refusal


CAPPED = """
import resource, sys, psutil
from helpers import gray

gray("import", "small.csv")
resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + 20_000_000,) * 2)
print(gray("import", "large.npz").refusal)
"""


@pytest.mark.slow
def test_a_machine_that_runs_out_of_memory_says_so():
    written(frame(), "small.csv")
    np.savez_compressed("large.npz", obs=np.zeros((10**7, 4)), actions=np.zeros(10**7, np.int8))
    script = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})\n{CAPPED}"
    assert "too large for this machine's memory" in subprocess.check_output(
        [sys.executable, "-c", script], text=True
    )


@pytest.mark.slow
def test_a_refusal_in_the_middle_of_a_long_file_ends_the_process():
    text = "höhe,action\n" + "1.5,0\n" * 400_000 + "1,2,3\n" + "1.5,0\n" * 2_000_000
    done = subprocess.run(
        [*GRAY, "import", written(text.encode("utf-16"))], capture_output=True, timeout=60
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"line 400002" in done.stderr
