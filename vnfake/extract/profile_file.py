"""Reading a profile from its TOML file. Every mistake is named with its file and key."""

import difflib
import hashlib
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from vnfake.errors import VnfakeError
from vnfake.extract.profile import Profile, ProfileKeys
from vnfake.resources import bundled

# What to say after the key, by the type of pydantic's error.
_MESSAGES = {
    "missing": " is missing",
    "empty": " is empty",
    "value_error": ": {ctx[error]}",
    "string_type": " must be text in quotes, not {input!r}",
    "string_too_short": " must be text in quotes, not {input!r}",
    "bool_type": " must be true or false, not {input!r}",
    "literal_error": " must be real or fake, not {input!r}",
    "dict_type": " must be a table, not {input!r}",
    "model_type": " must be a table, not {input!r}",
    "origin": " must be like https://example.vn, not {input!r}",
    "placeholder_value": " must be text or a number, not {input!r}",
}


@cache
def bundled_profiles() -> tuple[Profile, ...]:
    """The profiles in the ``crawlers/`` folder."""
    return tuple(map(read_profile, sorted(bundled("crawlers").glob("*.toml"), reverse=True)))


def read_profile(path: Path) -> Profile:
    """Read and check one profile. Raises VnfakeError if it is not valid."""
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        keys = ProfileKeys.model_validate({"title": path.stem} | content)
    except UnicodeDecodeError as error:
        raise VnfakeError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    except ValidationError as error:
        raise _invalid(path, "; ".join(map(_explain, error.errors()))) from error
    except (ValueError, RecursionError) as error:
        raise _invalid(path, str(error)) from error
    return Profile.model_construct(
        name=path.stem,
        source=path.stem if path.parent == bundled("crawlers") else str(path),
        version=hashlib.sha256(repr(content).encode()).hexdigest()[:16],
        **dict(keys),
    )


def _invalid(path: Path, reason: str) -> VnfakeError:
    return VnfakeError(
        f"{path} is not a valid profile: {reason}. docs/crawling.md lists the keys, and "
        f"{bundled('crawlers') / 'dantri.toml'} is a short example."
    )


def _explain(mistake: ErrorDetails) -> str:
    """One of pydantic's errors, in the words of a TOML file."""
    names = [name for name in mistake["loc"] if isinstance(name, str)]  # without list positions
    if not names:  # a rule about several keys, whose message names them
        return str(mistake["ctx"]["error"])
    key = ".".join(names)
    if mistake["type"] == "extra_forbidden":
        return f"`{key}` is not a key ({_suggestion(names)})"
    return f"`{key}`" + _MESSAGES.get(mistake["type"], ": {msg}").format_map(mistake)


def _suggestion(names: list[str]) -> str:
    """The valid key that is closest to a misspelt one, or else all that its table takes."""
    table: Any = ProfileKeys
    for name in names[:-1]:
        table = table.model_fields[name].annotation
    close = difflib.get_close_matches(names[-1], table.model_fields, 1)
    return f"did you mean `{close[0]}`?" if close else "one of " + ", ".join(table.model_fields)
