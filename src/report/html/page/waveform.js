// One row for each signal and one column for each round. Only what is in view is drawn.

const ROW = 22;

/**
 * The position of a signal's last change up to `round`.
 * @type {(signal: {rounds: number[]}, round: number) => number}
 */
function changeAt({ rounds }, round) {
  let [low, high] = [0, rounds.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = rounds[middle] <= round ? [middle, high] : [low, middle - 1];
  }
  return low;
}

class Waveform {
  /** @param {(round: number) => void} goTo */
  constructor(goTo) {
    this.pane = byId("waveform");
    this.pane.addEventListener("scroll", () => this.draw());
    this.pane.addEventListener("click", (event) => {
      const x = event.clientX - this.pane.getBoundingClientRect().left - this.margin;
      if (x >= 0) goTo(Math.floor((x + this.pane.scrollLeft) / this.column));
    });
    for (const id of ["filter", "quiet"]) byId(id).addEventListener("input", () => this.arrange());
    window.addEventListener("resize", () => this.run && this.arrange());
  }

  /** @param {object} run @returns {void} */
  load(run) {
    [this.run, this.round] = [run, 0];
    this.arrange();
  }

  /** Chooses the rows, and the size of everything. @returns {void} */
  arrange() {
    const { run, pane } = this;
    const wanted = byId("filter").value.trim().toLowerCase();
    const showsQuiet = byId("quiet").checked || run.rounds.length === 1;
    this.signals = run.signals.filter(({ name, rounds, interest }) =>
      wanted
        ? name.toLowerCase().includes(wanted)
        : showsQuiet || rounds.length > 1 || interest === "disputed",
    );
    const buses = this.signals.filter(({ shape }) => shape === "bus" || shape === "message");
    this.margin = clamp(widest(this.signals.map(({ label }) => label)) + 16, 60, pane.clientWidth / 3);
    const legible = widest([`${run.rounds.length}`, ...buses.flatMap(({ values }) => values)]) + 12;
    const filling = (pane.clientWidth - this.margin - 4) / run.rounds.length;
    // Cutting the longest values short is better than scrolling for the sake of a few pixels.
    this.column = Math.floor(clamp(filling > 0.8 * legible ? filling : legible, 24, 130));
    this.sheet = html("div", "");
    this.sheet.style.width = `max(100%, ${this.margin + this.column * run.rounds.length}px)`;
    this.sheet.style.height = `max(100%, ${ROW * (this.signals.length + 1)}px)`;
    pane.replaceChildren(this.sheet);
    this.show(this.round);
  }

  /** @param {number} round @returns {void} */
  show(round) {
    const { pane, column } = this;
    this.round = round;
    const least = (round + 2) * column + this.margin - pane.clientWidth;
    pane.scrollLeft = clamp(pane.scrollLeft, least, (round - 1) * column);
    this.draw();
  }

  /** Where a round starts, in the view. @param {number} round @returns {number} */
  x(round) {
    return this.margin + round * this.column - this.pane.scrollLeft;
  }

  /** @returns {void} */
  draw() {
    const { pane, run, column, margin } = this;
    const { clientWidth: width, clientHeight: height, scrollTop } = pane;
    const first = Math.floor(pane.scrollLeft / column);
    const end = Math.min(run.rounds.length, first + Math.ceil((width - margin) / column) + 1);
    const rounds = Array.from({ length: end - first }, (_, at) => first + at);
    const top = Math.floor(scrollTop / ROW);
    const rows = this.signals.slice(top, top + Math.ceil(height / ROW));
    const y = (row) => (top + row + 1) * ROW - scrollTop;
    const band = (style, round, tall) =>
      svg("rect", { class: style, x: this.x(round), width: column, height: tall });
    const number = (round) =>
      svg("text", { class: "centred faint", x: this.x(round + 0.5), y: 15 }, `${round}`);
    const name = ({ label, interest }, row) =>
      svg("g", { class: interest }, fitted(label, margin - 12, { x: 8, y: y(row) + 15 }, "end"));
    const looping = rounds.filter((round) => round >= (run.repeatsFrom ?? Infinity));
    const picture = svg(
      "svg",
      { width, height },
      band("current", this.round, height),
      svg("path", { class: "rule", d: rounds.map((it) => `M${this.x(it + 1)} 0v${height}`).join("") }),
      rows.map((signal, row) => this.row(signal, y(row), Math.max(0, first - 1), end)),
      svg("rect", { class: "backing", width, height: ROW }),
      looping.map((round) => band("loop", round, ROW)),
      band("current", this.round, looping.includes(this.round) ? ROW - 5 : ROW),
      rounds.map(number),
      svg("rect", { class: "backing", width: margin, height }),
      rows.map(name),
      svg("rect", { class: "backing", width: margin, height: ROW }),
      svg("text", { class: "faint", x: 8, y: 15 }, "round"),
    );
    this.sheet.replaceChildren(picture);
  }

  /**
   * @param {object} signal @param {number} y @param {number} first @param {number} end
   * @returns {SVGElement}
   */
  row(signal, y, first, end) {
    const { rounds, values, interest } = signal;
    const row = svg("g", { class: `signal ${interest}`, transform: `translate(0 ${y})` });
    if (interest === "disputed") {
      const x = this.x(this.run.rounds.length - 1);
      row.append(svg("rect", { class: "wrong", x, width: this.column, height: ROW }));
    }
    for (let at = changeAt(signal, first); rounds[at] < end; at++) {
      const [from, to] = [Math.max(rounds[at], first), Math.min(rounds[at + 1] ?? end, end)];
      row.append(...this.stretch(signal.shape, values[at], from, to));
    }
    return row;
  }

  /**
   * Rounds with one value.
   * @param {"bus" | "bit" | "event" | "message"} shape @param {string} value @param {number} from
   * @param {number} to @returns {SVGElement[]}
   */
  stretch(shape, value, from, to) {
    const [left, right] = [this.x(from), this.x(to)];
    const wave = (style, d) => svg("path", { class: `wave ${style}`, d });
    if (shape === "message" && value === "nothing") return [wave("", `M${left} 18H${right}`)];
    if (shape === "bus" || shape === "message") {
      const start = Math.max(left, this.margin);
      const label = { class: "centred", x: (start + right) / 2, y: 15 };
      const outline = `M${left} 11l4 -8H${right - 4}l4 8l-4 8H${left + 4}z`;
      return [wave("", outline), fitted(value, right - start - 6, label)];
    }
    if (value === "false") return [wave("", `M${left} 18H${right}`)];
    if (shape === "bit") return [wave("high", `M${left} 18V4H${right}V18`)];
    const spike = (_, at) => wave("high", `M${this.x(from + at + 0.5) - 6} 18l6 -15l6 15`);
    return [wave("", `M${left} 18H${right}`), ...Array.from({ length: to - from }, spike)];
  }
}

