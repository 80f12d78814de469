// The locus view follows the address: #view=PLACE shows just that, and #at=PLACE or #at=GENE its surroundings too.

widgets.locus = async ({ rows, held, lengths, flank, first }, view) => {
  const form = document.getElementById("locus");
  const status = document.getElementById("locus-status");
  const key = (chrom) => chrom.toLowerCase().replace(/^chr/, "");
  const lengthOf = new Map(lengths);
  const chromosomes = new Map([...lengthOf.keys(), ...new Set(rows.map((row) => row.chrom))].map((name) => [key(name), name]));
  form.chromosome.append(...lengths.map(([name]) => new Option(name)));
  let shown;

  // From chr2:176,000,000-178,000,000, chr2:176-178 Mb, chr2 176000000 178000000, chr2:176000000 or chr2.
  function parsePosition(typed) {
    const whole = chromosomes.get(key(typed));
    if (whole) return { chrom: whole, start: 0, end: lengthOf.get(whole) ?? flank };
    const parts = /^(.+?)[:\s]+([\d.]+)\s*([km]?)b?p?(?:[-\u2013\s]+([\d.]+)\s*([km]?)b?p?)?$/i.exec(typed.replaceAll(",", ""));
    if (!parts || !chromosomes.has(key(parts[1]))) return null;
    const bases = (number, unit) => Math.round(number * ({ k: 1e3, m: 1e6 }[unit?.toLowerCase()] ?? 1));
    const start = bases(parts[2], parts[3] || parts[5]);
    const end = parts[4] ? bases(parts[4], parts[5] || parts[3]) : start;
    return start <= end ? { chrom: chromosomes.get(key(parts[1])), start, end } : null;
  }

  function findGene(typed) {
    const gene = rows.find((row) => row.kind === "gene" && row.label.toLowerCase() === typed.toLowerCase());
    return gene && { chrom: gene.chrom, start: gene.start, end: gene.end, gene: gene.label };
  }

  function surroundings(place) {
    const margin = Math.max(place.end - place.start, flank);
    return { ...place, from: place.start, to: place.end, start: Math.max(0, place.start - margin), end: place.end + margin };
  }

  async function show(place) {
    shown = place;
    const visible = rows.filter((row) => row.chrom === place.chrom && row.start < place.end && row.end > place.start);
    const isHeld = !held || held.some(([chrom, start, end]) => chrom === place.chrom && start <= place.start && place.end <= end + 1);
    status.textContent = "";
    if (!isHeld) status.textContent = "This page does not hold all of this stretch, so white does not mean that nothing is there.";
    else if (!visible.length) status.textContent = "No input has anything here.";
    form.place.value = `${place.chrom}:${place.start}-${place.end}`;
    form.chromosome.value = place.chrom;
    await view.signal("shown", place).data("table", visible.map((row) => ({ ...row }))).resize().runAsync();
  }

  async function followAddress() {
    const [, mode, encoded] = /^#(at|view)=(.*)$/.exec(location.hash) ?? [];
    if (!mode) return location.hash && shown ? undefined : show(parsePosition(first));
    const typed = decodeURI(encoded);
    const place = parsePosition(typed) ?? findGene(typed);
    if (!shown && !place) await show(parsePosition(first));
    if (!place) {
      const genes = rows.some((row) => row.kind === "gene") ? "no gene of that name" : "the run was given no genes (--genes)";
      status.textContent = `"${typed}" is no position such as ${first}, and ${genes}.`;
      return;
    }
    await show(mode === "at" || place.gene || place.start === place.end ? surroundings(place) : place);
    if (mode === "at") form.scrollIntoView();
  }

  function viewAround(middle, size) {
    const start = Math.max(0, Math.round(middle - size / 2));
    goTo(`view=${encodeURI(shown.chrom)}:${start}-${start + Math.max(100, Math.round(size))}`);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    goTo(`view=${encodeURI(form.place.value.trim())}`);
  });
  form.chromosome.addEventListener("change", () => goTo(`view=${encodeURI(form.chromosome.value)}`));
  for (const button of form.querySelectorAll("[type=button]")) {
    button.addEventListener("click", () => {
      const size = shown.end - shown.start;
      viewAround(shown.start + size * (0.5 + Number(button.dataset.move ?? 0)), size * (button.dataset.zoom ?? 1));
    });
  }
  addEventListener("hashchange", followAddress);
  await followAddress();
};
