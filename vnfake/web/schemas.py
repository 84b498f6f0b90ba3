"""The bodies of the API's requests and responses. The OpenAPI description is made from them."""

from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from vnfake.extract.urls import MAX_LENGTH
from vnfake.graph.state import State
from vnfake.inference.verdict import CAVEAT, Prediction
from vnfake.labelling.recording import MAX_NAME
from vnfake.store import Label
from vnfake.store.article import Standing
from vnfake.store.corpus import Counts
from vnfake.web.state import Training

MAX_TEXT = 100_000


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class CheckRequest(_Body):
    """Either a text, or the address of a public page."""

    text: str | None = Field(None, max_length=MAX_TEXT)
    url: str | None = Field(None, max_length=MAX_LENGTH)

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if bool(self.text) == bool(self.url):
            raise ValueError("give either text or url")
        return self


class LabelRequest(_Body):
    """`by` defaults to the login name of the server's user."""

    id: str = Field(min_length=1)
    label: Label
    by: str | None = Field(None, max_length=MAX_NAME)


class UndoRequest(_Body):
    """The latest answer; `id` and `by` narrow it to one article and one person."""

    id: str | None = Field(None, min_length=1)
    by: str | None = Field(None, max_length=MAX_NAME)


@dataclass(frozen=True)
class ErrorResponse:
    """Why a request failed."""

    detail: str


@dataclass(frozen=True)
class Checked(Prediction):
    """What `vnfake predict --json` prints, with the text that was checked."""

    text: str
    caveat: str = CAVEAT


@dataclass(frozen=True)
class Overview:
    """`run` is the model that answers; `labels_changed` says that retraining is due."""

    corpus: Counts
    graph: State
    run: str | None
    labels_changed: bool
    training: Training


@dataclass(frozen=True)
class Hit:
    """One article that a search found."""

    id: str
    title: str
    excerpt: str
    standing: Standing
    source: str | None
    published: str | None


@dataclass(frozen=True)
class Found:
    """One page of hits. `total` counts the hits of all pages."""

    total: int
    hits: list[Hit]


@dataclass(frozen=True)
class LabelGiven:
    """`by` names a person or an import. A null label withdraws the person's earlier one."""

    label: Label | None
    assumed: bool
    by: str
    at: str


@dataclass(frozen=True)
class ArticleView:
    """An article, with every label that it was given."""

    id: str
    title: str
    text: str
    standing: Standing
    source: str | None
    url: str | None
    published: str | None
    history: list[LabelGiven]
