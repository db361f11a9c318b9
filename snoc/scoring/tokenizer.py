"""Stanford's PTB tokenizer, with the options and the punctuation list of the COCO evaluation."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pycocoevalcap.tokenizer.ptbtokenizer import PUNCTUATIONS

from snoc.scoring import java

NAME = "ptb-3.4.1"

_JAR = "tokenizer/stanford-corenlp-3.4.1.jar"
_PUNCTUATION = frozenset(PUNCTUATIONS)


def tokenise(*batches: Sequence[str]) -> list[list[str]]:
    """Each batch's sentences as lower-case tokens with spaces between, from one start of Java.

    The tokenizer looks past the end of a line to tell an abbreviation from a full stop. Each
    batch is therefore a file of its own, as it is in pycocoevalcap.
    """
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for i, batch in enumerate(batches):
            # A line break of any kind inside a sentence would shift all that follow it.
            lines = (" ".join(sentence.splitlines()) for sentence in batch)
            (folder / f"{i}.in").write_bytes("\n".join(lines).encode(errors="replace"))
        (folder / "files").write_text("".join(f"{i}.in {i}.out\n" for i in range(len(batches))))
        _run(folder)
        return [_read(folder / f"{i}.out", len(batch)) for i, batch in enumerate(batches)]


def _run(folder: Path) -> None:
    command = java.command(
        *(java.QUICK_START, "-cp", java.shipped(_JAR)),
        *("edu.stanford.nlp.process.PTBTokenizer", "-preserveLines", "-lowerCase"),
        *("-ioFileList", "files"),
    )
    run = subprocess.run(command, cwd=folder, env=java.environment(), capture_output=True)
    if run.returncode:
        raise java.failure("The tokenizer", (run.stdout + run.stderr).decode(errors="replace"))


def _read(path: Path, count: int) -> list[str]:
    lines = path.read_text("utf-8").split("\n") if count else []
    if len(lines) != count:
        raise RuntimeError(f"The tokenizer made {len(lines)} lines of {count} sentences.")
    return [
        " ".join(token for token in line.rstrip().split(" ") if token not in _PUNCTUATION)
        for line in lines
    ]
