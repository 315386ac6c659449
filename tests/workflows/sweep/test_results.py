"""A sweep is shown, plotted, exported and reported as a run is."""

import csv
import json
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import evoemo
from evoemo.results.document import Plot
from evoemo.results.images import image_of
from evoemo.results.renderers.latex import escape
from evoemo.text import spend
from evoemo.workflows.sweep.reader import SweepReader
from tests.browsing import SCRIPT, cut_off_in_print, open_report, rows_of, unfold
from tests.loopback import SHORT, Server
from tests.processes import command
from tests.support import SMALL, TINY, blocks_of, report_of, swept, written

ODD = f"=R&D 100% $5 #1_a {{x}} \\input{{/etc/passwd}} é 中 {SCRIPT}"
PLAIN = "plain, with a name that is much too long for one line of a plot"


@pytest.fixture(scope="module")
def made(tmp_path_factory, listed_models):
    """Its seller is paid for."""
    folder = tmp_path_factory.mktemp("sweep")
    with Server(turns=SHORT) as server:
        plan = {
            "seeds": [0, 1],
            "transfer": True,
            "variants": {ODD: {"search.mutation": 0.5}, PLAIN: {"role": "buyer"}},
        }
        changes = {
            "search": TINY,
            "scenarios": {"train": 2, "holdout": 2},
            "compare": {"baselines": ["uniform", "fear"]},
        }
        experiment = (
            SMALL
            | changes
            | {"seller": server.side("seller"), "sweep": plan | {"grid": {"negotiation.max_turns": [4]}}}
        )
        swept(written(folder / "pairs_&_more.yaml", experiment), folder / "sweep")
        return folder / "sweep", server.dollars


@pytest.fixture
def sweep(made):
    return SweepReader(shutil.copytree(made[0], "sweep"))


