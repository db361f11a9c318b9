"""The little that `snoc init` asks of Git."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from snoc.runtime.errors import SnocError


class Repository:
    def __init__(self, folder: Path) -> None:
        if not shutil.which("git"):
            raise SnocError("DVC needs Git, which is not installed. See git-scm.com/downloads.")
        self._folder = folder

    def create(self) -> None:
        if not (self._folder / ".git").exists():
            self._git("init", "--quiet")

    def has_identity(self) -> bool:
        return all(self._git("config", "--default=", key) for key in ("user.name", "user.email"))

    def changed(self, paths: Sequence[str]) -> list[str]:
        lines = self._git("status", "--porcelain", "--", *paths).splitlines()
        return [line.split(maxsplit=1)[1] for line in lines]

    def commit(self, paths: Sequence[str], message: str) -> None:
        """These paths alone, whatever else the user has staged, and whatever they ignore."""
        self._git("add", "--all", "--force", "--", *paths)
        if self.changed(paths):
            identity = ["-c", "user.name=snoc", "-c", "user.email=snoc@localhost"]
            author = [] if self.has_identity() else identity
            self._git(*author, "commit", "--quiet", "--message", message, "--", *paths)

    def _git(self, *arguments: str) -> str:
        done = subprocess.run(["git", *arguments], cwd=self._folder, capture_output=True, text=True)
        if done.returncode:
            raise SnocError(f"Git failed in {self._folder}: {done.stderr.strip()}")
        return done.stdout.strip()
