"""Near-copy groups, against exact Jaccard similarity."""

import random
from itertools import combinations

from vnfake.ingest.near_copies import near_copy_groups
from vnfake.store import Article


def jaccard(one, other):
    a, b = ({*zip(words, words[1:], words[2:], strict=False)} for words in (one, other))
    return len(a & b) / len(a | b)


def groups(workspace, texts):
    return near_copy_groups(workspace, [Article(text=text) for text in texts]).tolist()


def test_groups_follow_jaccard_similarity(workspace):
    rng = random.Random(0)
    texts = []
    for _ in range(60):
        words = [f"từ{rng.randrange(3000)}" for _ in range(150)]
        rate = rng.choice([0.01, 0.03, 0.3, 0.5])
        texts += [words, ["sửa" if rng.random() < rate else word for word in words]]
    found = groups(workspace, map(" ".join, texts))
    similarity = {pair: jaccard(*(texts[n] for n in pair)) for pair in combinations(range(120), 2)}
    close = [pair for pair, value in similarity.items() if value > 0.65]
    assert len(close) > 20 and all(found[a] == found[b] for a, b in close)
    assert all(found[a] != found[b] for (a, b), value in similarity.items() if value < 0.35)


def test_case_punctuation_and_segmenting_do_not_matter(workspace):
    texts = [
        "Học sinh xã Hoà An nghỉ học!",
        "học_sinh xã hòa_an , NGHỈ HỌC",
        "Vâng",
        "Dạ",
        "🙂",
        "🙁",
    ]
    found = groups(workspace, texts)
    assert found[0] == found[1] and sorted(found[1:]) == [0, 1, 2, 3, 4]
    assert groups(workspace, texts) == found  # now from the cache


def test_the_order_of_the_texts_changes_no_number(workspace):
    rng = random.Random(0)
    stories = [[f"từ{rng.randrange(3000)}" for _ in range(40)] for _ in range(10)]
    texts = [  # edited so much that many pairs lie near the threshold
        " ".join(f"sửa{n}" if rng.random() < 0.08 else word for word in rng.choice(stories))
        for n in range(300)
    ]
    found = dict(zip(texts, groups(workspace, texts), strict=True))
    rng.shuffle(texts)
    assert groups(workspace, texts) == [found[text] for text in texts]


def test_thousands_of_copies_are_one_group(workspace):
    base = " ".join(f"từ{n}" for n in range(40))
    assert set(groups(workspace, (f"{base} bản {n}" for n in range(5000)))) == {0}
    assert groups(workspace, []) == []
