import json
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from cards import on_each_device

from vnfake.errors import VnfakeError
from vnfake.models import encoder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A one-layer BERT with random weights, saved as users save theirs."""
    folder = tmp_path_factory.mktemp("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "tin", "gia", "that", "cua", "ngay"]
    (folder / "vocab.txt").write_text("\n".join(words))
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(words), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def test_a_vector_is_the_mean_state_whatever_else_is_in_the_batch(tiny):
    inputs = transformers.AutoTokenizer.from_pretrained(tiny)("tin gia", return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(tiny)(**inputs).last_hidden_state.mean(1)
    found = encoder.encode(["that " * 90, "tin gia", ""], tiny)
    np.testing.assert_allclose(found[1], expected[0].detach(), atol=1e-5)


@on_each_device
@pytest.mark.parametrize("kind", [*encoder._IGNORE_PADDING, "convbert"])
def test_a_cards_batches_give_each_text_the_states_that_it_has_alone(kind, device, monkeypatch):
    monkeypatch.setitem(encoder._LENGTH_STEP, "cpu", encoder._LENGTH_STEP["cuda"])
    sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 1}
    config = transformers.AutoConfig.for_model(kind, vocab_size=20, initializer_range=0.5, **sizes)
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config).eval()
    sequences = [torch.randint(2, 20, (length,)).tolist() for length in (3, 70, 9, 64, 65, 3)]
    with torch.no_grad():
        alone = [model(torch.tensor([ids])).last_hidden_state[0].mean(0) for ids in sequences]
    found = encoder._mean_states(model.to(device), sequences)
    np.testing.assert_allclose(found, torch.stack(alone), atol=1e-2 if device == "cuda" else 1e-4)


def test_the_end_of_a_long_text_counts(tiny):
    first, second = encoder.encode(["tin " * 2000 + end * 200 for end in ("gia ", "that ")], tiny)
    assert np.abs(first - second).max() > 1e-3


def test_vectors_are_cached(tiny, tmp_path, monkeypatch):
    first = encoder.encode(["tin"], tiny, tmp_path / "cache.sqlite")
    monkeypatch.setattr(encoder, "_encode", None)
    np.testing.assert_array_equal(encoder.encode(["tin"], tiny, tmp_path / "cache.sqlite"), first)


@pytest.mark.parametrize(("name", "segmented"), [("bert", False), ("my-PhoBERT", True)])
def test_only_phobert_gets_segmented_text(
    cli, trained, tiny, tmp_path, monkeypatch, name, segmented
):
    (tmp_path / name).symlink_to(tiny)
    monkeypatch.chdir(tmp_path)
    seen, encode = [], encoder._encode_middle
    monkeypatch.setattr(encoder, "_encode_middle", lambda t, *a: seen.extend(t) or encode(t, *a))
    cli("train", "--features", name, "--metadata")
    cli("save-model", "saved")
    (tmp_path / name).unlink()
    assert cli.json("predict", "--model", "saved", "--text", "Bệnh viện có bác sĩ")["p_fake"]
    assert ("\n" in seen[0]) != segmented
    assert ("_" in seen[0], "_" in seen[-1]) == (segmented, segmented)


def test_a_missing_model_or_extra_gets_a_hint(tmp_path, monkeypatch):
    with pytest.raises(VnfakeError, match="Could not load the encoder"):
        encoder.encode(["tin"], str(tmp_path))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(VnfakeError, match=r"pip install .*\[encoders\]"):
        encoder.encode(["tin"], str(tmp_path))


@pytest.mark.parametrize("key", ["attn_implementation", "_attn_implementation"])
def test_code_that_a_configuration_names_is_not_loaded(tiny, tmp_path, monkeypatch, key):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    theirs = shutil.copytree(tiny, tmp_path / "theirs")
    (theirs / "code.py").write_text("raise SystemExit")
    named = {key: "someone/kernel", "auto_map": {"AutoModel": "code.Model"}}
    settings = json.loads((theirs / "config.json").read_text())
    (theirs / "config.json").write_text(json.dumps(settings | named))
    np.testing.assert_allclose(encoder.encode(["tin"], str(theirs)), encoder.encode(["tin"], tiny))


@pytest.mark.parametrize("tokenizer", [None, "PhobertTokenizer", "XLMRobertaTokenizer"])
def test_a_folder_with_no_tokenizer_is_refused_even_if_cached(
    tiny, tmp_path, monkeypatch, tokenizer
):
    bare = shutil.copytree(tiny, tmp_path / "bare", ignore=shutil.ignore_patterns("vocab.txt"))
    if tokenizer:
        (bare / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": tokenizer}))
    monkeypatch.setattr(encoder, "cached", lambda *_: [bytes(32)])
    with pytest.raises(VnfakeError, match="has no tokenizer"):
        encoder.encode(["tin"], str(bare), tmp_path / "cache.sqlite")


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", ('"num_hidden_layers": 1', '"num_hidden_layers": 2'), "lacks 16 of its"),
        ("vocab.txt", ("ngay", "ngay\nmai"), "tokenizer of a larger model"),
    ],
)
def test_parts_that_do_not_belong_together_are_refused(tiny, tmp_path, file, change, message):
    path = shutil.copytree(tiny, tmp_path / "mixed") / file
    path.write_text(path.read_text().replace(*change))
    with pytest.raises(VnfakeError, match=message):
        encoder.encode(["tin"], str(path.parent))


def test_phobert_knows_the_word_before_a_newline(shared, tmp_path):
    folder = shutil.copytree(shared / "phobert-tokenizer", tmp_path / "encoder")
    folder.chmod(0o700)
    (folder / "config.json").unlink()
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.RobertaConfig(
        vocab_size=64001, num_hidden_layers=1, tokenizer_class="PhobertTokenizer", **sizes
    )
    transformers.RobertaModel(config).save_pretrained(folder)
    lines, name, cache = "Bệnh_viện mới\ncó bác_sĩ", str(folder), tmp_path / "cache.sqlite"
    as_before = encoder.encode([lines], name, cache, phobert_newlines=True)
    found = encoder.encode([lines], name, cache)
    np.testing.assert_allclose(found, encoder.encode(["Bệnh_viện mới có bác_sĩ"], name))
    assert not np.allclose(found, as_before)


@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-5), (True, 0.05)])
def test_features_are_the_middle_layers_and_no_later_one_is_loaded(
    tiny, tmp_path, monkeypatch, bfloat16, tolerance
):
    monkeypatch.setattr(encoder, "_has_bfloat16", lambda: bfloat16)
    deep = str(shutil.copytree(tiny, tmp_path / "deep"))
    config = transformers.BertConfig.from_pretrained(
        tiny, num_hidden_layers=4, initializer_range=0.5
    )
    (whole := transformers.BertModel(config).eval()).save_pretrained(deep)
    inputs = transformers.AutoTokenizer.from_pretrained(deep)("tin gia", return_tensors="pt")
    expected = whole(**inputs, output_hidden_states=True).hidden_states[2].mean(1)[0].detach()

    ran, mean_states = [], encoder._mean_states
    monkeypatch.setattr(encoder, "_mean_states", lambda m, s: ran.append(m) or mean_states(m, s))
    found = encoder.encode_middle(["that " * 900, "tin gia", ""], deep)
    np.testing.assert_allclose(found[1], expected, atol=tolerance)
    assert len(ran[0].encoder.layer) == 2 and (ran[0].dtype == torch.bfloat16) == bfloat16
