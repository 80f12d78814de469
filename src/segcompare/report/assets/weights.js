// The slider of the emission weight. Each of its steps was computed beforehand, so this only shows one.

widgets.weights = ({ own, steps, terms }, view, datasets) => {
  const form = document.getElementById("weights");
  const slider = form.querySelector("input");
  // Vega marks its rows with a hidden id, and does not draw a copy anew that has kept it.
  const pairs = datasets.table.map((pair) => Object.fromEntries(Object.entries(pair)));
  let current = own;

  function show(index) {
    current = Math.max(0, Math.min(steps.length - 1, index));
    const step = steps[current];
    slider.value = step.weight;
    form.querySelector("output").textContent = step.weight.toFixed(2);
    document.getElementById("weights-status").textContent = current === own
      ? "This is the run's own weight."
      : `${step.differing} of the matches or verdicts differ from the run's. The answer, the tables of matches and ` +
        "Methods follow the slider; the other figures and the files do not.";
    document.querySelector(".answer").replaceChildren(...step.answer.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
    document.querySelector(".methods").textContent = step.methods;
    for (const table of liveTables.filter(({ caption }) => Object.hasOwn(step.tables, caption))) {
      const original = steps[own].tables[table.caption];
      const outcome = (cells) => `${cells[2]} ${cells[3].split(" ")[0]}`;
      const rows = step.tables[table.caption];
      table.setColumns(columnsOfTexts(table.columns.map(({ title }) => title), rows), rows.length, (at) => outcome(rows[at]) !== outcome(original[at]));
    }
    const verdicts = new Map(step.links.map(([a, b, verdict]) => [JSON.stringify([a, b]), verdict]));
    const rows = pairs.map((pair, at) => ({
      ...pair,
      score: step.factors[0] * terms[at][0] + step.factors[1] * terms[at][1],
      match: verdicts.get(JSON.stringify([pair.state_a, pair.state_b])) ?? "no",
    }));
    view.data("table", rows).runAsync();
  }

  function showNearest() {
    const distances = steps.map((step) => Math.abs(step.weight - slider.valueAsNumber));
    show(distances.indexOf(Math.min(...distances)));
  }

  slider.addEventListener("input", showNearest);
  slider.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    show(current + move);
  });
  form.querySelector("button").addEventListener("click", () => show(own));
  addEventListener("pageshow", showNearest);
  showNearest();
};
