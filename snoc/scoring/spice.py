"""SPICE (Anderson et al. 2016), which needs two things that pip cannot install."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
from numpy.typing import NDArray

from snoc.runtime.errors import SnocError
from snoc.scoring import java

_CORENLP = ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar")
_DOWNLOAD = "https://nlp.stanford.edu/software/stanford-corenlp-full-2015-12-09.zip"


@dataclass(frozen=True)
class Spice:
    java: Path
    corenlp: Path

    @classmethod
    def find(cls) -> Self:
        """From $SNOC_CORENLP and $SNOC_SPICE_JAVA, or where pycocoevalcap itself would look."""
        corenlp = Path(os.environ.get("SNOC_CORENLP") or java.shipped("spice/lib")).expanduser()
        if missing := [jar for jar in _CORENLP if not (corenlp / jar).is_file()]:
            raise SnocError(
                f"SPICE needs CoreNLP 3.6.0, but {corenlp} has no {missing[0]}.\n"
                f"Unpack {_DOWNLOAD} and set SNOC_CORENLP to its folder."
            )
        wanted = os.environ.get("SNOC_SPICE_JAVA") or "java"
        if not (program := shutil.which(wanted)):
            raise SnocError(
                f"SPICE needs Java 8, but there is no program {wanted!r}.\n"
                "Install it (conda-forge has openjdk=8) and set SNOC_SPICE_JAVA to its bin/java."
            )
        return cls(Path(program).absolute(), corenlp.absolute())

    def score(
        self, captions: Sequence[str], references: Sequence[Sequence[str]]
    ) -> NDArray[np.float64]:
        """Each tokenised caption's F-score over scene-graph tuples: (N,)."""
        items = [
            {"image_id": row, "test": caption, "refs": list(sentences)}
            for row, (caption, sentences) in enumerate(zip(captions, references, strict=True))
        ]
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "in.json").write_text(json.dumps(items))
            self._run(folder)
            scored = json.loads((folder / "out.json").read_bytes())
        by_row = {item["image_id"]: item["scores"]["All"]["f"] for item in scored}
        return np.array([by_row[row] for row in range(len(items))], np.float64)

    def _run(self, folder: Path) -> None:
        jars = [java.shipped("spice/spice-1.0.jar"), *(self.corenlp / jar for jar in _CORENLP)]
        command = java.command(
            *("-Xmx8G", "-cp", os.pathsep.join(map(str, jars)), "edu.anu.spice.SpiceScorer"),
            *("in.json", "-out", "out.json", "-silent"),
            java=self.java,
        )
        run = subprocess.run(command, cwd=folder, env=java.environment(), capture_output=True)
        if run.returncode or not (folder / "out.json").exists():
            lines = run.stderr.decode(errors="replace").splitlines()
            cause = next((line for line in lines if "Exception" in line or "Error" in line), "")
            raise SnocError(
                f"SPICE failed on {self.java}: {cause or f'status {run.returncode}'}\n"
                "It needs Java 8 and up to 8 GB. Set SNOC_SPICE_JAVA to that Java's bin/java."
            )
