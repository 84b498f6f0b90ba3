"""Vectors for texts from a Hugging Face encoder."""

import json
import logging
import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError, require_extra
from vnfake.progress import track
from vnfake.store.cache import cached

MAX_TOKENS = 256  # in one chunk; PhoBERT takes no more, and attention is quadratic
_DATA = (".safetensors", ".json", ".txt", ".codes", ".model")
_TEXTS_AT_ONCE = 256
_TOKENS_AT_ONCE = 4096


def expects_segmented(name: str) -> bool:
    """Tell whether an encoder is PhoBERT or derives from it.

    Parameters
    ----------
    name : str
        A model on the hub, or a folder.

    Returns
    -------
    bool
        Whether it was trained on text with ``_`` between the syllables of a word.
    """
    return "phobert" in f"{Path(name).name} {getattr(_config(name), 'tokenizer_class', '')}".lower()


def encode(
    texts: Sequence[str],
    name: str,
    cache_file: Path | None = None,
    device: str = "cpu",
    *,
    phobert_newlines: bool = False,
) -> np.ndarray:
    """Compute the mean of an encoder's last layer over all the tokens of each text.

    Parameters
    ----------
    texts : sequence of str
        A long text is read in chunks, and never cut off.
    name : str
        A model on the hub, or a folder.
    cache_file : Path, optional
        Keeps the vectors, under the exact text that the tokenizer was given.
    device : str
    phobert_newlines : bool
        PhoBERT's tokenizer joins a newline to the word before it, and then does not know that
        word, so newlines become spaces. True keeps them, for a model that was trained so.

    Returns
    -------
    ndarray of shape (n_texts, n_dimensions)
    """
    if expects_segmented(name) and not phobert_newlines:
        texts = [text.replace("\n", " ") for text in texts]
    if Path(name).is_dir():
        _tokenizer(name)  # refuse a folder without one, even if its vectors are cached

    def compute(missing: list[str]) -> Iterator[bytes]:
        with track(f"Encoding with {name}", len(missing)) as advance:
            for start in range(0, len(missing), _TEXTS_AT_ONCE):
                vectors = _encode(missing[start : start + _TEXTS_AT_ONCE], name, device)
                advance(len(vectors))
                yield from (vector.astype("<f4").tobytes() for vector in vectors)

    recipe = f"encode 1, {name}, {_revision(name)}"
    rows = cached(cache_file, recipe, texts, compute) if cache_file else compute(list(texts))
    return np.stack([np.frombuffer(row, "<f4") for row in rows])


def save(name: str, folder: Path) -> None:
    """Write the encoder as plain data: safetensors, its configuration and its vocabulary.

    Parameters
    ----------
    name : str
        A model on the hub, or a folder.
    folder : Path
        Where to write.
    """
    for part in _load(name, "cpu"):
        part.save_pretrained(folder)


def check_saved(folder: Path) -> None:
    """Raise ValueError unless the folder is as ``save`` writes it, and leads nowhere else.

    Parameters
    ----------
    folder : Path
    """
    for path in folder.iterdir():
        if path.suffix not in _DATA or path.name.startswith("adapter") or path.is_symlink():
            raise ValueError(f"its encoder holds {path.name}")
    settings = json.loads((folder / "config.json").read_bytes())
    if loaders := settings.keys() & {"quantization_config", "transformers_weights"}:
        raise ValueError(f"its encoder asks for {min(loaders)}")


def _encode(texts: list[str], name: str, device: str) -> np.ndarray:
    import torch

    tokenizer, model = _load(name, device)
    room = min(MAX_TOKENS, tokenizer.model_max_length) - 2  # less the first and the last token
    first, *_, last = tokenizer("")["input_ids"]
    chunks = [
        (owner, [first, *part.tolist(), last])
        for owner, ids in enumerate(tokenizer(texts, add_special_tokens=False)["input_ids"])
        for part in np.array_split(np.array(ids, np.int64), max(math.ceil(len(ids) / room), 1))
    ]
    chunks.sort(key=lambda chunk: len(chunk[1]))
    batch_of = iter(np.cumsum([len(ids) for _, ids in chunks]) // _TOKENS_AT_ONCE)
    sums, sizes = np.zeros((len(texts), model.config.hidden_size)), np.zeros((len(texts), 1))
    for _, batch in groupby(chunks, lambda _: next(batch_of)):
        owners, ids = zip(*batch, strict=True)
        inputs = tokenizer.pad({"input_ids": list(ids)}, return_tensors="pt").to(device)
        with torch.inference_mode():
            states = model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]
        np.add.at(sums, list(owners), states.sum(dim=1).cpu().numpy())
        np.add.at(sizes[:, 0], list(owners), list(map(len, ids)))
    return sums / sizes


def _revision(name: str) -> str:
    """What changes when the weights behind a name do."""
    if Path(name).is_dir():
        return str(sorted((p.name, p.stat().st_mtime_ns) for p in Path(name).iterdir()))
    _config(name)
    from transformers.utils import cached_file

    return Path(str(cached_file(name, "config.json", local_files_only=True))).parent.name


@lru_cache(maxsize=4)
def _config(name: str) -> Any:
    return _pretrained("AutoConfig", name)


@lru_cache(maxsize=1)
def _tokenizer(name: str) -> Any:
    """Where its files are missing, transformers makes up a tokenizer that knows no word."""
    try:
        tokenizer = _pretrained("AutoTokenizer", name)
        known = tokenizer.get_vocab().keys() - tokenizer.get_added_vocab().keys()
    except (TypeError, AttributeError):  # some kinds try to open a file named None instead
        known = set()
    if not any(character.isalnum() for token in known for character in token):
        raise VnfakeError(
            f"The encoder {name} has no tokenizer. Save the model's tokenizer into the same "
            "folder, with `tokenizer.save_pretrained`."
        )
    return tokenizer


@lru_cache(maxsize=1)
def _load(name: str, device: str) -> tuple[Any, Any]:
    # A configuration may name attention code on the hub, which transformers would fetch and run.
    model, loading = _pretrained(
        "AutoModel", name, dtype="float32", attn_implementation=None, output_loading_info=True
    )
    # transformers fills missing weights with random numbers. The pooler's are never used here.
    if missing := [key for key in loading["missing_keys"] if not key.startswith("pooler.")]:
        raise VnfakeError(
            f"The encoder {name} lacks {len(missing):,} of its weights, such as {min(missing)}. "
            "Save or download it again."
        )
    tokenizer = _tokenizer(name)
    if tokenizer.vocab_size > model.get_input_embeddings().num_embeddings:
        raise VnfakeError(
            f"The encoder {name} has the tokenizer of a larger model. Save its own tokenizer into "
            "the same folder."
        )
    return tokenizer, model.to(device).eval()


def _pretrained(kind: str, name: str, **options: Any) -> Any:
    require_extra("encoders", "transformers")
    import transformers

    transformers.logging.set_verbosity(logging.ERROR)
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        raise VnfakeError(
            f"Could not load the encoder {name}: {str(error).splitlines()[0]} Check the name and "
            "the connection, or give a folder that holds the model."
        ) from error
