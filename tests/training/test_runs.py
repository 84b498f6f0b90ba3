from vnfake.training.run_store import NAME
from vnfake.training.runs import default_name, load_run


def test_each_kind_of_run_has_its_own_valid_name():
    encoders = (None, "vinai/phobert-base", "other/phobert-base", "/mô hình/" + "x y" * 60)
    names = [
        default_name("gcn", encoder, metadata, labeled, 2**31 - 1)
        for encoder in encoders
        for metadata in (False, True)
        for labeled in (None, 0.123456)
    ]
    assert len(set(names)) == len(names) and all(map(NAME.fullmatch, names))
    assert names[0] == "gcn"


def test_a_run_with_extras_neither_replaces_nor_displaces_the_plain_run(cli, trained):
    plain = (trained.runs_folder / "gcn.npz").read_bytes()
    assert "--run gcn-metadata" in cli("train", "--metadata").stdout
    assert (trained.runs_folder / "gcn.npz").read_bytes() == plain
    assert load_run(trained).info.name == "gcn"
    (trained.runs_folder / "gcn.npz").unlink()
    cli("train", "--labeled", 0.5)
    assert load_run(trained).info.name == "gcn-metadata"
