import csv
import io
import json
import subprocess
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import SHOES, close, parse_jsonl, two_processes, write_jsonl

import kanjo
from kanjo.inference import scoring, sheets

HEADER = ["番号", "本文", "error", "メモ", "メモ"]
ROWS = [
    ["007", SHOES, "no", "-1", "x"],
    ["008", "=1+1", "", '改行\nと"引用"', ""],
    ["009", "", "", "@誰か", "<r>x</r>"],
]


@pytest.fixture
def reviews(tmp_path):
    with (tmp_path / "口コミ.csv").open("w", encoding="cp932", newline="") as file:
        csv.writer(file).writerows([HEADER, *ROWS])
    return tmp_path / "口コミ.csv"


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_stdout_has_the_pipelines_result_for_each_row_in_order(run, trained, reviews):
    results = parse_jsonl(run("predict", trained(), reviews))
    assert [result.pop("columns")["番号"] for result in results] == ["007", "008", "009"]
    assert results == close(kanjo.pipeline(trained())([row[1] for row in ROWS]))
    assert results[2]["writer"] == {}


def test_csv_keeps_the_users_cells_and_guards_formulas(run, trained, reviews, tmp_path):
    run("predict", trained(), reviews, "--output", tmp_path / "out.csv")
    header, *rows = read_csv(tmp_path / "out.csv")
    assert header[:6] == [*HEADER, "pred_writer_joy"]
    assert header[-1] == "error_2"
    assert [row[:5] for row in rows] == [ROWS[0], ["008", "'=1+1", *ROWS[1][2:]], ["009", "", "", "'@誰か", "<r>x</r>"]]
    score = kanjo.pipeline(trained())(SHOES)["reader"]["polarity"]["score"]
    assert float(rows[0][header.index("pred_reader_polarity_score")]) == close(score)
    assert not any(rows[2][5:])


def test_xlsx_keeps_text_as_text(run, trained, reviews, tmp_path):
    run("predict", trained(), reviews, "--output", tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx")["posts"].rows
    assert [[cell.value or "" for cell in row[:5]] for row in (header, *rows)] == [HEADER, *ROWS]
    assert (rows[1][1].data_type, rows[0][5].data_type) == ("s", "n")


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_typed_cells_keep_their_values(run, trained, tmp_path, suffix):
    row = {"id": 2**60 + 1, "text": "雨\x00_x000D_", "when": datetime(2020, 6, 1, 20, 4), "stars": 4.5}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "in.parquet")
    run("predict", trained(), tmp_path / "in.parquet", "--output", tmp_path / f"out{suffix}")
    (again,) = parse_jsonl(run("predict", trained(), tmp_path / f"out{suffix}"))
    assert (again["id"], again["text"]) == (str(2**60 + 1), row["text"])
    assert (again["columns"]["when"], again["columns"]["stars"]) == ("2020-06-01 20:04:00", 4.5)


def test_aspects_get_a_sheet_or_a_long_table(run, trained, tmp_path):
    model = trained("xlm-r", "--task aspect")
    posts = write_jsonl(
        tmp_path / "posts.jsonl", [{"text": "晴れ", "aspects": []}, {"id": "a", "text": SHOES, "aspects": ["雨", "靴"]}]
    )
    for name in ("out.csv", "out.xlsx", "out.json"):
        run("predict", model, posts, "--output", tmp_path / name)
    expected = [["row", "id", "term", "start", "end"], ["2", "a", "雨", "10", "11"], ["2", "a", "靴", "3", "4"]]
    assert [row[:5] for row in read_csv(tmp_path / "out.aspects.csv")] == expected
    assert [
        list(map(str, row[:5])) for row in openpyxl.load_workbook(tmp_path / "out.xlsx")["aspects"].values
    ] == expected
    assert len(json.loads((tmp_path / "out.json").read_bytes())[1]["aspects"]) == 2
    bad = write_jsonl(tmp_path / "bad.jsonl", [{"text": "晴れ", "aspects": ["雨"]}])
    assert "bad.jsonl, row 1, column 'aspects'" in run("predict", model, bad, fails=True)


