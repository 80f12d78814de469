// The locus view follows the address: #view=PLACE shows just that, and #at=PLACE or #at=GENE its surroundings too.

const MOST_LISTED_CHROMOSOMES = 1000;
const DATA_COLUMNS = ["chrom", "start", "end", "track", "kind", "label", "value", "number", "lane"];

widgets.locus = async ({ sizes, packed, gap, lengths, elsewhere, flank, first }, view) => {
  const form = document.getElementById("locus");
  const status = document.getElementById("locus-status");
  const dataLink = form.closest("section").querySelector("a.data");
  const firstData = { href: dataLink.getAttribute("href"), textContent: dataLink.textContent };
  const places = new Places(lengths, flank);
  const layout = await sizes.rows();
  const tracks = packed.map((track) => track && new Track(track));
  const genes = tracks.find((track) => track?.style === "genes");
  let shown;
  let drawing = Promise.resolve();

  form.chromosome.append(...lengths.slice(0, MOST_LISTED_CHROMOSOMES).map(([name]) => new Option(name)));
  const choices = layout.map(({ track, is_shown: checked }, number) => {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked });
    const label = document.createElement("label");
    label.append(box, ` ${track}${tracks[number] ? "" : " (not held)"}`);
    form.querySelector(".choices").append(label);
    box.addEventListener("change", () => show(shown));
    return box;
  });

  // A place, or else a sentence that says why there is none.
  async function find(typed) {
    const position = places.parse(typed);
    if (position) return position.start < places.lengthOf.get(position.chrom) ? position : `${typed} lies past the end of ${position.chrom}.`;
    const gene = await genes?.find(typed);
    if (gene) return { chrom: gene.chrom, start: gene.start, end: gene.end, gene: gene.label };
    const other = (await elsewhere?.rows())?.find((row) => row.gene.toLowerCase() === typed.toLowerCase());
    if (other) return `${other.gene} is on ${other.chrom}, which was not compared.`;
    const why = elsewhere ? "no gene of that name" : "the run was given no genes (--genes)";
    return `"${typed}" is no position on a compared chromosome, such as ${placeText(first.chrom, first.start, first.end)}, and ${why}.`;
  }

  function linkData(bars, place) {
    URL.revokeObjectURL(dataLink.href);
    dataLink.removeAttribute("download");
    if (place === first && layout.every((track, at) => track.is_shown === choices[at].checked)) return Object.assign(dataLink, firstData);
    const cell = (value) => (typeof value === "string" ? value.replace(/^[-+=@]/, "'$&") : value ?? "");
    const lines = [DATA_COLUMNS, ...bars.map((bar) => DATA_COLUMNS.map((name) => cell(bar[name])))];
    const href = URL.createObjectURL(new Blob(lines.map((cells) => `${cells.join("\t")}\n`), { type: "text/tab-separated-values" }));
    const download = `${place.gene ?? `${place.chrom}_${place.start}-${place.end}`}.tsv`;
    return Object.assign(dataLink, { href, download, textContent: download });
  }

  async function drawPlace(place) {
    const chosen = layout.filter(({ number }) => choices[number].checked);
    const ofTracks = await Promise.all(chosen.map(async ({ number, track }) => {
      const bars = (await tracks[number]?.barsIn(place)) ?? [];
      return bars.map((bar) => Object.assign(bar, { number, track }));
    }));
    const drawn = ofTracks.flatMap((bars, at) => {
      const { number, track } = chosen[at];
      return bars.length > MOST_BARS ? byPixel(bars, place).map((bar) => ({ ...bar, number, track })) : bars;
    });
    let height = 0;
    const placed = chosen.map((track) => {
      height += track.height + gap;
      return { ...track, top: height - track.height - gap, is_held: Boolean(tracks[track.number]) };
    });
    status.textContent = drawn.length || placed.some((track) => !track.is_held) ? "" : "No track has anything here.";
    form.place.value = placeText(place.chrom, place.start, place.end);
    form.chromosome.value = place.chrom;
    linkData(ofTracks.flat(), place);
    const facts = { drawn: chosen.length, tracks: layout.length, is_by_pixel: ofTracks.some((bars) => bars.length > MOST_BARS) };
    await view.signal("shown", { ...place, ...facts }).height(height).data("tracks", placed).data("table", drawn).resize().runAsync();
  }

  // One drawing ends before the next begins.
  function show(place) {
    shown = place;
    drawing = drawing.then(() => drawPlace(place));
    return drawing;
  }

  function decoded(text) {
    try {
      return decodeURI(text);
    } catch {
      return text; // A lone % is no code.
    }
  }

  async function followAddress() {
    const [, mode, encoded] = /^#(at|view)=(.*)$/.exec(location.hash) ?? [];
    if (!mode) return location.hash && shown ? undefined : show(first);
    const place = await find(decoded(encoded));
    if (typeof place === "string") {
      await show(shown ?? first);
      status.textContent = place;
    } else if (mode === "at" || place.gene || place.start === place.end) {
      await show(places.surroundings(place));
    } else {
      await show({ ...place, end: Math.min(place.end, places.lengthOf.get(place.chrom)) });
    }
    const { top } = form.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) form.scrollIntoView();
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = form.place.value.trim();
    const place = await find(typed);
    if (typeof place === "string") status.textContent = place;
    else goTo(`view=${encodeURI(typed)}`);
  });
  form.chromosome.addEventListener("change", () => goTo(`view=${encodeURI(form.chromosome.value)}`));
  for (const button of form.querySelectorAll("[type=button]")) {
    button.addEventListener("click", () => {
      const size = shown.end - shown.start;
      const middle = shown.start + size * (0.5 + Number(button.dataset.move ?? 0));
      const { chrom, start, end } = places.around(shown.chrom, middle, size * (button.dataset.zoom ?? 1));
      goTo(`view=${encodeURI(placeText(chrom, start, end))}`);
    });
  }
  history.scrollRestoration = "manual";
  addEventListener("hashchange", followAddress);
  await followAddress();
};
