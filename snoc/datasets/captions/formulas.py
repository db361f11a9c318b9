"""The apostrophe that keeps a spreadsheet from running a cell as a formula."""

import re

# Text that has such apostrophes already gets one more, so that reading gives it back exactly.
_FORMULA = re.compile(r"'*+\s*+[=+\-@]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
