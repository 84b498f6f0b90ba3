"""Every model that ``compare`` can score, in the order of its table. Nothing heavy is loaded."""

from typing import NamedTuple


class ComparedModel(NamedTuple):
    """``needs`` says which of ``words``, ``shares`` and ``dates`` the data must have for it."""

    title: str
    needs: set[str]


MODELS = {
    "naive-bayes": ComparedModel("Naive Bayes, titles", {"words"}),
    "svm": ComparedModel("Linear SVM, titles", {"words"}),
    "logistic": ComparedModel("Logistic regression, titles", {"words"}),
    "distilbert": ComparedModel("DistilBERT, titles", {"words"}),
    "text": ComparedModel("Text model", {"words"}),
    "paper": ComparedModel("GATv2, paper's recipe", {"shares"}),
    "gcn": ComparedModel("GCN, shares", {"shares"}),
    "sage": ComparedModel("GraphSAGE, shares", {"shares"}),
    "gatv2": ComparedModel("GATv2, shares", {"shares"}),
    "gatv2+text": ComparedModel("GATv2 and text (default)", {"shares", "words"}),
    "date": ComparedModel("Date only (shortcut)", {"dates"}),
    "size": ComparedModel("Size only (shortcut)", {"shares"}),
}
TEXT_MODELS = tuple(name for name, model in MODELS.items() if model.needs == {"words"})
