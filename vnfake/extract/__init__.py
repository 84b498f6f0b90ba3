"""Turning the HTML of a page into an article. Nothing here uses the network.

``article.extract`` is the entry point. It uses the site's profile where there is one, and the
``generic`` rules otherwise. ``profile`` defines the keys of a profile; the profiles themselves are
the TOML files in the ``crawlers/`` folder.
"""
