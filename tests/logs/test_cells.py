"""What is printed in a cell reads as the value that it is."""

import gzip

import numpy as np
import pandas as pd
import pytest
import torch
from logged_play import ACTIONS, POS, STATES, STEPS, VEL, frame, imported, read, refusal, written

from graybox.store.logs.readers import csv_reader

WHOLE = np.random.default_rng(1).integers(0, 3_000, STEPS)


def grouped(number, separator):
    return f"{number:,}".replace(",", separator)


@pytest.mark.parametrize(
    "spell",
    [
        lambda x: repr(np.float64(x)),
        lambda x: repr(np.array(x)),
        lambda x: f"tensor({x}, device='cuda:0')",
        lambda x: f"[{x}]",
        lambda x: f"array([{x}], dtype=float32)",
        lambda x: f"{x:.3E}",
        lambda x: f"{x:+}",
        lambda x: f" {x} ",
        lambda x: f"'{x}",
        lambda x: str(x).replace("-", "\N{MINUS SIGN}"),
        lambda x: f"{100 * x:.1f}%",
        lambda x: f"${x}" if x >= 0 else f"(${-x})",
        lambda x: f"{x} m/s",
    ],
    ids=range(13),
)
def test_a_number_as_programs_print_it(spell):
    assert read(frame(vel=list(map(spell, VEL.tolist())))).is_clean()


@pytest.mark.parametrize(
    "spell",
    [
        str,
        repr,
        lambda row: str(row[None]),
        lambda row: str(row[:, None]),
        lambda row: str(row.tolist()),
        lambda row: str(tuple(row.tolist())),
        lambda row: str(list(row)),
        lambda row: repr(torch.tensor(row)),
        lambda row: f"c({row[0]}, {row[1]})",
    ],
    ids=range(9),
)
def test_an_array_in_a_cell_is_several_features(spell):
    log = read(frame(pos=None, vel=None, obs=list(map(spell, STATES))))
    assert log.is_clean()
    assert log.card.env.observation_space.names == ("obs 0", "obs 1")


def test_a_printed_dictionary_of_observations_gives_a_feature_for_each_key():
    lights = np.where(POS > 1, "red", "green").tolist()
    cells = [
        {"car state": s, "light": w, "n": np.int64(3)} for s, w in zip(STATES, lights, strict=True)
    ]
    log = read(frame(pos=None, vel=None, obs=cells))
    assert log.card.env.observation_space.names == ("car state 0", "car state 1", "light", "n")
    assert log.states.tolist() == np.column_stack([STATES, POS > 1, [3] * STEPS]).tolist()


def test_an_array_may_lack_its_quotes_or_be_wrapped_over_lines():
    rows = (f"{state.tolist()},{action}" for state, action in zip(STATES, ACTIONS, strict=True))
    assert read("\n".join(["obs,action", *rows])).is_clean()
    wide = np.tile(STATES, 20)
    log = read(frame(pos=None, vel=None, obs=list(map(str, wide))))
    assert log.states.tolist() == wide.tolist()
    assert "40 numbers" in log.line("obs")


@pytest.mark.parametrize(
    ("odd", "message"),
    [("[1. 2. 3.]", "no array of numbers like"), (str(np.ones(2_000)), "printed short")],
)
def test_an_array_unlike_the_others_is_named(odd, message):
    cells = [*map(str, STATES[:-1]), odd]
    said = refusal(frame(pos=None, vel=None, obs=cells))
    assert "line 301" in said
    assert message in said


@pytest.mark.parametrize("words", ["False True", "FALSE TRUE", "F T", "FALSCH WAHR", "0 True"])
def test_truth_values_are_0_and_1_in_features_and_flags(words):
    words, ends = np.array(words.split()), np.arange(STEPS) % 50 == 49
    log = read(frame(vel=words[1 * (VEL > 0)], done=words[1 * ends]))
    assert (log.states[:, 1] == (VEL > 0)).all()
    assert (log.roles["vel"], log.card.episodes) == ("feature", 6)


@pytest.mark.parametrize("separator", [".", ",", " ", "'", "\N{NARROW NO-BREAK SPACE}"])
def test_thousands_are_read_where_the_file_shows_that_they_are(separator):
    table = frame(pos=None, vel=[grouped(number, separator) for number in WHOLE.tolist()])
    assert read(table.to_csv(sep=";", index=False)).states[:, 0].tolist() == WHOLE.tolist()


def test_one_decimal_comma_settles_the_points_of_another_column():
    log = read("a;b;action\n2.510;0,5;0\n1.001;1.234,5;1\n")
    assert log.states.tolist() == [[2510, 0.5], [1001, 1234.5]]


@pytest.mark.parametrize("text", ["a;action\n1.274;0\n540;1\n", "a;action\n1,274;0\n540;1\n"])
def test_numbers_that_read_two_ways_are_refused_until_the_mark_is_given(text):
    assert "may mark decimals or thousands. Say which" in refusal(text)
    values = {read(text, "--decimal", mark).states[0, 0] for mark in ".,"}
    assert values == {1.274, 1274}


