import csv
import io
import json
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import SHOES, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from kanjo import InputError
from kanjo.datasets_scripts.cells import read_time
from kanjo.datasets_scripts.columns import ReadOptions
from kanjo.datasets_scripts.profiles import read_profiles
from kanjo.datasets_scripts.sources import load_source
from kanjo.modeling.questionnaire import TRAITS
from kanjo.modeling.targets import EMOTIONS

HEADER = ["id", "text", "writer_id", "time", "joy", "reader_polarity"]
ROWS = [["007", '雨,でも\n"平気";', "01", "2020-06-01 20:04", "2", "1"], ["8", "NA", "null", "", "", "-1"]]
RECORDS = [
    {
        "id": "007",
        "text": ROWS[0][1],
        "writer_id": "01",
        "time": "2020-06-01T20:04",
        "writer": {"joy": 2},
        "reader": {"polarity": 1},
    },
    {"id": "8", "text": "NA", "writer_id": "null", "reader": {"polarity": -1}},
]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    records = load_source(str(path), ReadOptions(**options)).records
    return [{key: value for key, value in record.items() if key != "origin"} for record in records]


CLEAN = as_csv([HEADER, *ROWS])
VARIANTS = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "cp932.csv": as_csv([["ID", "投稿本文", "投稿者ID", "日時", "主観_喜び", "客観_極性"], *ROWS]).encode("cp932"),
    "utf16.txt": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "semicolons.csv": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "title.csv": as_csv([["口コミ"] + [""] * 5, ["出力日", "2020/7/1"], [], HEADER, [""] * 6, *ROWS, []]),
    "case.tsv": as_csv([[f" {name.upper()} " for name in HEADER], *ROWS], delimiter="\t"),
    "typed.csv": as_csv([HEADER, [*ROWS[0][:3], "2020年6月1日 20時4分", "２", "+1"], [*ROWS[1][:4], "NA", "−1.0"]]),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=1),
    "no-suffix": json.dumps(RECORDS),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    assert read(tmp_path / name, VARIANTS[name]) == RECORDS


def test_workbooks_and_parquet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["表紙"])
    sheet = book.create_sheet()
    for row in (
        ["調査"],
        [],
        HEADER,
        [*ROWS[0][:3], datetime(2020, 6, 1, 20, 4), 2.0, 1],
        [8, "NA", "null", None, None, -1],
    ):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "rows.parquet")
    assert read(tmp_path / "book.xlsx") == read(tmp_path / "rows.parquet") == RECORDS