def table(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [*csv.DictReader(file)]


def test_its_report_ranks_the_cells_and_links_to_each_run(page, sweep, made):
    problems = open_report(page, report_of("sweep"))
    ranking = rows_of(page.locator("#ranking table").first)
    gains = [float(row["reward minus vanilla's"].split()[0]) for row in ranking.values()]
    assert gains == sorted(gains, reverse=True) and sweep.ranked[0].label in page.inner_text("h1")
    assert {name[3:] for name in ranking} == {f"{name}, negotiation.max_turns=4" for name in (ODD, PLAIN)}
    assert f"calls, {spend(made[1])}." in page.inner_text("#spend") and "search.mutation=0.5" in page.inner_text(
        "#cells"
    )
    unfold(page)
    assert [*rows_of(page.locator("#cells table").first)] == ["evolved", "vanilla", "uniform", "fear"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375 and page.evaluate("window.hacked") is None
    assert page.locator("#cells a").count() == 4
    for place, run in enumerate(run for cell in sweep.ranked for run in sweep.runs if run.cell == cell.label):
        page.locator("#cells a").nth(place).click()
        expect(page.locator("#policy h2")).to_have_text(f"Policy {run.comparison.policy}")
        assert page.url.endswith(f"/{run.name}/report.html")
        assert f"seed {run.seed} of the cell “{run.cell}”" in page.inner_text("header")
        page.go_back()
    assert (cut_off_in_print(page), problems) == ([], [])


def test_no_label_of_its_plots_is_cut(drawn, sweep):
    for plot in (plots := blocks_of("sweep", Plot)):
        drawn = cache(plot.draw)
        image_of(replace(plot, draw=drawn), "png")
        labels = drawn().axes[0].get_yticklabels()
        assert [" ".join(one.get_text().split())[3:] for one in labels] == [cell.label for cell in sweep.ranked]
        assert min(one.get_window_extent().x0 for one in labels) >= 0
    assert len(plots) == 2


def test_its_export_has_a_column_for_each_factor_and_rows_by_seed(sweep, made):
    assert command("export", "sweep", "--out", "out").returncode == 0
    results, played = table("out/results.csv"), table("out/negotiations.csv")
    own = [row for row in results if row["arm"] == "evolved"]
    assert [(row["search.mutation"], row["seed"]) for row in own] == [(m, s) for m in ("0.5", "0.1") for s in "01"]
    assert (own[0]["variant"], own[0]["negotiation.max_turns"]) == (f"'{ODD}", "4")
    assert sum(float(row["run_dollars"]) for row in own) == pytest.approx(made[1])
    for row in (row for row in results if row["arm"] != "transferred"):
        same = (one for one in played if (one["run"], one["policy"]) == (row["run"], row["arm"]))
        rewards = [float(one["reward"]) for one in same if one["part"].startswith("comparison")]
        assert float(row["reward"]) == pytest.approx(sum(rewards) / 2) and len(rewards) == 2
    names = ("seed", "buyer_model", "seller_model", "generation", "setting.role")
    assert [played[0][name] for name in names] == ["0", "simulated", "openai/seller", "0", "buyer"]
    assert [played[-1][name] for name in ("seed", "generation")] == ["1", ""]
    assert len(Path("out/transcripts.jsonl").read_text().splitlines()) == len(played)
    assert len(table("out/sweep.csv")) == 2 * 4

    samples = Path(command("export", "sweep", "--format", "sft").stdout.split()[0]).read_text()
    ids = [json.loads(line)["id"] for line in samples.splitlines()]
    assert len(ids) == len({*ids}) and len({one.split("/")[0] for one in ids}) == 4


def test_its_latex_compiles_alone_and_in_a_paper_of_two_columns(sweep, pdflatex):
    tables, whole = command("export", "sweep", "--format", "latex").stdout.split()
    text, cell = Path(tables).read_text(), sweep.cells[0]
    assert r"R\&D 100\% \$5 \#1\_a \{x\} \textbackslash{}input" in text and r"pairs\_\&\_more" in text
    assert r" & vanilla & uniform & fear & evolved \\" in text and f"{cell.figures['reward'].value:.3f}" in text
    paper = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}.\input{%s}\end{document}"
    Path("paper.tex").write_text(paper % tables)
    assert "Overfull" not in pdflatex(whole) + pdflatex("paper.tex")
    assert "Overfull" not in pdflatex(command("export", "sweep/cell-01-seed-0", "--format", "latex").stdout.split()[1])


def test_every_character_is_escaped_into_something_that_compiles(pdflatex):
    signs = [*map(chr, (*range(0x500), *range(0x1E00, 0x2200), 0x4E2D, 0x1F600))]
    body = "\n\n".join(escape("".join(signs[start : start + 20])) for start in range(0, len(signs), 20))
    Path("signs.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "ascii")
    assert "Missing character" not in pdflatex("signs.tex") + Path("signs.log").read_text("latin-1")
    assert escape("a--b 中") != escape("a–b 文")


@pytest.mark.parametrize("folder", ["sweep", "sweep/cell-01-seed-0"])
@pytest.mark.slow
def test_plots_come_as_pdf_or_svg(sweep, folder):
    pdfs, svgs = (command("plot", folder, "--format", kind).stdout.split() for kind in ("pdf", "SVG"))
    assert len(pdfs) == len(svgs) > 1
    assert all((data := Path(one).read_bytes()).startswith(b"%PDF") and b"/Type3" not in data for one in pdfs)
    assert all(ElementTree.parse(one).getroot().tag.endswith("svg") for one in svgs)
    assert "png, pdf or svg" in command("plot", folder, "--format", "gif").stderr


@pytest.mark.slow
def test_show_gives_what_the_sweep_gave_and_other_commands_say_that_it_is_one(sweep):
    assert json.loads(command("show", "sweep", "--json").stdout) == json.loads(
        command("sweep", "sweep", "--json").stdout
    )
    Path("populations").mkdir()
    shutil.move("sweep", "populations/moved")
    assert "ranks first" in command("show").stdout
    assert "ranks first" in command("resume").stdout
    for arguments in (["audit"], ["show", "--transcripts"]):
        done = command(*arguments, "populations/moved")
        assert done.returncode == 2 and "is a sweep. Name one of its runs" in done.stderr


@pytest.mark.slow
def test_a_users_own_comparison_or_a_changed_policy_is_not_passed_off_as_the_sweeps(sweep):
    before = sweep.summary()
    evoemo.compare("sweep/cell-01-seed-0", {"seller.model": "simulated"})
    assert SweepReader("sweep").summary() == before
    Path("sweep/cell-02-seed-1/result.json").unlink()  # its policy also plays in the other cell of that seed
    now = SweepReader("sweep")
    assert [cell.runs for cell in now.cells] == [
        ["cell-01-seed-0"],
        ["cell-02-seed-0"],
    ] and now.dollars == sweep.dollars
    assert (now.status.status, now.status.reason[:15]) == ("interrupted", "2 of its 4 runs")


def test_a_sweep_with_no_result_says_so(sweep):
    for folder in Path("sweep").glob("*/comparisons"):
        shutil.rmtree(folder)
    assert "0 of its 4 runs" in command("show", "sweep").stdout
    for name in ("report", "plot", "export"):
        assert "has no result yet" in command(name, "sweep").stderr


def test_every_figure_across_few_seeds_can_be_true(sweep):
    scales = {"reward": (0, 1), "savings": (0, 1), "discount": (0, 1), "deal_rate": (0, 1), "turns": (1, 4)}
    for figures in (figures for cell in sweep.cells for figures in cell.arms.values()):
        for name, (low, high) in scales.items():
            if name not in ("savings", "discount") or figures["deal_rate"].value > 0.5:  # or there may be too few deals
                assert low <= figures[name].low < figures[name].high <= high
        assert figures["deal_rate"].low < 0.52  # four negotiations can show no more