def test_three_decimals_stay_decimals_beside_a_sentinel():
    cells = [f"{1 + abs(x):.3f}" for x in VEL]
    cells[::9] = ["-1"] * len(cells[::9])
    assert read(frame(pos=None, vel=cells)).states[:, 0].tolist() == list(map(float, cells))
    assert read(frame(pos=None, vel=cells).to_csv(sep=";", index=False)).states.max() <= 3
    assert "Warning: 1.250 is read with a decimal point" in read("a;action\n1.250;0\n").said


def test_text_with_a_comma_makes_no_thousands_of_another_column():
    table = frame(pos=[f"{3 + abs(x):.3f}" for x in POS], vel=np.where(VEL > 0, "3,4", "1,2"))
    assert "may mark decimals or thousands" in refusal(table)
    for flags in (["--ignore", "vel"], ["--decimal", "."]):
        assert read(table, *flags).states[:, 0].max() <= 5


def test_four_digits_that_never_end_in_0_are_decimals():
    numbers = np.random.default_rng(0).choice([1, 100], STEPS) * (1 + 4 * abs(POS))
    table = frame(pos=[f"{x:.4g}" if x < 10 else f"{x:.0f}" for x in numbers], vel=None)
    assert read(table.to_csv(sep="\t", index=False)).states.max() < 1_000


def test_a_duration_is_seconds_and_a_time_of_day_is_hours_when_asked_for():
    frame(pos=pd.to_timedelta(POS, "s")).to_parquet("log.parquet")
    assert imported("log.parquet").states == pytest.approx(STATES)
    log = read("at,action\n06:30,0\n6:45 PM,1\n12:00:36 am,0\n", "--features", "at")
    assert log.states[:, 0].tolist() == [6.5, 18.75, 0.01]


@pytest.mark.parametrize("gap", ["", "NA", "nan", "None", "<NA>", "#DIV/0!", "-", "Inf", "null"])
@pytest.mark.parametrize("title", ["vel", "action"])
def test_a_few_missing_cells_drop_their_rows_with_a_count(gap, title):
    table = frame(reward=1, episode=np.arange(STEPS) // 100).astype(object)
    table.loc[[0, 7, 150], title] = gap
    log = read(table)
    assert log.states.tolist() == np.delete(STATES, [0, 7, 150], axis=0).tolist()
    assert f"Dropped 3 rows of 300 for a missing or infinite value under {title}." in log.said
    assert log.card.returns == (100, 100, 100)


def test_many_missing_cells_are_refused_with_a_way_out():
    table = frame(extra=np.where(POS > 0, POS, np.nan))
    assert "leave the column out with --ignore" in refusal(table)
    assert read(table, "--ignore", "extra").is_clean()


def test_a_slip_is_named_by_its_line_whatever_stands_above_it():
    lines = ["Play", "", *frame().to_csv(index=False).splitlines()]
    lines[10:10] = ["", ",,", lines[2]]
    lines[40] = "1.5,O.3,2"
    assert "line 41, has 'O.3' under vel, which is no number" in refusal("\n".join(lines))


def test_a_row_of_units_or_totals_is_dropped():
    header, *rows = frame().to_csv(index=False).splitlines()
    log = read("\n".join([header, "m,m/s,", *rows, "Total,12.5,"]))
    assert log.is_clean()
    assert "Dropped 1 row" in log.said
    table = frame(when="2025-03-01", action=ACTIONS * 1.0)[["when", "pos", "vel", "action"]]
    log = read(table.to_csv(index=False) + "Total,1,2,399\nAverage,0.1,0.2,1.33\n")
    assert log.is_clean()
    assert "begins with 'Average' is no step" in log.said


def test_tables_as_r_and_numpy_write_them():
    rows = [f'"{n + 1}" {p} {v} {a}' for n, (p, v, a) in enumerate(frame().itertuples(False))]
    assert read("\n".join(['"pos" "vel" "action"', *rows])).is_clean()
    for delimiter in " ,":
        header = delimiter.join(["pos", "vel", "action"])
        np.savetxt("log.txt", frame(), delimiter=delimiter, header=header)
        log = imported("log.txt")
        assert log.is_clean()
        assert log.card.env.observation_space.names == ("pos", "vel")


@pytest.mark.parametrize("seed", range(8))
def test_a_file_reads_alike_wherever_its_blocks_end(seed, monkeypatch):
    """Uneven, empty and repeated rows, a late word that is not ASCII, and late missing cells."""
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(csv_reader, "_BLOCK_BYTES", int(rng.integers(200, 900)))
    header, *rows = frame(note="").to_csv(index=False).splitlines()
    lines = ["A title", header]
    for row in rows:
        lines += rng.choice(["", ",,,", header, ",,,,,,"], rng.poisson(0.2)).tolist()
        lines.append(rng.choice([row, row, row, row[:-1], f"{row},,", f'{row}"zwei\nZeilen"']))
    lines[-1] = rows[-1] + "schön"
    text = rng.choice(["\n", "\r\n", "\r\r\n"]).join(lines)
    content = text.encode(["utf-8", "utf-8-sig", "utf-16", "cp1252"][seed % 4])
    path = written(gzip.compress(content), "log.csv.gz") if seed < 4 else written(content)
    assert imported(path).is_clean()


def test_a_quote_that_is_never_closed_loses_no_rows_in_silence():
    lines = frame(note="").to_csv(index=False).splitlines()
    lines[100] += '"odd'
    assert "Check that each quote is closed" in refusal("\n".join(lines))
