"""Records inside records, as other programs export them."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from ingest.reading import GARBLED_A, LABELLED, NOON, SHORT_A, UNIX_NOON, A, B, C, read


def choices(*answers, **more):
    results = [{"type": "choices", "value": {"choices": [answer]}} for answer in answers]
    return {"id": 9, "result": results, "created_at": "2025-05-01T02:00:00Z", **more}


def message(text, **more):
    return {"id": 1, "type": "message", "date_unixtime": str(UNIX_NOON), "text": text, **more}


def bold(text):
    return {"type": "bold", "text": text}


WORD_COUNTS = {f"từ {n}": n for n in range(2001)}
DATED = {"content": [A], "published": [NOON]}
NESTED = {
    "annotators who agree, disagree, skip or are only a model": (
        [
            {"data": {"text": A}, "annotations": [choices("Fake", "Y tế"), choices("Fake")]},
            {"data": {"text": B}, "annotations": [choices("Fake"), choices("Real")]},
            {"data": {"text": C}, "annotations": [choices("Real", was_cancelled=True)]},
            {"data": {"text": SHORT_A}, "annotations": [], "predictions": [choices("Fake")]},
        ],
        {"label": ["fake", None, None, None], "disputed": [False, True, False, False]},
    ),
    "one task, with its own id and date": (
        {"id": 1, "data": {"tin": "x", "content": A, "id": "a", "date": NOON}, "annotations": []},
        DATED | {"id": ["a"]},
    ),
    "a task whose names the user chose": (
        [{"data": {"cau": A}, "annotations": [choices("Fake")], "created_at": NOON}],
        {"text": [A], "label": ["fake"], "published": [None]},
    ),
    "short annotations": (
        [
            {"text": A, "annotator": 1, "sentiment": "Fake"},
            {"text": B, "annotator": 1, "sentiment": {"choices": ["Real", "Y tế"]}},
        ],
        LABELLED,
    ),
    "every chat of an account": (
        {
            "about": "Dữ liệu của bạn",
            "contacts": {"list": [{"first_name": "Lan", "date": NOON}]},
            "chats": {
                "list": [
                    {"name": "Một", "messages": [message([bold(A[:9]), bold(A[9:])]), message("")]},
                    {"name": "Trống", "messages": []},
                    {"name": "Hai", "messages": [message(B, date="2024-03-02T05:00:00")]},
                ]
            },
        },
        {"content": [A, B], "published": [NOON] * 2},
    ),
    "a conversation with a title": (
        {
            "participants": [{"name": "Lan"}],
            "messages": [{"timestamp_ms": UNIX_NOON * 1000, "content": GARBLED_A}],
            "title": "Nhóm",
        },
        DATED,
    ),
    "posts with attachments": (
        [
            {"timestamp": 1, "title": "Lan đã thêm ảnh", "attachments": [{"data": [{"text": B}]}]},
            {"timestamp": UNIX_NOON, "data": [{"post": GARBLED_A}, {"update_timestamp": 5}, {}]},
        ],
        DATED,
    ),
    "one's own comments": (
        {"comments_v2": [{"timestamp": UNIX_NOON, "data": [{"comment": {"comment": A}}]}]},
        DATED,
    ),
    "a feed with readers' comments": (
        {
            "id": "1",
            "feed": {
                "data": [
                    {"message": A, "created_time": NOON, "from": {"id": "7"}},
                    {"created_time": NOON, "comments": {"data": [{"message": B, "date": NOON}]}},
                ]
            },
        },
        DATED | {"id": [""], "metadata": [{"from.id": "7"}]},
    ),
    "a blog": (
        [
            {
                "title": {"rendered": "L&aacute;"},
                "content": {"rendered": f"<p>{A}</p>"},
                "date": NOON,
            }
        ],
        {"title": ["Lá"], "text": [A], "published": [NOON]},
    ),
    "a search engine's hits": (
        {"took": 3, "hits": {"hits": [{"_id": "a", "_source": {"body": A, "date": NOON}}]}},
        DATED | {"id": ["a"]},
    ),
    "names in records": (
        [{"text": A, "source": {"id": 1, "name": "Báo"}, "authors": [{"name": n} for n in "XY"]}],
        {"source": ["Báo"], "author": ["X; Y"], "id": [""]},
    ),
    "details apart from the text": (
        [{"post": {"body": A}, "meta": {"date": NOON, "label": "fake"}, "user": {"url": "a.vn"}}],
        DATED | {"label": ["fake"], "url": [None]},
    ),
    "lists named for a label": ({"fake": [{"text": A}], "real": [{"text": B}]}, LABELLED),
    "lists named for a split": (
        {"train": [{"text": A}], "dev": [{"text": B}]},
        {"split": ["train", "validation"]},
    ),
    "a title above a nested text": (
        [{"title": "Tin", "a": {"b": {"text": A}}}],
        {"title": ["Tin"]},
    ),
    "a record whose keys are data": (
        [{"text": A, "counts": WORD_COUNTS}],
        {"metadata": [{"counts": WORD_COUNTS}]},
    ),
    "blocks": (
        {"title": "Tin", "content": [{"type": "p", "text": A}, {"type": "p", "text": B}]},
        {"content": [f"Tin\n{A}\n{B}"]},
    ),
    "a wrapper with any name": ({"ok": 1, "tin": [{"text": A}, {"text": B}]}, {"text": [A, B]}),
    "a list of labels": (
        [{"text": A, "label": ["fake"]}, {"text": B, "label": ["real"]}],
        LABELLED,
    ),
}


@pytest.mark.parametrize("kind", NESTED)
def test_nested_records(write, kind):
    document, expected = NESTED[kind]
    assert read(write("t.json", json.dumps(document)), *expected) == expected


@pytest.mark.parametrize("suffix", ["csv", "parquet", None])
def test_nested_cells_are_read_alike_in_every_format(write, suffix):
    source = frame = pd.DataFrame({"bài": [{"chữ": A, "xem": 3}], "thẻ": [np.array(["a", "b"])]})
    if suffix:
        source = write(f"t.{suffix}", getattr(frame, f"to_{suffix}")(index=False))
    found = read(source, "text", "metadata", columns={"text": "bài.chữ"})
    assert found == {"text": [A], "metadata": [{"bài.xem": 3, "thẻ": ["a", "b"]}]}


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        *[(cell, f"{A}\n{B}") for cell in (f'c("{A}", "{B}")', json.dumps([A, B]), str((A, B)))],
        (str(A.encode()), A),
        *[(cell, cell) for cell in ("[Sốc] tin", '["Sốc"] và ["lạ"]', '("Tin")', "{x}", "Nan")],
    ],
)
def test_printed_values(cell, text):
    assert read(pd.DataFrame({"text": [cell]}), "text") == {"text": [text]}


def saved_json(folder, document):
    (path := folder / "export.json").write_text(json.dumps(document), encoding="utf-8")
    return path


def test_a_named_text_column_in_a_list_gives_an_article_for_each_record(tmp_path):
    claims = [{"claim": A, "label": "fake"}, {"claim": B, "label": "real"}]
    path = saved_json(tmp_path, {"status": "ok", "answer": {"found": claims}})
    assert read(path, "text", "label", columns={"text": "answer.found.claim"}) == LABELLED
    path = saved_json(tmp_path, {"title": "Lá ổi", "doan": [{"cau": A}, {"cau": B}]})
    assert read(path, "text", columns={"text": "doan.cau"}) == {"text": [f"{A}\n{B}"]}


def test_one_annotation_of_label_studio_gives_its_label_and_no_date(tmp_path):
    result = [{"from_name": "verdict", "value": {"choices": ["Fake"]}}]
    annotation = {"result": result, "created_at": NOON, "task": {"data": {"text": A}}}
    found = read(saved_json(tmp_path, annotation), "text", "label", "published")
    assert found == {"text": [A], "label": ["fake"], "published": [None]}


def test_the_hits_of_a_search_engine_are_articles(tmp_path):
    hits = [{"_source": {"text": A, "label": "fake"}}, {"_source": {"text": B, "label": "real"}}]
    path = saved_json(tmp_path, {"took": 1, "hits": {"total": 2, "hits": hits}})
    assert read(path, "text", "label") == LABELLED


def test_a_flag_is_no_text(tmp_path):
    path = saved_json(tmp_path, [{"message": A, "post": True}, {"message": "", "post": True}])
    assert read(path, "text") == {"text": [A]}


def test_a_map_in_parquet_is_a_record_and_a_tuple_is_a_list(tmp_path):
    author = pa.array([[("name", "Thu Lan")]], pa.map_(pa.string(), pa.string()))
    pq.write_table(pa.table({"text": [A], "author": author}), path := tmp_path / "map.parquet")
    assert read(path, "author") == {"author": ["Thu Lan"]}
    frame = pd.DataFrame({"text": [A], "author": [str({"name": ("An", "Bình")})]})
    assert read(frame, "author") == {"author": ["An; Bình"]}
