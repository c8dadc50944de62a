"""Lay out an executed notebook as a page: prose, figures, boxes and folded solutions."""

import ast
import base64
import html
import io
import itertools
import json
from collections.abc import Iterator

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

PLOTLY = "application/vnd.plotly.v1+json"
SLIDER_HEIGHT = 80  # pixels that a figure keeps for the slider, which the site draws below it
WRITERS = {"say", "table", "source"}
PROMPTS = {"code_prompt_show": "Show the parameters", "code_prompt_hide": "Hide the parameters"}

# Neighbouring cells with one of these tags are wrapped together.
FRAMES = {
    "solution": ('<details class="fold"><summary>Solution</summary>', "</details>"),
    "answer": ('<details class="fold"><summary>Answer</summary>', "</details>"),
    "details": ('<details class="fold"><summary>Details</summary>', "</details>"),
    "exercise": ('<div class="box question">', "</div>"),
    "predict": ('<div class="box question">', "</div>"),
    "box": ('<div class="box">', "</div>"),
}
SLIDE_FRAMES = FRAMES | {
    "answer": ('<div class="fragment">', "</div>"),
    "notes": ('<aside class="notes">', "</aside>"),
}


def page(notebook: NotebookNode, slides: bool = False) -> NotebookNode:
    """The notebook that Sphinx renders. On slides, code shows only if tagged `show-input`."""
    frames = SLIDE_FRAMES if slides else FRAMES

    def frame(cell: NotebookNode) -> str | None:
        return next((tag for tag in cell.metadata.get("tags", []) if tag in frames), None)

    cells = []
    for tag, group in itertools.groupby(notebook.cells, frame):
        inside = [piece for cell in group for piece in _pieces(cell, slides)]
        if tag:
            opening, closing = map(new_markdown_cell, frames[tag])
            inside = [opening, *inside, closing]
        cells += inside
    return new_notebook(cells=cells, metadata=notebook.metadata)


def _pieces(cell: NotebookNode, slides: bool) -> Iterator[NotebookNode]:
    """A cell's code, then its outputs in order, those of hrlcore.notebook as Markdown cells."""
    tags = cell.metadata.get("tags", [])
    if "remove-cell" in tags:
        return
    if cell.cell_type != "code" or "hide-cell" in tags:
        yield cell
        return
    if (slides or _only_writes(cell.source)) and "show-input" not in tags:
        tags = sorted({*tags, "remove-input"})
    pieces = [new_code_cell(cell.source, metadata={"tags": tags})]
    if "parameters" in tags:
        pieces[0].metadata.mystnb = PROMPTS
    for output in [] if "remove-output" in tags else cell.outputs:
        if text := _markdown(output):
            pieces.append(new_markdown_cell(text))
            continue
        if pieces[-1].cell_type != "code":
            pieces.append(new_code_cell(metadata={"tags": ["remove-input"]}))
        pieces[-1].outputs.append(output)
    for piece in pieces:
        if piece.get("outputs") or "remove-input" not in piece.metadata.get("tags", []):
            yield piece


def _only_writes(code: str) -> bool:
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # IPython's magics are not Python
        return False
    return all(
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func) in WRITERS
        for statement in statements
    )


def _markdown(output: NotebookNode) -> str | None:
    data, note = output.get("data", {}), output.get("metadata", {}).get("hrlcore", {})
    if "alt" in note:  # show() follows every figure with its caption, which closes the element
        draw = _plot if PLOTLY in data else _picture
        return f'<figure class="computed">{draw(output, html.escape(note["alt"]))}'
    if "caption" in note:
        return f"<figcaption>\n\n{data['text/markdown']}\n\n</figcaption></figure>"
    if "code" in note:
        return (
            f'<p class="listing">{html.escape(note["name"])}</p>\n\n````python\n{note["code"]}````'
        )
    return data.get("text/markdown")


def _plot(output: NotebookNode, alt: str) -> str:
    figure = output.data[PLOTLY]
    height = figure["layout"].get("height", 450) - SLIDER_HEIGHT * ("sliders" in figure["layout"])
    text = json.dumps(figure, separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<div class="plot" role="img" aria-label="{alt}" style="height:{height}px">'
        f'<script type="application/json">{text}</script></div>'
    )


def _picture(output: NotebookNode, alt: str) -> str:
    """`--ems` is the picture's width in units of its smallest text."""
    webp = io.BytesIO()  # the same pixels in less than half the bytes
    image = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
    image.save(webp, "webp", lossless=True, method=1, quality=50)
    width = output.metadata["image/png"]["width"]
    ems = image.width / output.metadata["hrlcore"]["text_pixels"]
    return (
        f'<div class="picture" style="--width:{width}px;--ems:{ems:.1f}">'
        f'<img alt="{alt}" width="{image.width}" height="{image.height}" '
        f'src="data:image/webp;base64,{base64.b64encode(webp.getvalue()).decode()}"></div>'
    )
