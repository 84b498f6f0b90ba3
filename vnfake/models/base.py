"""What every model offers. As in scikit-learn, all that is learnt ends in an underscore."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from vnfake.device import device_name
from vnfake.models.nodes import Nodes, Supervision
from vnfake.models.state import Arrays
from vnfake.text import style


class NodeClassifier(ABC):
    """A semi-supervised classifier of the graph's nodes.

    Fitting has two stages. ``_prepare`` sees no label, so many sets of labels can share its work.
    ``_learn`` sees the visible labels, and sets ``p_fake_``.

    Parameters
    ----------
    k : int, optional
        How many of each node's neighbours to use. The default is all that it is given.
    device : {"auto", "cpu", "cuda"}
        Where to train, if the model is one that a GPU speeds up.

    Attributes
    ----------
    p_fake_ : ndarray of shape (n_nodes,)
        The probability that each fitted node is fake.
    device_ : {"cpu", "cuda"}
        Where it trained.
    history_ : dict of str to list of float
        A value for each epoch, under names such as "training loss". Empty without epochs.
    """

    search_depth = 1  # the model needs this many neighbours of each node, even if k is smaller
    learns_in_threads = False  # whether copies of a prepared model can learn at the same time
    fewest_nodes_for_gpu: int | None = None  # from which a GPU is faster; None if it never is
    p_fake_: np.ndarray

    def __init__(self, k: int | None = None, device: str = "cpu") -> None:
        self.k, self.device = k, device
        self.history_: dict[str, list[float]] = {}

    def fit(self, nodes: Nodes, supervision: Supervision) -> Self:
        """Learn from one set of visible labels.

        Parameters
        ----------
        nodes : Nodes
            All the articles of the graph, labelled or not.
        supervision : Supervision
            The labels that the model may see.

        Returns
        -------
        self
        """
        self._start(nodes)
        self._learn(supervision)
        return self

    def fit_each(self, nodes: Nodes, supervisions: Sequence[Supervision]) -> Iterator[Self]:
        """Do what ``fit`` does for many sets of labels, without repeating what they share.

        Parameters
        ----------
        nodes : Nodes
        supervisions : sequence of Supervision

        Yields
        ------
        NodeClassifier
            A fitted copy of this model for each set of labels, in order.
        """
        from vnfake.models.threads import in_threads  # imports torch

        self._start(nodes)
        # The first is always alone: libraries import and compile on first use, without locks.
        alone = 1 if self.learns_in_threads else len(supervisions)
        yield from map(self._fitted_copy, supervisions[:alone])
        yield from in_threads(self._fitted_copy, supervisions[alone:], self.device_)

    def _fitted_copy(self, supervision: Supervision) -> Self:
        model = copy(self)
        model._learn(supervision)
        return model

    def _start(self, nodes: Nodes) -> None:
        self.device_ = "cpu"
        if (fewest := self.fewest_nodes_for_gpu) is not None:
            self.device_ = device_name(self.device, is_large=len(nodes) >= fewest)
        self._prepare(nodes)

    def _prepare(self, nodes: Nodes) -> None:
        self._nodes = nodes.nearest(self.k)

    @abstractmethod
    def _learn(self, supervision: Supervision) -> None: ...


class Model(NodeClassifier):
    """A ``NodeClassifier`` that also scores new articles, once they are attached to the graph."""

    def predict_proba(self, new: Nodes) -> np.ndarray:
        """Score articles that were not fitted on, each on its own.

        Parameters
        ----------
        new : Nodes
            New articles, whose ``indices`` point to the fitted nodes. See ``Nodes.attached``.

        Returns
        -------
        ndarray of shape (n_new, 2)
            The probabilities of real and of fake.
        """
        p_fake = self._p_fake(new)
        return np.column_stack([1 - p_fake, p_fake])

    @abstractmethod
    def _p_fake(self, new: Nodes) -> np.ndarray: ...


class Explanation(NamedTuple):
    """Each new article's ``p_fake``, and its log-odds split into named ``influences``."""

    p_fake: np.ndarray
    influences: dict[str, np.ndarray]

    @classmethod
    def of(cls, influences: dict[str, np.ndarray]) -> Self:
        """Add up ``influences``, each of shape (n_new,)."""
        return cls(expit(sum(influences.values())), influences)


class StorableModel(Model):
    """A model that can be kept as plain arrays, and later score new articles with evidence.

    Importing torch-geometric takes seconds, so loading and scoring must do without it.

    Attributes
    ----------
    held_out_ : ndarray of shape (n_nodes,), or None
        p(fake) of each labelled node, from a fit that saw no label of its outlet, and NaN for the
        others. Verdicts take their thresholds from it. None if the model does not cross-validate.
    """

    takes_extras = False  # whether it uses an encoder's vectors and imported columns
    reads_without_diacritics = False  # whether it learns to, even from labels that have them
    held_out_: np.ndarray | None = None

    @abstractmethod
    def export_state(self) -> Arrays:
        """Gather all that scoring new articles needs.

        Returns
        -------
        dict of str to ndarray
            The names are part of the format of stored runs.
        """

    @classmethod
    @abstractmethod
    def load_state(cls, arrays: Arrays) -> Self:
        """Rebuild a fitted model.

        Parameters
        ----------
        arrays : dict of str to ndarray
            What ``export_state`` returned.

        Returns
        -------
        StorableModel
            It scores new articles. It has no ``p_fake_`` or history.
        """

    def explain(self, new: Nodes) -> Explanation:
        """Score new articles, and say where their log-odds come from.

        Parameters
        ----------
        new : Nodes
            As for ``predict_proba``.

        Returns
        -------
        Explanation
            Arrays of shape (n_new,). A model that cannot explain itself gives no influences.
        """
        return Explanation(self._p_fake(new), {})

    def token_influences(self, text: str) -> np.ndarray:
        """Say how far each token of a text moves its score.

        Parameters
        ----------
        text : str
            One of ``Nodes.texts``.

        Returns
        -------
        ndarray of shape (n_tokens,)
            Log-odds of fake for each of ``style.tokens(text)``; zeros if the model cannot tell.
        """
        return np.zeros(len(style.tokens(text)))
