"""The page and the HTTP API: thin adapters over `Project`."""
