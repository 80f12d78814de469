// Tables to search and sort. Rows are added as the reader scrolls, so that long tables stay quick.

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

// A number under 1,000 would be read as Mb.
function placeText(chrom, start, end) {
  return `${chrom}:${start}${end - start > 1 ? `-${end}` : ""}${end < 1000 ? "bp" : ""}`;
}

// A column has a title and, by row, its `text` and what to sort by. `finder` makes a test of whether a row has a word.
function textColumn(title, texts, codeAt) {
  let ranks;
  function rankAt(row) {
    if (!ranks) {
      const keyed = texts.map((text, code) => ({ text, code, number: cellNumber(text) }));
      keyed.sort((a, b) => a.number - b.number || inNaturalOrder(a.text, b.text));
      ranks = [];
      keyed.forEach(({ text, code }, rank) => { ranks[code] = text === "-" ? null : rank; });
    }
    return ranks[codeAt(row)];
  }
  function finder(word) {
    const has = texts.map((text) => text.toLowerCase().includes(word));
    return (row) => has[codeAt(row)];
  }
  return { title, text: (row) => texts[codeAt(row)], key: rankAt, finder };
}

function columnsOfTexts(titles, rows) {
  return titles.map((title, at) => textColumn(title, rows.map((cells) => cells[at]), (row) => row));
}

function columnsOfFrame(frame) {
  const names = [...frame.columns.keys()].filter((name) => name !== "start" && name !== "end");
  return names.map((name) => {
    const title = name.replaceAll("_", " ");
    const { texts } = frame.columns.get(name);
    if (!texts) {
      const at = frame.values(name);
      const finder = (word) => (/^[-\d.,e]*\d$/.test(word) ? (row) => cellText(at(row)) === word : () => false);
      return { title, text: (row) => cellText(at(row)), key: at, finder };
    }
    const codes = frame.numbers(name);
    const column = textColumn(title, texts.map(cellText), (row) => codes[row]);
    if (name !== "chrom") return column;
    const [start, end] = [frame.numbers("start"), frame.numbers("end")];
    const text = (row) => placeText(column.text(row), start[row], end[row]);
    const finder = (word) => (/[:\d]\d/.test(word) ? (row) => text(row).toLowerCase().includes(word) : column.finder(word));
    return { title: "place", text, key: (row) => column.key(row) * 2 ** 32 + start[row], finder, isPlace: true };
  });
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
    const length = frame?.length ?? this.body.rows.length;
    const columns = frame ? columnsOfFrame(frame) : columnsOfTexts(textsOf(head), [...this.body.rows].map(textsOf));
    head.replaceChildren(...columns.map(({ title }, column) => this.heading(title, column)));
    this.search.hidden = length <= 8 && !frame;
    this.search.addEventListener("input", () => this.show());
    const scroller = root.querySelector(".scroll");
    scroller.addEventListener("scroll", () => {
      if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) this.addRows();
    });
    this.setColumns(columns, length);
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

  setColumns(columns, length, hasMoved = () => false) {
    Object.assign(this, { columns, length, hasMoved });
    this.show();
  }

  // Those with the whole phrase in one cell, such as "GM12878 to K562"; or else those with all of its words.
  matching(phrase) {
    const having = (rows, word) => {
      const tests = this.columns.map((column) => column.finder(word));
      return rows.filter((row) => tests.some((has) => has(row)));
    };
    const rows = Array.from({ length: this.length }, (_, row) => row);
    const whole = phrase ? having(rows, phrase) : rows;
    if (whole.length || !phrase.includes(" ")) return whole;
    return phrase.split(" ").filter((word) => word !== "to").reduce(having, rows);
  }

  show() {
    const phrase = this.search.value.toLowerCase().trim().replace(/\s+/g, " ");
    this.found = this.matching(phrase);
    if (this.sorted) {
      const { column, sign } = this.sorted;
      const keyed = this.found.map((row) => ({ row, key: this.columns[column].key(row) }));
      keyed.sort((a, b) => (a.key === null) - (b.key === null) || sign * (a.key - b.key));
      this.found = keyed.map(({ row }) => row);
    }
    const total = Number(this.root.dataset.total);
    let count = `${cellText(total)} row${total === 1 ? "" : "s"}`;
    if (this.length < total) count = `the first ${cellText(this.length)} of ${count}`;
    this.root.querySelector(".count").textContent = phrase ? `${cellText(this.found.length)} found in ${count}` : count;
    this.body.replaceChildren();
    this.addRows();
  }

  addRows() {
    for (const at of this.found.slice(this.body.rows.length, this.body.rows.length + ROWS_AT_A_TIME)) {
      const row = this.body.insertRow();
      row.classList.toggle("moved", this.hasMoved(at));
      for (const column of this.columns) {
        const text = column.text(at);
        const cell = row.insertCell();
        if (text.length > LONG_CELL) cell.title = text;
        if (!column.isPlace) {
          cell.append(text);
          continue;
        }
        cell.append(Object.assign(document.createElement("a"), { href: `#at=${encodeURI(text)}`, textContent: text }));
        row.classList.add("place");
        row.addEventListener("click", (event) => {
          event.preventDefault();
          goTo(`at=${encodeURI(text)}`);
        });
      }
    }
    const rest = this.found.length - this.body.rows.length;
    this.root.querySelector(".printed").textContent = rest ? `${cellText(rest)} more rows are not printed.` : "";
  }
}

// Puts a place into the address, where the locus view finds it, also if it is there already.
function goTo(address) {
  if (location.hash === `#${address}`) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}
