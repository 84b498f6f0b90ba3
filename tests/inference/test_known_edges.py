"""Texts at the edge of being a known story. They are made from the model-written sample."""

import json

from conftest import SAMPLE

TEXTS = {row["id"]: row["text"] for row in map(json.loads, SAMPLE.read_bytes().splitlines())}
FACT_CHECKS = SAMPLE.with_name("fact-checks.jsonl")


def answers(cli, *texts):
    return cli.json_lines("predict", *(word for text in texts for word in ("--text", text)))


def test_a_fake_that_is_padded_or_cut_is_known_and_never_real(cli, trained):
    padded = " ".join(TEXTS[f"sample-{n}"] for n in ("100", "001", "099"))
    for answer in answers(cli, padded, " ".join(TEXTS["sample-100"].split()[:15])):
        assert answer["known"] == {"id": "sample-100", "label": "fake", "kind": "near_copy"}
        assert answer["verdict"] != "real"


def test_a_changed_sign_or_diacritic_is_not_vouched_for(cli, trained):
    signed = TEXTS["sample-099"].replace(" 6%", " -6%")
    respelt = TEXTS["sample-091"].replace("sáu giờ", "sau giờ")
    codes = [answer["reason_code"] for answer in answers(cli, TEXTS["sample-099"], signed, respelt)]
    assert codes == ["copy_of_real", "near_copy_of_real", "near_copy_of_real"]


def test_a_fact_checks_own_text_is_never_called_fake(cli, trained):
    cli("import", FACT_CHECKS, "--debunks")
    cli("build-graph")
    cli("train")
    rows = list(map(json.loads, FACT_CHECKS.read_bytes().splitlines()))
    found = answers(cli, *(row["text"] for row in rows))
    assert {(answer["verdict"], answer["reason_code"]) for answer in found} == {
        ("unsure", "debunk")
    }
