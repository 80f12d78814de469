// Tables to search and sort. Rows are added as the reader scrolls, so that ten thousand stay quick.

const liveTables = [];
const ROWS_AT_A_TIME = 100;
const LONG_CELL = 40;
const UNITS = { kb: 1e3, Mb: 1e6, Gb: 1e9 };
const inNaturalOrder = new Intl.Collator("en", { numeric: true }).compare;

function cellText(value) {
  if (value === null) return "-";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return value;
  return Number.isInteger(value) ? value.toLocaleString("en") : String(Number(value.toPrecision(3)));
}

// The number in a cell such as "1,200", "2.5 Mb", ">99%" or "3.1x"; NaN for any other text.
function cellNumber(text) {
  const parts = /^[<>]?(-?[\d,]*\.?\d+(?:e[-+]?\d+)?) ?(kb|Mb|Gb|bp|%|x|boundaries|of .*)?$/.exec(text);
  return parts ? parts[1].replaceAll(",", "") * (UNITS[parts[2]] ?? 1) : NaN;
}

class LiveTable {
  // The rows come from a frame, or else from the table as it stands in the page.
  constructor(root, frame) {
    this.root = root;
    this.caption = root.querySelector("h3").textContent;
    this.body = root.querySelector("tbody");
    this.search = root.querySelector("input");
    this.sorted = null;
    const textsOf = (row) => [...row.cells].map((cell) => cell.textContent);
    const head = root.querySelector("thead tr");
    const { header, rows } = frame ? this.fromFrame(frame) : { header: textsOf(head), rows: [...this.body.rows].map((row) => ({ cells: textsOf(row) })) };
    head.replaceChildren(...header.map((title, column) => this.heading(title, column)));
    this.search.hidden = rows.length <= 8 && !frame;
    this.search.addEventListener("input", () => this.show());
    const scroller = root.querySelector(".scroll");
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) this.addRows();
    });
    this.setRows(rows);
  }

  fromFrame(frame) {
    // With two groups, every row would repeat their names.
    const isRepeated = (name) => name.startsWith("group_") && frame.every((row) => row.group_from === frame[0].group_from && row.group_to === frame[0].group_to);
    const columns = frame.columns.filter((name) => name !== "start" && name !== "end" && !isRepeated(name));
    const rows = frame.map((row) => {
      const place = row.end - row.start > 1 ? `${row.chrom}:${row.start}-${row.end}` : `${row.chrom}:${row.start}`;
      return { place, cells: columns.map((name) => (name === "chrom" ? place : cellText(row[name]))) };
    });
    return { header: columns.map((name) => (name === "chrom" ? "place" : name.replaceAll("_", " "))), rows };
  }

  heading(title, column) {
    const cell = document.createElement("th");
    if (!title) return cell;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: title });
    cell.addEventListener("click", () => {
      const descending = cell.getAttribute("aria-sort") === "ascending";
      for (const other of cell.parentNode.cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", descending ? "descending" : "ascending");
      this.sorted = { column, sign: descending ? -1 : 1 };
      this.show();
    });
    cell.append(button);
    return cell;
  }

  setRows(rows) {
    this.rows = rows;
    this.show();
  }

  show() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    this.found = this.rows.filter(({ cells }) => words.every((word) => cells.join(" ").toLowerCase().includes(word)));
    if (this.sorted) {
      const { column, sign } = this.sorted;
      const keyed = this.found.map((row) => ({ row, text: row.cells[column], number: cellNumber(row.cells[column]) }));
      keyed.sort((a, b) => (a.text === "-") - (b.text === "-") || sign * (a.number - b.number || inNaturalOrder(a.text, b.text)));
      this.found = keyed.map(({ row }) => row);
    }
    const total = Number(this.root.dataset.total);
    let count = `${cellText(total)} row${total === 1 ? "" : "s"}`;
    if (this.rows.length < total) count = `the first ${cellText(this.rows.length)} of ${count}`;
    this.root.querySelector(".count").textContent = words.length ? `${cellText(this.found.length)} found in ${count}` : count;
    this.body.replaceChildren();
    this.addRows();
  }

  addRows() {
    for (const { cells, place, moved } of this.found.slice(this.body.rows.length, this.body.rows.length + ROWS_AT_A_TIME)) {
      const row = this.body.insertRow();
      row.classList.toggle("moved", Boolean(moved));
      for (const text of cells) {
        const link = text === place && Object.assign(document.createElement("a"), { href: `#at=${encodeURI(place)}`, textContent: text });
        const cell = row.insertCell();
        cell.append(link || text);
        if (text.length > LONG_CELL) cell.title = text;
      }
      if (place) {
        row.classList.add("place");
        row.addEventListener("click", (event) => {
          event.preventDefault();
          goTo(`at=${encodeURI(place)}`);
        });
      }
    }
  }
}

// Puts a place into the address, where the locus view finds it, also if it is there already.
function goTo(address) {
  if (location.hash === `#${address}`) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}
