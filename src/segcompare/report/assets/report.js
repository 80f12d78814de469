// Draws the figures. A widget's script adds its function to `widgets`.

const widgets = {};

function rowsOf(columns) {
  const entries = Object.entries(columns);
  const cell = ({ texts, values }, at) => (texts ? texts[values[at]] ?? null : values[at]);
  return entries[0][1].values.map((_, at) => Object.fromEntries(entries.map(([name, column]) => [name, cell(column, at)])));
}

async function draw(name, { spec, datasets, renderer, widget }) {
  const data = Object.fromEntries(Object.entries(datasets).map(([key, columns]) => [key, rowsOf(columns)]));
  const actions = { export: true, source: false, compiled: false, editor: false };
  const options = { renderer, actions, downloadFileName: name, scaleFactor: 3, mode: "vega-lite" };
  const { view } = await vegaEmbed(`#figure-${name}`, { ...spec, datasets: data }, options);
  if (widget) widgets[widget.name](widget.data, view, data);
}

const figures = JSON.parse(document.getElementById("payload").textContent);
Promise.all(Object.entries(figures).map(([name, figure]) => draw(name, figure)))
  .then(() => (document.body.dataset.drawn = "true"));
