import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "populations/README.md"]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_generated_reference_is_current():
    pages = runpy.run_path(ROOT / "docs/reference/generate.py")["pages"]()
    assert len(pages) == 2
    assert [path.name for path, text in pages.items() if path.read_text() != text] == [], "Run `make reference`."


def test_every_link_leads_somewhere():
    links = [(page, *one) for page in PAGES for one in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())]
    broken = []
    for page, file, anchor in links:
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(ROOT)}: {file}#{anchor}")
    assert links and broken == []


def test_every_block_of_code_is_closed():
    fences = {page: re.findall(r"^```(\w*)", page.read_text(), re.MULTILINE) for page in PAGES}
    assert [page.name for page, kinds in fences.items() if len(kinds) % 2 or any(kinds[1::2])] == []