@pytest.mark.parametrize("content", ["雨\n晴れ\n", "id,text\n1,雨\n2,晴れ\n", '{"text": "雨"}\n{"text": "晴れ"}\n'])
def test_stdin(run, trained, monkeypatch, content):
    model = trained()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [result["text"] for result in parse_jsonl(run("predict", model, "-"))] == ["雨", "晴れ"]


@pytest.mark.parametrize("family", ["bert-japanese", "xlm-r", "bow"])
def test_odd_rows_never_crash_a_run_or_change_another(run, trained, tmp_path, family):
    odd = [
        "😀😀",
        "https://example.com/?a=1",
        "雨\x00雪",
        "\ud83d",
        "[SEP]",
        "</s>",
        "\u200b",
        None,
        12,
        "あ" * 100_001,
    ]
    posts = write_jsonl(tmp_path / "posts.jsonl", [{"text": text} for text in (*odd, SHOES)])
    results = parse_jsonl(run("predict", trained(family), posts))
    assert "Rows scored: 10; 1 refused" in run.err
    assert [index for index, result in enumerate(results) if "error" in result] == [9]
    assert results[3]["text"] == "\ud83d"
    assert results[-1] == close(kanjo.pipeline(trained(family))(SHOES))
    run("predict", trained(family), posts, "--output", tmp_path / "out.csv")
    assert "limit is 100,000" in read_csv(tmp_path / "out.csv")[10][-1]


def test_a_run_that_fails_destroys_nothing(run, trained, reviews, tmp_path, monkeypatch):
    output, before = tmp_path / "out.xlsx", reviews.read_bytes()
    output.write_text("last week's")
    assert "would replace the input" in run("predict", trained(), reviews, "--output", reviews, fails=True)
    monkeypatch.setattr(scoring, "_score", None)
    long = write_jsonl(tmp_path / "long.jsonl", [{"text": "雨"}, {"text": "😀" * 17_000}])
    assert "row 2: a sheet's cell holds 32,767" in run("predict", trained(), long, "--output", output, fails=True)
    monkeypatch.setattr(sheets, "XLSX_ROWS", 3)
    assert "a sheet holds 3 rows" in run("predict", trained(), reviews, "--output", output, fails=True)
    assert (output.read_text(), reviews.read_bytes()) == ("last week's", before)


def test_a_killed_run_resumes_unless_its_input_changed(run, trained, tmp_path, monkeypatch):
    model, score, blocks = trained(), scoring._score, []

    def die_at_the_third(analyze, records, bar):
        blocks.append(records[0]["text"])
        if len(blocks) % 100 == 3:
            raise SystemExit
        return score(analyze, records, bar)

    monkeypatch.setattr(scoring, "BLOCK_POSTS", 4)
    for word, expected in (("雨", ["雨8", "雨12"]), ("雪", ["雪0", "雪4", "雪8", "雪12"])):
        posts = write_jsonl(tmp_path / "posts.jsonl", [f"雨{n}" for n in range(14)])
        blocks.clear()
        with monkeypatch.context() as patch:
            patch.setattr(scoring, "_score", die_at_the_third)
            with pytest.raises(SystemExit):
                run("predict", model, posts, "--output", tmp_path / "out.jsonl")
            write_jsonl(posts, [f"{word}{n}" for n in range(14)])
            run("predict", model, posts, "--output", tmp_path / "out.jsonl")
        assert blocks[3:] == expected
        assert (tmp_path / "out.jsonl").read_text(encoding="utf-8") == run("predict", model, posts)
        assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "posts.jsonl"]


def test_two_processes_write_the_same_file(run, trained, tmp_path):
    posts = write_jsonl(tmp_path / "posts.jsonl", [f"{SHOES[n % 9 :]}{n}" for n in range(2 * scoring.BLOCK_POSTS + 5)])
    run("predict", trained(), posts, "--output", tmp_path / "one.csv")
    command = two_processes("-m", "kanjo", "predict", trained(), posts, "--output", tmp_path / "two.csv")
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=200)
    assert "2 processes" in done.stderr
    assert "demo model" in done.stderr
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()
