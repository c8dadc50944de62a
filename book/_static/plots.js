// Draw each plotly figure once it has a width: one in a folded solution has none at first.
for (const element of document.querySelectorAll("div.plot")) {
  const { data, layout, frames } = JSON.parse(element.firstElementChild.textContent);
  const config = { displayModeBar: false };
  let drawn = false;
  new ResizeObserver(() => {
    const size = { width: element.clientWidth, height: element.clientHeight };
    if (!size.width) return;
    if (drawn) return Plotly.relayout(element, size);
    drawn = true;
    const projected = element.closest(".reveal");
    const font = projected ? 22 : size.width < 480 ? 12 : null;
    if (font) layout.font = { ...layout.font, size: font };
    Plotly.newPlot(element, { data, layout: { ...layout, ...size }, frames, config });
  }).observe(element);
}
