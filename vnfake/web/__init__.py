"""The local page and its JSON API. They need the ``web`` extra.

``api`` has the JSON routes and ``pages`` the HTML ones. Both read the workspace through ``state``.
"""
