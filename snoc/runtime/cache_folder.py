"""Where the cache is that all of a user's workspaces share."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    return Path(os.environ.get("SNOC_CACHE_DIR") or user_cache_path("snoc")).expanduser()
