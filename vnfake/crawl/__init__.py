"""Fetching articles from news sites into the corpus.

To add a site, write a profile in the ``crawlers/`` folder. It is a TOML file, and no code changes.

``run.crawl`` is the entry point. For each site, ``discovery`` finds addresses, ``client`` fetches
them under the ``policy``, ``site_crawl`` extracts and stores the articles, and ``history`` records
what became of each address.
"""
