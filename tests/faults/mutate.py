"""Seeded damage to a file's bytes, with the pieces that tend to break parsers."""

import os
import random
import re

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))

_PIECES = [
    *(piece.encode() for piece in "\"',;\t\r\n\0\\[]{}<>&=:./-%#(²٣\ufeff\u0301\u2028"),
    *(b"\xff", b"\xed\xa0\x80", b"\\ud800", b"\\u0000", b"../", b"{x}", b"{0", b"</", b"[" * 2000),
]
_VALUES = [
    *(b"null", b"true", b"[]", b"{}", b'""', b"[[1]]", b'{"a":null}', b'"\\ud800"', b'"\\u0000"'),
    *(b"-1", b"0", b"1e999", b"NaN", b"nan", b"inf", b"9" * 30, b"9" * 5000, "²".encode()),
    *(b"0001-01-01", b'"9999-12-31T23:59:59-23:00"', b"31/02/2024", b"http://[", b'"http://a:b"'),
]
_VALUE = re.compile(rb'"[^"\n]*"|[\w.:/-]+')


def mutations(data, seed, rounds=ROUNDS):
    for n in range(rounds):
        draw, changed = random.Random(f"{seed} {n}"), data
        for _ in range(draw.choice([1, 1, 2, 4])):
            changed = _mutated(changed, draw)
        yield changed


def _mutated(data, draw):
    start = draw.randrange(len(data) + 1)
    stop = start + draw.choice([1, 3, 20, 200])
    if draw.random() < 0.5 and (values := list(_VALUE.finditer(data))):
        start, stop = draw.choice(values).span()
        return data[:start] + draw.choice(_VALUES) + data[stop:]
    return data[:start] + draw.choice(
        [
            b"",
            data[stop:],
            data[start:stop] + data[start:],
            draw.choice(_PIECES) + data[start:],
            draw.choice(_PIECES) + data[start + 1 :],
            draw.randbytes(1) + data[start + 1 :],
        ]
    )
