"""From HTML to an article, as a pure function, and the site profiles that guide it."""