@given(
    st.lists(st.text(st.sampled_from("雨a,;\t\"\n '髙ｶﾞ①"), min_size=1).filter(str.strip), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_quoting(tmp_path, texts, delimiter):
    content = as_csv([["本文", "喜び"], *([text, 1] for text in texts)], delimiter=delimiter)
    for encoding in ("utf-8", "cp932", "utf-16"):
        assert [record["text"] for record in read(tmp_path / "posts.csv", content.encode(encoding))] == texts


def test_plain_text_is_a_post_a_line(tmp_path):
    assert read(tmp_path / "posts.txt", '雨, 雪\n"晴れ\n\n本文\n') == [{"text": t} for t in ("雨, 雪", '"晴れ', "本文")]


def test_a_quote_in_a_tab_separated_file_with_no_quoting(tmp_path):
    records = read(tmp_path / "posts.tsv", 'text\tjoy\n"雨"だ\t1\n"開いたまま\t2\n晴れ\t3\n')
    assert [record["text"] for record in records] == ['"雨"だ', '"開いたまま', "晴れ"]


@pytest.mark.parametrize("version", [1, 2])
def test_wrime_releases(tmp_path, version):
    names = [name.title().replace("Sadness", "Saddness") for name in EMOTIONS] + ["Sentiment"] * (version == 2)
    groups = ["Writer", "Reader1", "Reader2", "Reader3", "Avg. Readers"]
    header = ["Sentence", "UserID", "Datetime", "Train/Dev/Test", *(f"{g}_{name}" for g in groups for name in names)]
    labels = [level for level in (2, 0, 1, 2, 1) for _ in names]
    text = "雨\\n雪" if version == 1 else "雨\r\n雪"
    rows = [header, [text, 49, " 2016/6/18 15:25", "train", *labels], ["晴れ", 49, "20166/21 18:56", "dev", *labels]]
    first, second = read(tmp_path / "wrime.tsv", as_csv(rows, delimiter="\t").encode("utf-8-sig"))
    targets = [*EMOTIONS, "polarity"][: len(names)]
    assert first == {
        "text": "雨\n雪",
        "writer_id": "49",
        "time": "2016-06-18T15:25",
        "split": "train",
        "writer": dict.fromkeys(targets, 2),
        "readers": [dict.fromkeys(targets, level) for level in range(3)],
        "reader": dict.fromkeys(targets, 1),
    }
    assert second["text"] == "晴れ"
    assert "time" not in second


def test_wrime_rows_saved_from_the_hub_script(tmp_path):
    row = {"sentence": "雨", "user_id": 3, "writer": {"sentiment": -1}, **{f"reader{n}": {"joy": n} for n in (1, 2, 3)}}
    (record,) = read(write_jsonl(tmp_path / "rows.jsonl", [row]))
    assert (record["writer_id"], record["writer"], record["reader"]) == ("3", {"polarity": -1}, {"joy": 2})


def test_own_targets_and_a_column_mapping(tmp_path):
    options = {"scales": {"empathy": [1, 7]}, "columns": {"text": "回答", "empathy": "共感", "writer_id": "氏名"}}
    records = read(tmp_path / "own.csv", "text,回答,共感,氏名\nx,雨,7,佐藤\n", **options)
    assert records == [{"text": "雨", "writer_id": "佐藤", "writer": {"empathy": 7}}]


def test_lookalike_columns_are_no_obstacle(tmp_path):
    assert read(tmp_path / "mail.csv", "post_id,id,text,from,start\n9,1,雨,佐藤,朝\n") == [{"id": "1", "text": "雨"}]


def test_a_workbook_with_several_sheets_of_posts(tmp_path):
    book = openpyxl.Workbook()
    for month in ("4月", "5月"):
        sheet = book.create_sheet(month)
        sheet.append(["id", "本文"])
        sheet.append([7, month])
        sheet["A2"].number_format = "000"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="--sheet among '4月', '5月'"):
        read(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx", sheet="5月") == [{"id": "007", "text": "5月"}]


def test_a_flat_table_of_aspects(tmp_path):
    records = read(
        tmp_path / "flat.csv",
        f"text,term,start,end,polarity,writer_joy\n{SHOES},靴,3,4,2,1\n雨と雨,雨,,,-1,\n晴れ,,,,,0\n",
    )
    assert records[0] == {
        "text": SHOES,
        "writer": {"joy": 1},
        "aspects": [{"term": "靴", "start": 3, "end": 4, "labels": {"polarity": 2}}],
    }
    assert [aspect["start"] for aspect in records[1]["aspects"]] == [0, 2]
    assert records[2]["aspects"] == []


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,Joy\n雨,1\n\n雪,4\n", r"a.csv, row 4, column 'Joy': 4 is not a whole number in 0..3"),
        ("a.csv", "text,joy\n雨,1.5\n", "row 2, column 'joy': 1.5"),
        ("a.jsonl", '{"text": "雨", "writer": {"joy": true}}', "row 1, column 'writer': joy True"),
        ("a.csv", "text,joy,writer_joy\n雨,1,2\n", "another column gives joy as 1"),
        ("a.csv", "text,split\n雨,trian\n", "row 2, column 'split'"),
        ("a.csv", "\n \n", "a.csv: the file is empty"),
        ("a.csv", "text,joy\n", "there are no rows"),
        ("a.csv", "本文,text\n雨,雪\n", "'本文' or 'text': choose with --text-column"),
        ("a.csv", "氏名,回答\n佐藤,雨\n", "--text-column among '氏名', '回答'"),
        ("a.csv", 'text,joy\n"雨,1\n雪,2\n', "row 2 has a stray or unclosed quote"),
        ("a.csv", "text,joy\n雨,雪,1\n", "row 2 has 3 cells under 2 headers"),
        ("a.csv", "text,term,start,end\n雨と雪,雪,0,1\n", "row 2, column 'term'.*reads '雨'"),
        ("a.jsonl", '{"text": "雨"}\n{"text": \n', "row 2 is not valid JSON"),
        ("a.csv", b"text\n\x81\x20\xff\n", "--encoding"),
        ("a.xlsx", "text\n雨", "not an XLSX workbook"),
    ],
)
def test_mistakes_are_named_by_row_and_column(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content)


@pytest.mark.parametrize(
    "text",
    ["June 1, 2020 8:00 PM", "2020-06-01 8:00 PM", "01.06.2020 20:00", "43983.833333", 1591041600, 1591041600000],
)
def test_dates_spelt_in_other_ways(text):
    assert read_time(text, "day-first") == "2020-06-01T20:00"


def test_a_date_is_never_guessed(tmp_path):
    assert read_time("6/25") is None
    with pytest.raises(InputError, match=r"row 3, column 'date'.*--date-order"):
        read(tmp_path / "a.csv", "text,date\n雨,01/25/2020\n雪,01/02/2020\n")
    assert read(tmp_path / "a.csv", date_order="month-first")[1]["time"] == "2020-01-02T00:00"
    assert "time" not in read(tmp_path / "a.csv", "text,date\n雨,2020/01/25\n雪,20/01/02\n")[1]


def test_personality_tables(tmp_path):
    answers, traits = [n % 7 + 1 for n in range(60)], dict(zip(TRAITS, range(40, 45), strict=True))
    items = [f"Q{n}" for n in range(1, 61)]
    tables = [
        ([["UserID", *items[::-1]], ["01", *answers[::-1]]], answers),
        ([["writer", "age", *traits], ["01", 30, *traits.values()]], traits),
        ([["writer_id", *items, *traits], ["01", *answers, *traits.values()]], {"answers": answers, **traits}),
    ]
    for rows, profile in tables:
        (tmp_path / "writers.csv").write_text(as_csv(rows))
        assert read_profiles(tmp_path / "writers.csv") == {"01": profile}
