// Unpacks the page's data, and draws the figures. A widget's script adds its function to `widgets`.

const widgets = {};
const views = {};

// A frame comes as columns, with each text stored once. It becomes a list of rows that knows its column names.
function revive(_key, value) {
  if (!Array.isArray(value?.packed_columns)) return value;
  const columns = value.packed_columns;
  const rows = columns[0].values.map((_, at) => {
    const row = {};
    for (const { name, texts, values } of columns) row[name] = texts ? texts[values[at]] ?? null : values[at];
    return row;
  });
  return Object.assign(rows, { columns: columns.map(({ name }) => name) });
}

async function unpack() {
  const bytes = Uint8Array.from(atob(document.getElementById("payload").textContent), (letter) => letter.charCodeAt(0));
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  return JSON.parse(text, revive);
}

function formatTooltip(fields, escape) {
  const known = Object.entries(fields).filter(([, value]) => !["", "null", "NaN", "undefined"].includes(String(value)));
  const rows = known.map(([name, value]) => `<tr><td class="key">${escape(name)}</td><td>${escape(String(value))}</td></tr>`);
  return `<table>${rows.join("")}</table>`;
}

async function save(name, format) {
  const link = document.createElement("a");
  link.href = await views[name].toImageURL(format, format === "png" ? 3 : 1);
  link.download = `${name}.${format}`;
  link.click();
}

async function draw(name, { spec, datasets, renderer }) {
  const options = { renderer, actions: false, mode: "vega-lite", tooltip: { formatTooltip } };
  views[name] = (await vegaEmbed(`#figure-${name}`, { ...spec, datasets }, options)).view;
  for (const button of document.querySelectorAll(`#section-${name} [data-save]`)) {
    button.addEventListener("click", () => save(name, button.dataset.save));
  }
}

unpack().then(async ({ figures, tables }) => {
  for (const root of document.querySelectorAll(".table")) liveTables.push(new LiveTable(root, tables[root.dataset.number]));
  await Promise.all(Object.entries(figures).map(([name, figure]) => draw(name, figure)));
  for (const [name, { widget, datasets }] of Object.entries(figures)) {
    if (widget) await widgets[widget.name](widget.data, views[name], datasets);
  }
  document.body.dataset.drawn = "true";
});
