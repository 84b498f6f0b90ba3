"""vnfake against SetFit at 100 labels, on the same split: AUC, and processor seconds.

    pip install setfit
    python benchmarks/few_label_peer.py [reintel sms clickbait]

SetFit fine-tunes multilingual MiniLM on pairs of labelled texts, and then scores the test texts.
vnfake's time is that of fitting, which scores every article; its graph is already built.
"""

import sys
import tempfile
import time

from accuracy import FEW_LABEL_SETS, opened, share_for
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from vnfake.models.gcn import GCN
from vnfake.training.metrics import score

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ROUNDS_OF_PAIRS = 5  # 1,000 pairs; SetFit's default would take about seven times as long


def setfit(texts, y, test_texts):
    model = SetFitModel.from_pretrained(MINILM)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder, num_iterations=ROUNDS_OF_PAIRS, save_strategy="no", report_to="none"
        )
        examples = Dataset.from_dict({"text": texts, "label": y.tolist()})
        Trainer(model=model, args=arguments, train_dataset=examples).train()
    return model.predict_proba(test_texts, as_numpy=True)[:, 1]


for name in sys.argv[1:] or FEW_LABEL_SETS:
    experiment = opened(name)
    (split,) = experiment.splits("random", share_for(experiment, 100), 0)
    nodes, y = experiment.nodes(), experiment.y
    started = time.process_time()
    ours = GCN().fit(nodes, experiment.supervision(split, 0)).p_fake_[split.test]
    between = time.process_time()
    seen, unseen = ([nodes.texts[row] for row in rows] for rows in (split.visible, split.test))
    theirs = setfit(seen, y[split.visible], unseen)
    print(
        f"{name}: vnfake {score(y[split.test], ours).auc:.3f} in {between - started:.0f} s, SetFit "
        f"{score(y[split.test], theirs).auc:.3f} in {time.process_time() - between:.0f} s",
        flush=True,
    )
