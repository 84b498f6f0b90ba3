"""Stand-ins for people's names, which stay the same in every export of one workspace.

A pseudonym is a hash of the name under a secret key. The key never leaves the workspace, so
nobody else can test a guess at a name.
"""

import hmac
import re
import secrets
from functools import cached_property

from vnfake.errors import VnfakeError
from vnfake.store.atomic import atomic
from vnfake.store.workspace import Workspace

KEY_BYTES = 32
HEX_DIGITS = 16  # enough that no two of a hundred million names are likely to share a pseudonym


class Pseudonyms:
    """The pseudonyms of one workspace. Its key is made when the first one is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.pseudonym_key_file

    def of(self, name: str, kind: str) -> str:
        """A pseudonym such as ``labeller-3fa9c2d1e07b5a44``. One that came in as such stays."""
        if re.fullmatch(f"{kind}-[0-9a-f]{{{HEX_DIGITS}}}", name):
            return name
        digest = hmac.digest(self._key, f"{kind}\0{name}".encode(), "sha256")
        return f"{kind}-{digest.hex()[:HEX_DIGITS]}"

    @cached_property
    def _key(self) -> bytes:
        from filelock import FileLock

        if not self._path.exists():
            with FileLock(self._path.with_name(".create.lock")):
                if not self._path.exists():
                    with atomic(self._path) as file:
                        file.write(secrets.token_bytes(KEY_BYTES))
        key = self._path.read_bytes()
        if len(key) != KEY_BYTES:
            raise VnfakeError(
                f"{self._path} is damaged. Restore it from a backup, or delete it to get new "
                "pseudonyms."
            )
        return key
