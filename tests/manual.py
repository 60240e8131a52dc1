"""Every link in the manual leads to a file of the project, and to a heading that it has."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


links = [
    (page, path, anchor)
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
]
broken = [
    f"{page.name}: {path}#{anchor}"
    for page, path, anchor in links
    for target in [page.parent / path if path else page]
    if not target.exists() or (anchor and anchor not in anchors(target))
]
print(f"{len(links)} links, {len(broken)} broken", *broken, sep="\n")
sys.exit(bool(broken) or not links)
