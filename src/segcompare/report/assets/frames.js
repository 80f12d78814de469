// The page's data. packing.py says how a frame is laid out.

const NUMBERS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };

async function inflated(id) {
  const packed = await fetch(`data:application/gzip;base64,${document.getElementById(id).textContent}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip")));
}

class Frame {
  constructor({ packed_frame: number, length, columns }) {
    this.number = number;
    this.length = length;
    this.columns = new Map();
    let offset = 0;
    for (const column of columns) {
      this.columns.set(column.name, { ...column, offset });
      offset += length * NUMBERS[column.type].BYTES_PER_ELEMENT;
    }
  }

  // It is unpacked when it is first needed.
  async load() {
    this.loading ??= inflated(`frame-${this.number}`).then((response) => response.arrayBuffer());
    this.bytes ??= new Uint8Array(await this.loading);
    return this;
  }

  // A column's numbers or codes in a range of rows.
  numbers(name, from = 0, to = this.length) {
    const { type, offset } = this.columns.get(name);
    const size = NUMBERS[type].BYTES_PER_ELEMENT;
    const joined = new Uint8Array((to - from) * size);
    for (let plane = 0; plane < size; plane++) {
      const bytes = this.bytes.subarray(offset + plane * this.length + from);
      for (let row = 0; row < to - from; row++) joined[row * size + plane] = bytes[row];
    }
    return new NUMBERS[type](joined.buffer);
  }

  // A function from a row of that range to its value; null for a column that the frame lacks.
  values(name, from, to) {
    if (!this.columns.has(name)) return () => null;
    const { type, texts } = this.columns.get(name);
    const numbers = this.numbers(name, from, to);
    if (texts) return (row) => texts[numbers[row]];
    const tidy = type === "float32" ? (number) => Number(number.toPrecision(7)) : (number) => number;
    return (row) => (Number.isNaN(numbers[row]) ? null : tidy(numbers[row]));
  }

  async rows() {
    await this.load();
    const columns = [...this.columns.keys()].map((name) => [name, this.values(name)]);
    return Array.from({ length: this.length }, (_, row) => Object.fromEntries(columns.map(([name, at]) => [name, at(row)])));
  }
}

async function pageData() {
  const text = await (await inflated("payload")).text();
  return JSON.parse(text, (_key, value) => (Number.isInteger(value?.packed_frame) ? new Frame(value) : value));
}
