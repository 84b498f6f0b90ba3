import shutil

from vnfake import labelling
from vnfake.status import status


def open_ids(workspace):
    with workspace.corpus() as corpus:
        return {article.id for article in corpus.articles() if not article.checked_label}


def test_the_queue_holds_only_articles_without_a_checked_label(trained, cli):
    queue = cli.json_lines("label", "--count", "500")
    assert sorted(s["id"] for s in queue) == sorted(open_ids(trained))
    assert abs(queue[0]["p_fake"] - 0.5) < abs(queue[-1]["p_fake"] - 0.5)
    assert cli.json_lines("label", "-n", "3") == queue[:3]
    assert queue[0]["id"] in cli("label", "--list").stdout.splitlines()[1]
    rest = labelling.suggest(trained, 500, skip=[queue[0]["id"]])
    assert {s.id for s in rest} == {s["id"] for s in queue[1:]}


def test_new_labels_need_a_retrain_and_never_a_new_graph(trained, cli):
    graph = trained.graph_file.read_bytes()
    first = labelling.suggest(trained, 1)[0].id
    cli("label", "--fake", first)
    assert status(trained).next == "vnfake train"
    assert first not in {s.id for s in labelling.suggest(trained, 500)}
    assert cli.json("train")["visible"] == 85
    assert trained.graph_file.read_bytes() == graph


def test_the_terminal_takes_letters_and_words_and_can_undo(trained, cli, label_of):
    a, b, c, d, e = (s.id for s in labelling.suggest(trained, 5))
    typed = "u\nf\nwhat\n\nm\nf\nu\nThật\ns\ngiả\nq\n"
    result = cli("label", "-n", "5", "--by", "Lan", input=typed)
    assert [label_of(id_) for id_ in (a, b, c, d, e)] == ["fake", "real", None, "fake", None]
    assert "Recorded 3 labels" in result.stdout
    assert {answer.by for answer in labelling.history(trained)} == {"Lan"}


def test_answers_survive_the_end_of_the_input(trained, cli):
    assert "Recorded 1 label." in cli("label", input="r\n").stdout
    assert [answer.label for answer in labelling.history(trained)] == ["real"]


def test_it_starts_from_no_labels_at_all(trained_once, add, cli):
    with trained_once.corpus() as corpus:
        articles = list(corpus.articles())[:40]
    add("bare", [{"id": a.id, "text": a.text} for a in articles])
    assert "build-graph" in cli("label", "--list", status=1).stderr
    cli("build-graph")
    queue = cli.json_lines("label", "-n", "12")
    assert {(s["reason"], s["p_fake"]) for s in queue} == {("central", None)}

    truth = {article.id: article.label or "fake" for article in articles}
    cli("label", "-n", "12", input="".join(f"{truth[s['id']]}\n" for s in queue))
    cli("train")
    assert {s["reason"] for s in cli.json_lines("label")} == {"uncertain"}


def test_disputes_come_first_and_an_answer_settles_one(trained, add, cli):
    with trained.corpus() as corpus:
        real = [article for article in corpus.articles() if article.label == "real"][:4]
    add("other", [{"title": a.title, "text": a.text, "label": "fake"} for a in real])
    queue = labelling.suggest(trained, 8)
    assert [s.reason for s in queue] == ["disputed"] * 2 + ["uncertain"] * 6
    labelling.record(trained, queue[0].id, "real")
    assert status(trained).corpus.disputed == 3


def test_near_copies_are_asked_about_once(trained, add, cli):
    first = labelling.suggest(trained, 1)[0]
    add("reprint", [{"id": "reprint", "title": first.title, "text": f"{first.text} Hết."}])
    cli("build-graph")
    shutil.rmtree(trained.runs_folder)
    assert len({s.id for s in labelling.suggest(trained, 500)} & {first.id, "reprint"}) == 1


def test_nothing_left_to_label(trained, cli):
    labelling.record_all(trained, [(id_, "real") for id_ in open_ids(trained)])
    result = cli("label", "--json")
    assert not result.stdout
    assert "Every article has a checked label" in result.stderr
