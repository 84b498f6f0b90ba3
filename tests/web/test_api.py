import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from vnfake import labelling
from vnfake.graph.graph import load_graph


def trained_again(client):
    assert client.post("/api/train").status_code == 202
    while (status := client.get("/api/status").json())["training"]["running"]:
        time.sleep(0.1)
    return status


def test_a_check_equals_predict(client, cli, rumour):
    answer = client.post("/api/check", json={"text": rumour}).json()
    assert answer.pop("text") == rumour
    assert "not a fact check" in answer.pop("caveat")
    assert answer == cli.json("predict", "--text", rumour)


def test_label_undo_and_retrain(client, trained, rumour):
    graph, before = (
        trained.graph_file.read_bytes(),
        client.post("/api/check", json={"text": rumour}),
    )
    a, b, c = (s["id"] for s in client.get("/api/queue?count=3").json())
    assert [a, b, c] == [s.id for s in labelling.suggest(trained, 3)]
    for id_ in (a, b):
        client.post("/api/labels", json={"id": id_, "label": "real", "by": "Lan"})
    assert client.post("/api/undo", json={"by": "Minh"}).status_code == 400
    assert client.post("/api/undo", json={"by": "Lan"}).json()["id"] == b
    assert [(x["id"], x["by"]) for x in client.get("/api/labels").json()] == [(a, "Lan")]
    waiting = {s["id"] for s in client.get("/api/queue", params={"skip": c}).json()}
    assert waiting & {a, b, c} == {b}

    assert client.get("/api/status").json()["labels_changed"]
    status = trained_again(client)
    assert (status["labels_changed"], status["training"]["error"]) == (False, None)
    after = client.post("/api/check", json={"text": rumour})
    assert after.json()["influences"] != before.json()["influences"]
    assert trained.graph_file.read_bytes() == graph


def test_retraining_keeps_a_test_run(start, trained, cli):
    shutil.rmtree(trained.runs_folder)
    cli("train", "--labeled", "0.5", "--name", "mine")
    kept = (trained.runs_folder / "mine.npz").read_bytes()
    assert trained_again(start(trained))["run"] == "gcn"
    assert (trained.runs_folder / "mine.npz").read_bytes() == kept


def test_a_failed_retraining_says_why(client, trained):
    with trained.corpus() as corpus:
        fakes = [(a.id, "real") for a in corpus.articles() if a.label == "fake"]
    labelling.record_all(trained, fakes)
    assert "No fake article" in trained_again(client)["training"]["error"]


def test_eight_clients_get_no_errors_and_lose_no_labels(client, trained, rumour):
    ids = load_graph(trained).ids[:48]
    given = [(id_, ("fake", "real")[n % 2], f"client {n % 8}") for n, id_ in enumerate(ids)]
    alone = client.post("/api/check", json={"text": rumour}).json()["p_fake"]

    def work(n):
        for id_, label, by in given[n::8]:
            client.post(
                "/api/labels", json={"id": id_, "label": label, "by": by}
            ).raise_for_status()
            assert client.post("/api/check", json={"text": rumour}).json()["p_fake"] == alone
        for path in ("/api/queue", "/api/search?q=benh", "/api/status"):
            client.get(path).raise_for_status()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert sorted((a.id, a.label, a.by) for a in labelling.history(trained)) == sorted(given)


def test_it_follows_commands_that_run_beside_it(client, cli, tmp_path, rumour):
    def check():
        return client.post("/api/check", json={"text": rumour})

    assert check().is_success
    assert client.get("/api/search?q=xoai cat").json()["total"] == 0
    (tmp_path / "new.csv").write_text("id,text\nnew,Xoài cát được mùa ở huyện", encoding="utf-8")
    cli("import", tmp_path / "new.csv")
    assert client.get("/api/search?q=xoai cat").json()["hits"][0]["id"] == "new"
    assert (check().status_code, "build-graph" in check().text) == (409, True)
    for path in ("/", "/label", "/article?id=new"):
        assert "vnfake build-graph" in client.get(path).raise_for_status().text

    cli("build-graph")
    assert (check().status_code, "vnfake train" in check().text) == (409, True)
    assert 'href="/label">Gán nhãn vài bài' in client.get("/").text
    assert client.get("/api/queue").json()[0]["reason"] == "central"
    cli("train")
    assert check().is_success


def test_a_neighbourhood_is_part_of_the_graph(client, trained):
    graph = load_graph(trained)
    around = client.get("/api/neighborhood", params={"id": graph.ids[0]}).json()
    rows = [graph.ids.index(node["id"]) for node in around["nodes"]]
    edges = np.zeros((len(graph.ids),) * 2, bool)
    np.put_along_axis(edges, graph.indices, True, axis=1)
    among = (edges | edges.T)[np.ix_(rows, rows)]
    assert around["links"] == np.argwhere(np.triu(among)).tolist()
    assert rows[0] == 0 and set(graph.indices[0]) <= set(rows)
    first = [n for n, node in enumerate(around["nodes"]) if node["ring"] == 1]
    assert among[0, first].all() and among[[0, *first]].any(axis=0).all()
    assert len({(node["x"], node["y"]) for node in around["nodes"]}) == len(rows)


def test_search_filters_pages_and_finds_an_id(client):
    def ids(**params):
        return [hit["id"] for hit in client.get("/api/search", params=params).json()["hits"]]

    assert ids(q="hoc bong") == ids(q="HỌC BỔNG") != []
    assert ids(count=30)[20:] == ids(offset=20, count=10)
    assert len(ids(only="unlabelled", count=500)) == 16
    assert ids(q="sample-002") == ["sample-002"]


def test_bad_requests_get_a_reason(client):
    for path, body, code in [
        ("/api/check", "{}", 422),
        ("/api/check", '{"text": "a", "url": "b"}', 422),
        ("/api/check", '{"text": "\\ud800"}', 422),
        ("/api/check", "{", 422),
        ("/api/labels", '{"id": "sample-001", "label": "maybe"}', 422),
        ("/api/labels", '{"id": "nobody", "label": "fake"}', 404),
        ("/api/undo", '{"id": "nobody"}', 404),
        ("/api/undo", '{"article": "sample-001"}', 422),
    ]:
        response = client.post(path, content=body, headers={"content-type": "application/json"})
        assert (response.status_code, type(response.json()["detail"])) == (code, str), body
    assert client.get("/api/queue?count=0").status_code == 422
    assert client.get("/api/neighborhood?id=nobody").status_code == 404
    missing = client.get("/article?id=nobody&lang=en")
    assert (missing.status_code, "<h1>There is nothing" in missing.text) == (404, True)


def test_openapi_describes_what_is_returned(client, rumour):
    described = client.get("/openapi.json").json()
    assert all(path.startswith("/api/") for path in described["paths"])
    schemas = described["components"]["schemas"]
    for name, response in {
        "Checked": client.post("/api/check", json={"text": rumour}),
        "Overview": client.get("/api/status"),
        "ArticleView": client.get("/api/article?id=sample-001"),
    }.items():
        assert schemas[name]["properties"].keys() == response.json().keys()
    assert client.get("/docs").status_code == 404
