// The message sequence chart. A value that changes, or an event that occurs, is a message from
// the lane that controls it to the lanes that read or await it. It shows one page of rounds.

const PAGE_ROUNDS = 50;
const MOST_MESSAGES = 24;
const MOST_RECEIVERS = 8;
const MESSAGE = 24;
const NUMBERS = 44;
const ENVIRONMENT = -1;

/** @typedef {{from: number, to: number[], texts: string[], disputed: boolean}} Message */

class Chart {
  /** @param {(round: number) => void} goTo */
  constructor(goTo) {
    this.pane = byId("chart");
    this.pane.addEventListener("click", (event) => {
      const round = event.target.closest("[data-round]")?.dataset.round;
      if (round) goTo(Number(round));
    });
    const redraw = () => {
      this.page = null;
      this.show(this.round);
    };
    byId("lanes").addEventListener("change", redraw);
    window.addEventListener("resize", () => this.run && redraw());
  }

  /** @param {object} run @returns {void} */
  load(run) {
    [this.run, this.page] = [run, null];
    this.signals = new Map(run.signals.map((signal) => [signal.name, signal]));
    byId("lanes").value = run.components.length > 1 ? "components" : "atoms";
  }

  /** @param {number} round @returns {void} */
  show(round) {
    const { pane } = this;
    // Pages count from the end, so that the last round is seen with what led to it.
    const page = Math.floor((this.run.rounds.length - 1 - round) / PAGE_ROUNDS);
    if (page !== this.page) this.draw(page);
    [this.round, this.page] = [round, page];
    pane.querySelector(".current")?.classList.replace("current", "band");
    const group = pane.querySelector(`[data-round="${round}"]`);
    group.firstChild.classList.replace("band", "current");
    const { y, height } = group.firstChild.getBBox();
    const heads = pane.firstChild.clientHeight;
    pane.scrollTop = Math.min(y, clamp(pane.scrollTop, heads + y + height - pane.clientHeight, y));
    const arrows = group.querySelector(".message")?.getBBox();
    if (!arrows) return;
    const least = arrows.x + arrows.width + NUMBERS - pane.clientWidth;
    pane.scrollLeft = Math.min(arrows.x - NUMBERS, Math.max(pane.scrollLeft, least));
  }

  /** @param {number} round @returns {Message[]} */
  messages(round) {
    const { run } = this;
    const byComponent = byId("lanes").value === "components";
    const lane = (atom) => (atom === null ? ENVIRONMENT : byComponent ? run.owners[atom] : atom);
    const messages = new Map();
    const told = ({ facts, actor }) => facts.map((fact) => [...fact, actor]);
    for (const [name, text, actor] of run.rounds[round].moves.flatMap(told)) {
      const { atom: controller, users, observable, interest } = this.signals.get(name);
      const atom = actor ?? controller;
      const from = lane(atom);
      const to = [...new Set(users.map(lane))].filter((other) => other !== from);
      const isOutput = observable && atom !== null && users.every((it) => run.owners[it] === run.owners[atom]);
      if (isOutput) to.unshift(ENVIRONMENT);
      const disputed = interest === "disputed" && round === run.rounds.length - 1;
      const message = { from, to: to.slice(0, MOST_RECEIVERS), texts: [], disputed };
      const key = JSON.stringify(message);
      if (!messages.has(key)) messages.set(key, message);
      messages.get(key).texts.push(text.split("/").pop());
    }
    return [...messages.values()];
  }

