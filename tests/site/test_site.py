"""The built site, as a reader's browser sees it."""

import functools
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

pytestmark = pytest.mark.site

ROOT = Path(__file__).parents[2]
PAGES = re.findall(r"^[ -]*(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text(), re.MULTILINE)
DECK = "book/slides"
TEXT_PAGES = [name for name in PAGES if name != DECK]
CHAPTERS = [name for name in TEXT_PAGES if (ROOT / f"{name}.ipynb").exists()]
WITH_SLIDERS = [n for n in CHAPTERS if "slider(" in (ROOT / f"{n}.ipynb").read_text("utf-8")]
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}

# Formulas that MathJax skipped or rejected, and TeX that was never marked as a formula.
BAD_TEX = r"""() => {
    const bad = [...document.querySelectorAll(".math")]
        .filter(formula => !formula.querySelector("svg")).map(formula => formula.textContent);
    for (const jax of window.MathJax?.Hub?.getAllJax() ?? [])
        if (jax.texError) bad.push(jax.originalText);
    const text = document.querySelector("article.bd-article, .slides").cloneNode(true);
    text.querySelectorAll(".math, pre, code, script, style").forEach(element => element.remove());
    const tex = /(\\[a-zA-Z]{2,}|\$[^$\n]+\$|\$\$).{0,30}/g;
    return bad.concat(text.textContent.match(tex) ?? []);
}"""
BROKEN_IMAGES = "[...document.images].filter(i => !i.naturalWidth || !i.alt).map(i => i.alt)"


@functools.cache
def parse(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def move_slider(page, plot):
    """Click the far end of the slider's rail, and check that the picture itself changes."""
    rail = plot.locator(".slider-rail-touch-rect").first
    rail.scroll_into_view_if_needed()
    picture = "p => [...p.querySelectorAll('.main-svg > :not(.infolayer, .menulayer, defs)')]"
    picture += ".map(layer => layer.innerHTML).join()"
    position = "p => p.layout.sliders[0].active"
    before, start = plot.evaluate(picture), plot.evaluate(position)
    steps = plot.evaluate("p => p.layout.sliders[0].steps.length")
    box = rail.bounding_box()
    x = box["width"] - 3 if start < steps / 2 else 3
    page.mouse.click(box["x"] + x, box["y"] + box["height"] / 2)
    handle = plot.element_handle()
    page.wait_for_function(f"([p, old]) => ({position})(p) != old", arg=[handle, start])
    page.wait_for_function(f"([p, old]) => ({picture})(p) != old", arg=[handle, before])


def drawn_sliders(scope):
    plots = scope.locator("div.plot").all()
    for plot in plots:
        expect(plot.locator(".main-svg").first).to_be_visible()
    return [plot for plot in plots if plot.evaluate("p => p.layout.sliders?.length")]


@pytest.mark.parametrize("name", PAGES)
def test_page_is_complete_on_a_phone_in_the_dark(visit, name):
    page = visit(f"{name}.html", color_scheme="dark", **PHONE)
    assert page.evaluate(BAD_TEX) == []
    assert page.evaluate(BROKEN_IMAGES) == []
    if name != DECK:
        drawn_sliders(page)
        assert page.evaluate("document.documentElement.dataset.theme") == "dark"
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


@pytest.mark.parametrize("name", WITH_SLIDERS)
def test_sliders_and_equations_work_from_disk(visit, name):
    page = visit(f"{name}.html", disk=True)
    assert page.evaluate(BAD_TEX) == []
    sliders = drawn_sliders(page)
    assert sliders
    for plot in sliders:
        move_slider(page, plot)


def test_a_slider_works_from_a_server(visit):
    page = visit(f"{WITH_SLIDERS[0]}.html")
    move_slider(page, drawn_sliders(page)[0])


def test_every_slide_fits_the_screen(visit):
    page = visit(f"{DECK}.html", disk=True, viewport={"width": 1280, "height": 720})
    assert page.evaluate(BAD_TEX) == []
    count = page.evaluate("Reveal.getTotalSlides()")
    assert count == page.locator(".slides :is(h1, h2, h3)").count() > 1
    page.keyboard.press("End")
    page.wait_for_function("Reveal.isLastSlide()")
    for index in range(count):
        page.evaluate(f"Reveal.slide({index}, 0, 99)")
        slide = page.locator(".slides > section.present")
        assert slide.evaluate("s => s.scrollHeight <= 722 && s.scrollWidth <= 1282"), index
        for plot in drawn_sliders(slide):
            move_slider(page, plot)


def test_the_phone_menu_opens_and_leads_to_a_chapter(visit):
    page = visit(f"{PAGES[0]}.html", **PHONE)
    link = page.locator(f".bd-sidebar-primary a[href='{Path(PAGES[1]).name}.html']")
    expect(link).not_to_be_in_viewport()
    page.locator(".primary-toggle:visible").first.tap()
    expect(link).to_be_in_viewport()
    link.tap()
    page.wait_for_url(f"**/{PAGES[1]}.html")


def test_search_finds_a_function(visit):
    page = visit("search.html?q=optimal_value")
    expect(page.locator("ul.search a[href*='reference/api']").first).to_be_visible()


@pytest.mark.parametrize("name", PAGES)
def test_links_resolve_and_the_page_is_light(site, name):
    path = site / f"{name}.html"
    assert path.stat().st_size < 1.5e6
    page = parse(path)
    assert bool(page.select("script[src*='plotly']")) == bool(page.select("div.plot"))
    for link in page.select("a[href]"):
        url = urlsplit(link["href"])
        if url.scheme:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        assert target.is_file(), link["href"]
        if url.fragment:
            assert parse(target).find(id=unquote(url.fragment)), link["href"]


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_download_is_the_executed_chapter(site, name):
    page = parse(site / f"{name}.html")
    link = page.select_one("a.btn-download-source-button")["href"]
    download = nbformat.read((site / name).parent / link, as_version=4)
    chapter = nbformat.read(ROOT / f"{name}.ipynb", as_version=4)
    assert [cell.source for cell in download.cells] == [cell.source for cell in chapter.cells]
    kinds = [k for c in download.cells for o in c.get("outputs", []) for k in o.get("data", {})]
    figures = [kind for kind in kinds if kind == "image/png" or "plotly" in kind]
    assert len(figures) >= len(page.select("figure.computed"))


def test_the_site_is_ready_for_github_pages(site):
    assert (site / ".nojekyll").exists()
    assert f"url={PAGES[0]}.html" in (site / "index.html").read_text()
