// Draws the figures. A widget's script adds its function to `widgets`.

const widgets = {};
const views = {};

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

async function draw(name, { spec, datasets: frames, renderer, widget }) {
  const datasets = {};
  for (const [key, frame] of Object.entries(frames)) datasets[key] = await frame.rows();
  const options = { renderer, actions: false, mode: "vega-lite", tooltip: { formatTooltip } };
  views[name] = (await vegaEmbed(`#figure-${name}`, { ...spec, datasets }, options)).view;
  for (const button of document.querySelectorAll(`#section-${name} [data-save]`)) {
    button.addEventListener("click", () => save(name, button.dataset.save));
  }
  if (widget) await widgets[widget.name](widget.data, views[name], datasets);
}

// The menu only scrolls, so that the address keeps the place of the locus view.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.getElementById(link.hash.slice(1)).scrollIntoView();
  });
}

// The tables and the first figure answer while the other figures are still being drawn.
pageData().then(async ({ figures, tables }) => {
  for (const root of document.querySelectorAll(".table")) {
    liveTables.push(new LiveTable(root, await tables[root.dataset.number]?.load()));
  }
  for (const [name, figure] of Object.entries(figures)) {
    await draw(name, figure);
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.drawn = "true";
});
