"""The classifiers, their features, and the one loop that trains networks.

To add a model, subclass ``base.Model`` (or ``base.StorableModel``, if ``vnfake train`` should keep
it) in a file of this folder, and give it a line in ``registry.MODELS``.
"""
