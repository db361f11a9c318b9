"""Photograph the demo's report for the manual: `python docs/pictures/report.py`, after `make run`.

The picture has the page's answer and its first photos, and leaves out what lies between them.
"""

import shutil
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

REPORT = Path("data/report/index.html")
ABRIDGED = """
body { padding-block: 20px; }
header, nav, section:not(#answer, #gallery), #gallery > :not(#photos) { display: none; }
#answer :is(.note, .notice), .card:nth-child(n + 4), #more { display: none; }
section, #answer, #photos { min-height: 0; margin: 0; padding: 0; }
"""


def main() -> None:
    if not REPORT.exists() or "These are drawings" not in REPORT.read_text("utf-8"):
        sys.exit(f"{REPORT} is not the demo's report, whose drawings may be shared. Run the demo.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1180, "height": 400})
        tab.goto(REPORT.absolute().as_uri())
        tab.add_style_tag(content=ABRIDGED)
        picture = Image.open(BytesIO(tab.screenshot(full_page=True)))
    small = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    small.save(Path(__file__).with_suffix(".png"), optimize=True)


if __name__ == "__main__":
    main()
