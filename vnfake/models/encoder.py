"""Vectors for texts from a Hugging Face encoder."""

import copy
import json
import logging
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from vnfake.errors import VnfakeError, require_extra
from vnfake.progress import track
from vnfake.store.cache import cached
from vnfake.store.litter import is_litter

MAX_TOKENS = 256  # in one chunk; PhoBERT takes no more, and attention is quadratic
OPENING_TOKENS = 160  # all that ``encode_middle`` reads of a text
_DATA = (".safetensors", ".json", ".txt", ".codes", ".model")
_TEXTS_AT_ONCE = 512

_TOKENS_AT_ONCE = {"cpu": 2048, "cuda": 32_768}
# A CPU pays for each token, so it pads nothing. A card pays mostly for each batch.
_LENGTH_STEP = {"cpu": 1, "cuda": 64}  # the lengths in one batch differ by less
# In some other kinds of model, such as ConvBERT, padding changes the states in spite of the mask.
_IGNORE_PADDING = ("bert", "distilbert", "electra", "roberta", "xlm-roberta")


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
    return _cached("encode 1", _encode, texts, name, cache_file, device)


def encode_middle(
    texts: Sequence[str], name: str, cache_file: Path | None = None, device: str = "cpu"
) -> np.ndarray:
    """Compute the mean state of an encoder's middle layer over the opening of each text.

    The last layers of a model that was not fine-tuned serve its own task, and tell less about a
    text. They are neither loaded nor run. A CPU that has bfloat16 computes in it.

    Parameters
    ----------
    texts : sequence of str
    name, cache_file, device
        As for ``encode``.

    Returns
    -------
    ndarray of shape (n_texts, n_dimensions)
    """
    if expects_segmented(name):
        texts = [text.replace("\n", " ") for text in texts]
    return _cached("middle 1", _encode_middle, texts, name, cache_file, device)


def _cached(
    recipe: str,
    encode_batch: Callable[[list[str], str, str], np.ndarray],
    texts: Sequence[str],
    name: str,
    cache_file: Path | None,
    device: str,
) -> np.ndarray:
    if Path(name).is_dir():
        _tokenizer(name)  # refuse a folder without one, even if its vectors are cached

    def compute(missing: list[str]) -> Iterator[bytes]:
        with track(f"Encoding with {name}", len(missing)) as advance:
            for start in range(0, len(missing), _TEXTS_AT_ONCE):
                vectors = encode_batch(missing[start : start + _TEXTS_AT_ONCE], name, device)
                advance(len(vectors))
                yield from (vector.astype("<f4").tobytes() for vector in vectors)

    recipe = f"{recipe}, {name}, {_revision(name)}"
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
        if is_litter(path) and not path.is_symlink():
            continue
        if path.suffix not in _DATA or path.name.startswith("adapter") or path.is_symlink():
            raise ValueError(f"its encoder holds {path.name}")
    settings = json.loads((folder / "config.json").read_bytes())
    if loaders := settings.keys() & {"quantization_config", "transformers_weights"}:
        raise ValueError(f"its encoder asks for {min(loaders)}")


def _encode(texts: list[str], name: str, device: str) -> np.ndarray:
    tokenizer, model = _load(name, device)
    room = min(MAX_TOKENS, tokenizer.model_max_length) - 2  # less the first and the last token
    first, *_, last = tokenizer("")["input_ids"]
    owners, chunks = [], []
    for owner, ids in enumerate(tokenizer(texts, add_special_tokens=False)["input_ids"]):
        for part in np.array_split(np.array(ids, np.int64), max(math.ceil(len(ids) / room), 1)):
            owners.append(owner)
            chunks.append([first, *part.tolist(), last])
    sizes = np.array(list(map(len, chunks)))
    sums = np.zeros((len(texts), model.config.hidden_size))
    np.add.at(sums, owners, _mean_states(model, chunks) * sizes[:, None])
    return sums / np.bincount(owners, sizes)[:, None]


def _encode_middle(texts: list[str], name: str, device: str) -> np.ndarray:
    depth = math.ceil(_config(name).num_hidden_layers / 2)
    precision = "bfloat16" if device == "cpu" and _has_bfloat16() else "float32"
    tokenizer, model = _load(name, device, depth, precision)
    most = min(OPENING_TOKENS, tokenizer.model_max_length)
    return _mean_states(model, tokenizer(texts, truncation=True, max_length=most)["input_ids"])


def _mean_states(model: Any, sequences: list[list[int]]) -> np.ndarray:
    """The mean last state of each sequence."""
    import torch

    lengths = np.array(list(map(len, sequences)))
    means = np.empty((len(sequences), model.config.hidden_size), np.float32)
    for batch in _batches(model, lengths):
        inside = np.arange(lengths[batch].max()) < lengths[batch, None]
        ids = np.zeros(inside.shape, np.int64)
        ids[inside] = np.concatenate([sequences[row] for row in batch])
        tokens, mask = (torch.tensor(array, device=model.device) for array in (ids, inside))
        with torch.inference_mode():
            states = model(tokens, attention_mask=mask.long()).last_hidden_state.float()
        sums = (states * mask[..., None]).sum(dim=1)
        means[batch] = sums.cpu().numpy() / lengths[batch, None]
    return means


def _batches(model: Any, lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The rows of each batch."""
    device = model.device.type
    step = _LENGTH_STEP[device] if model.config.model_type in _IGNORE_PADDING else 1
    widths = np.ceil(lengths / step) * step
    for width in np.unique(widths):
        rows = np.flatnonzero(widths == width)
        yield from np.array_split(rows, math.ceil(len(rows) * width / _TOKENS_AT_ONCE[device]))


def _has_bfloat16() -> bool:
    """Whether the CPU multiplies in bfloat16. Where it does not, that is eight times slower."""
    import torch

    return torch.cpu._is_avx512_bf16_supported()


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
def _load(
    name: str, device: str, depth: int | None = None, precision: str = "float32"
) -> tuple[Any, Any]:
    """The tokenizer, and the model's first ``depth`` layers or all of them."""
    config = copy.deepcopy(_config(name))
    config.num_hidden_layers = depth or config.num_hidden_layers
    # A configuration may name attention code on the hub, which transformers would fetch and run.
    model, loading = _pretrained(
        "AutoModel",
        name,
        config=config,
        dtype=precision,
        attn_implementation=None,
        output_loading_info=True,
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