  /** @param {number} page @returns {void} */
  draw(page) {
    const { run, pane } = this;
    const end = run.rounds.length - page * PAGE_ROUNDS;
    const length = Math.min(PAGE_ROUNDS, end);
    const first = end - length;
    // The values of round 0 are no news to anyone.
    const rounds = Array.from({ length }, (_, at) => (first + at ? this.messages(first + at) : []));
    const drawn = rounds.flatMap((messages) => messages.slice(0, MOST_MESSAGES));
    const lanes = [...new Set(drawn.flatMap(({ from, to }) => [from, ...to]))].sort((a, b) => a - b);
    this.spacing = clamp((pane.clientWidth - NUMBERS) / (lanes.length + 0.3), 100, 260);
    this.xs = new Map(lanes.map((lane, at) => [lane, NUMBERS + (at + 0.5) * this.spacing]));
    this.width = Math.max(pane.clientWidth, NUMBERS + (lanes.length + 0.3) * this.spacing);
    this.y = 0;
    const bands = [
      first > 0 && this.band(first - 1, [], "earlier rounds"),
      ...rounds.map((messages, at) => this.band(first + at, messages, first + at ? "nothing" : "start")),
      page > 0 && this.band(end, [], "later rounds"),
    ];
    const body = svg("svg", { width: this.width, height: this.y }, bands);
    pane.replaceChildren(this.heads(lanes), body);
  }

  /** A path is set on two lines, its last step below. @param {number[]} lanes @returns {HTMLElement} */
  heads(lanes) {
    const names = this.run[byId("lanes").value];
    const head = (lane) => {
      const steps = (names[lane] ?? "environment").split("/");
      const line = (text, y, style) =>
        fitted(text, this.spacing - 6, { class: `centred ${style}`, x: this.xs.get(lane), y }, "end");
      return [line(steps.pop(), 29, "lane"), line(steps.join("/"), 14, "")];
    };
    const size = { width: this.width, height: 36 };
    const backing = svg("rect", { class: "backing", ...size });
    return html("div", "heads", svg("svg", size, backing, lanes.flatMap(head)));
  }

  /**
   * @param {number} round @param {Message[]} messages @param {string} otherwise
   * @returns {SVGElement}
   */
  band(round, messages, otherwise) {
    const top = this.y;
    const note = (text) => {
      this.y += MESSAGE;
      return svg("text", { class: "faint", x: NUMBERS + 6, y: this.y - 6 }, text);
    };
    const arrows = messages.slice(0, MOST_MESSAGES).map((message) => this.arrow(message));
    const rest = messages.length - arrows.length;
    const notes = [!messages.length && note(otherwise), rest > 0 && note(`and ${rest} more`)];
    this.y += 4;
    const size = { y: top, width: this.width, height: this.y - top };
    const lifelines = [...this.xs.values()].map((x) => `M${x} ${top}V${this.y}`).join("");
    return svg(
      "g",
      { "data-round": round },
      svg("rect", { class: "band", ...size }),
      svg("path", { class: "rule", d: `${lifelines}M0 ${this.y}h${size.width}` }),
      svg("text", { class: "right faint", x: NUMBERS - 6, y: top + 18 }, `${round}`),
      arrows,
      notes,
    );
  }

  /** A message to nobody is a dot on its lane. @param {Message} message @returns {SVGElement} */
  arrow({ from, to, texts, disputed }) {
    this.y += MESSAGE;
    const [x, y] = [this.xs.get(from), this.y - (to.length ? 4 : 10)];
    const ends = to.map((lane) => this.xs.get(lane));
    const shafts = ends.map((end) => `M${x} ${y}H${end}l${end > x ? -7 : 7} -3v6L${end} ${y}`);
    const dot = `M${x - 2.5} ${y}a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0 -5 0`;
    const goesLeft = ends.length ? ends[0] < x : x > this.width * 0.7;
    const room = goesLeft ? x - NUMBERS : this.width - x;
    const place = { x: goesLeft ? x - 8 : x + 8, y: this.y - (to.length ? 9 : 6) };
    const style = [goesLeft && "right", !to.length && "faint"].filter(Boolean).join(" ");
    return svg(
      "g",
      { class: disputed ? "message disputed" : "message" },
      svg("path", { d: dot + shafts.join("") }),
      fitted(texts.join(", "), room, { class: style, ...place }),
    );
  }
}

