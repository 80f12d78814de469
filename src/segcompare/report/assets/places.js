// From what a reader types to a place on the compared chromosomes.

const LEAST_WINDOW = 100;

class Places {
  constructor(lengths, flank) {
    this.lengthOf = new Map(lengths);
    this.flank = flank;
    this.chromosomes = new Map(lengths.map(([name]) => [Places.key(name), name]));
  }

  static key(chrom) {
    return chrom.toLowerCase().replace(/^chr/, "");
  }

  // From chr2:176,000,000-178,000,000, chr2:176-178, chr2 176000000 178000000, chr2:176000000 or chr2.
  // Small numbers without a unit are Mb, as on the axis, if the chromosome is that long.
  parse(typed) {
    const whole = this.chromosomes.get(Places.key(typed));
    if (whole) return { chrom: whole, start: 0, end: this.lengthOf.get(whole) };
    const parts = /^(.+?)[:\s]+([\d.]+)\s*([km]b?|bp)?(?:[-\u2013\s]+([\d.]+)\s*([km]b?|bp)?)?$/i.exec(typed.replaceAll(",", ""));
    const chrom = parts && this.chromosomes.get(Places.key(parts[1]));
    if (!chrom) return null;
    const [, , first, firstUnit, last = first, lastUnit] = parts;
    const plainUnit = last < 1000 && first * 1e6 < this.lengthOf.get(chrom) ? "m" : "b";
    const bases = (number, unit) => Math.round(number * { b: 1, k: 1e3, m: 1e6 }[(unit ?? plainUnit)[0].toLowerCase()]);
    const [start, end] = [bases(first, firstUnit ?? lastUnit), bases(last, lastUnit ?? firstUnit)];
    return start <= end ? { chrom, start, end } : null;
  }

  // The place is marked, with room on either side.
  surroundings(place) {
    const margin = Math.max(place.end - place.start, this.flank);
    const end = Math.min(place.end + margin, Math.max(this.lengthOf.get(place.chrom), place.end));
    return { ...place, from: place.start, to: place.end, start: Math.max(0, place.start - margin), end };
  }

  // A window that stops at the chromosome's ends.
  around(chrom, middle, wantedSize) {
    const length = this.lengthOf.get(chrom);
    const size = Math.min(length, Math.max(LEAST_WINDOW, Math.round(wantedSize)));
    const start = Math.max(0, Math.min(length - size, Math.round(middle - size / 2)));
    return { chrom, start, end: start + size };
  }
}
