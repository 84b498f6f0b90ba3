"""The role of a fact-check: in imports, ClaimReview records, labelling and releases."""

import json

import pytest
from conftest import SAMPLE, Cli

from vnfake.errors import VnfakeError
from vnfake.labelling import record, suggest
from vnfake.store import Workspace

CHECKS = SAMPLE.with_name("fact-checks.jsonl")
CLAIM = "Uống nước lá ổi chữa khỏi bệnh dại sau hai ngày."
REVIEW = {
    "@context": "https://schema.org",
    "@type": "ClaimReview",
    "url": "https://kiemchung.example/la-oi",
    "datePublished": "2024-05-02",
    "claimReviewed": CLAIM,
    "author": {"@type": "Organization", "name": "Kiểm Chứng"},
    "itemReviewed": {"@type": "Claim", "author": {"@type": "Person", "name": "Lều Văn Khoát"}},
    "reviewRating": {"@type": "Rating", "ratingValue": 1, "alternateName": "Sai"},
}
BODY = (
    "Bác sĩ cho biết chỉ có vắc xin mới ngăn được vi rút sau khi bị chó cắn. Người bị cắn cần rửa "
    "vết thương bằng xà phòng trong mười lăm phút rồi đến ngay trạm y tế gần nhất. Việc chờ đợi "
    "ở nhà làm mất khoảng thời gian quý nhất để tiêm, và khi đã phát bệnh thì không còn cách cứu."
)


def roles(cli):
    with cli.workspace.corpus() as corpus:
        return {a.id: (a.standing, a.label) for a in corpus.articles()}


def test_a_fact_check_has_no_label_whatever_its_file_or_a_person_said(cli, add):
    rows = [{"id": "a", "text": BODY, "label": "fake"}, {"id": "b", "text": CLAIM, "label": "real"}]
    add(rows, name="labelled.jsonl")
    record(cli.workspace, "a", "real")
    assert "its label is not used" in add([rows[0] | {"label": "7"}], "--debunks").stdout
    assert roles(cli) == {"a": ("debunk", None), "b": ("real", "real")}
    with pytest.raises(VnfakeError, match="takes no label"):
        record(cli.workspace, "a", "fake")
    counts = cli.json("status")["corpus"]
    assert (counts["debunks"], counts["real"], counts["unlabelled"]) == (1, 1, 0)
    add(rows[:1])  # the option was forgotten
    assert roles(cli)["a"] == ("debunk", None)
    cli("import", "--remove", "rows.jsonl")
    assert roles(cli)["a"] == ("real", "real")


def test_it_is_never_queued(trained, cli):
    cli("import", CHECKS, "--debunks")
    cli("build-graph")
    queued = [one.id for one in suggest(trained, 200)]
    assert queued and not any(id_.startswith("check") for id_ in queued)


@pytest.mark.parametrize("format", ["parquet", "jsonl", "csv", "xlsx", "txt"])
def test_a_release_keeps_the_role(sample, tmp_path, format):
    sample("export", tmp_path / "release", "--format", format)
    other = Cli(Workspace(tmp_path / "other"))
    other("import", tmp_path / "release", "--assume", "real")
    kept = {id_: role for id_, role in roles(other).items() if role[0] != "assumed"}
    assert kept == {id_: role for id_, role in roles(sample).items() if role[0] != "unlabelled"}
    assert "6 debunk" in (tmp_path / "release" / "README.md").read_text()


def page(head, body=BODY):
    return f"<html><head><title>Lá ổi</title>{head}</head><body><article><h1>Sự thật về lá ổi</h1><p>{body}</p></article></body></html>"  # noqa: E501


def script(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("one.json", json.dumps(REVIEW, indent=2)),
        ("list.json", json.dumps([REVIEW, REVIEW])),
        ("lines.jsonl", f"{json.dumps(REVIEW)}\n{json.dumps(REVIEW)}\n"),
        ("graph.jsonld", json.dumps({"@graph": [{"@type": "WebPage"}, REVIEW]})),
        ("feed.json", json.dumps({"@type": "DataFeed", "dataFeedElement": [{"item": [REVIEW]}]})),
        ("page.html", page(script(REVIEW))),
        ("graph.html", page(script({"@graph": [{"@type": "NewsArticle"}, REVIEW]}))),
        ("empty.html", page(script([REVIEW]), body="")),
    ],
)
def test_a_claim_review_is_a_fact_check_with_no_option(cli, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    cli("import", tmp_path / name, SAMPLE)
    answer = cli.json("lookup", "--text", "nghe noi la oi chua khoi benh dai")
    first = answer["matches"][0]
    assert answer["found"] and (first["role"], first["url"]) == ("debunk", REVIEW["url"])
    assert (first["source"], first["published"]) == ("kiemchung.example", "2024-05-02")
    assert f"“{CLAIM[:-1]}” — Sai" in first["passage"]
    assert cli.json("status")["corpus"]["debunks"] == 1


def test_microdata_marks_a_page_and_its_text_stays_out_of_a_release(cli, tmp_path):
    marked = (
        f'<span itemscope itemtype="http://schema.org/ClaimReview"><meta itemprop="claimReviewed" '
        f'content="{CLAIM}"><span itemprop="alternateName">Sai</span></span>'
    )
    (tmp_path / "page.html").write_text(page("", BODY + marked))
    cli("import", tmp_path / "page.html")
    cli("export", tmp_path / "release", "--format", "jsonl")
    row = json.loads((tmp_path / "release" / "articles.jsonl").read_text())
    assert row["debunk"] and row["text_withheld"] and "bệnh dại" not in str(row)


def test_a_record_that_is_no_review_is_reported(cli, add):
    odd = [REVIEW | {"claimReviewed": 7}, REVIEW | {"reviewRating": [], "url": {}, "author": 3}]
    assert "skipped 1: not a ClaimReview" in add(odd).stdout
    assert list(roles(cli).values()) == [("debunk", None)]
