// A whole track, as figures/tracks.py packs it. Only the chromosome that is shown is unpacked.

const PIXELS = 600;
const MOST_BARS = 1500;

class Track {
  constructor({ rows, bin_size: binSize, ranges, style }) {
    Object.assign(this, { frame: rows, binSize, style });
    this.ranges = new Map(ranges.map(([chrom, from, to]) => [chrom, [from, to]]));
  }

  async on(chrom) {
    await this.frame.load();
    if (this.unpacked?.chrom === chrom) return this.unpacked;
    const [from, to] = this.ranges.get(chrom) ?? [0, 0];
    const [gap, bins, rest] = ["gap", "bins", "rest"].map((name) => this.frame.numbers(name, from, to));
    const [start, end] = [new Float64Array(to - from), new Float64Array(to - from)];
    for (let row = 0; row < to - from; row++) {
      start[row] = (row ? end[row - 1] : 0) + gap[row];
      end[row] = start[row] + bins[row] * this.binSize + rest[row];
    }
    const [lane, kind, label, value] = ["lane", "kind", "label", "value"].map((name) => this.frame.values(name, from, to));
    const bar = (row) => ({ chrom, start: start[row], end: end[row], lane: lane(row), kind: kind(row), label: label(row), value: value(row) });
    this.unpacked = { chrom, start, end, bar };
    return this.unpacked;
  }

  async barsIn(place) {
    const { start, end, bar } = await this.on(place.chrom);
    const bars = [];
    for (let row = 0; row < start.length && start[row] < place.end; row++) {
      if (end[row] > place.start) bars.push(bar(row));
    }
    return bars;
  }

  // The first bar with this label, in any case.
  async find(typed) {
    await this.frame.load();
    const { texts } = this.frame.columns.get("label");
    const code = texts.includes(typed) ? texts.indexOf(typed) : texts.findIndex((text) => text?.toLowerCase() === typed.toLowerCase());
    const row = this.frame.numbers("label").indexOf(code);
    const [chrom, [from] = []] = [...this.ranges].find(([, [first, stop]]) => first <= row && row < stop) ?? [];
    return chrom === undefined ? null : (await this.on(chrom)).bar(row - from);
  }
}

// Too many bars to draw become one per pixel: of the kind with the most bases there, and with their mean value.
function byPixel(bars, place) {
  const size = (place.end - place.start) / PIXELS;
  const pixels = Array.from({ length: PIXELS }, () => ({ bases: new Map(), total: 0, sum: 0 }));
  for (const { start, end, kind, value } of bars) {
    const [left, right] = [start, end].map((base) => (base - place.start) / size);
    for (let at = Math.max(0, Math.floor(left)); at < Math.min(PIXELS, right); at++) {
      const share = Math.min(right, at + 1) - Math.max(left, at);
      pixels[at].bases.set(kind, (pixels[at].bases.get(kind) ?? 0) + share);
      pixels[at].total += share;
      pixels[at].sum += share * value;
    }
  }
  const merged = [];
  pixels.forEach(({ bases, total, sum }, at) => {
    if (!total) return;
    const [kind] = [...bases].reduce((most, other) => (other[1] > most[1] ? other : most));
    const [start, end] = [at, at + 1].map((edge) => Math.round(place.start + edge * size));
    const value = bars[0].value === null ? null : Number((sum / total).toFixed(2));
    const last = merged.at(-1);
    if (last?.end === start && last.kind === kind && last.value === value) last.end = end;
    else merged.push({ chrom: place.chrom, start, end, lane: 0, kind, label: null, value });
  });
  return merged;
}
