// Finds a sample, lists its nearest neighbours, and marks it in every figure that has the parameter "picked".

widgets.finder = async ({ names, groups, score, nearest: neighbours }) => {
  const nearest = await neighbours.rows();
  const form = document.getElementById("finder");
  const table = form.querySelector("table");
  const groupOf = new Map(names.map((name, at) => [name, groups[at]]));
  form.querySelector("datalist").append(...names.map((name) => new Option(name)));

  function pick() {
    const typed = form.sample.value.trim();
    const fitting = groupOf.has(typed) ? [typed] : names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
    const picked = typed && fitting.length === 1 ? fitting[0] : "";
    let status = typed ? `${fitting.length || "No"} samples have this in their name.` : "";
    if (picked) status = `${picked}${groupOf.get(picked) ? ` (${groupOf.get(picked)})` : ""} is marked in red, here and on the map. Its nearest:`;
    document.getElementById("finder-status").textContent = status;

    table.hidden = !picked;
    table.tBodies[0].replaceChildren();
    for (const neighbour of nearest.filter(({ sample }) => sample === picked)) {
      const row = table.tBodies[0].insertRow();
      for (const value of [neighbour.rank, neighbour.other, groupOf.get(neighbour.other), neighbour[score].toFixed(3)]) {
        row.insertCell().textContent = cellText(value);
      }
    }
    for (const view of Object.values(views)) {
      if ("picked" in view.getState({ signals: () => true, data: () => false, recurse: false }).signals) {
        view.signal("picked", picked).resize().runAsync();
      }
    }
  }

  form.addEventListener("input", pick);
  form.addEventListener("submit", (event) => event.preventDefault());
};
