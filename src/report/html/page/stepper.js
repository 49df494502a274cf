// Keeps the views of a run on the same round.

class Stepper {
  constructor() {
    const goTo = (round) => this.goTo(round);
    this.views = [new Waveform(goTo), new Chart(goTo)];
    const moves = [
      ["first", "Home", () => 0],
      ["back", "ArrowLeft", () => this.round - 1],
      ["forward", "ArrowRight", () => this.round + 1],
      ["last", "End", () => Infinity],
    ];
    for (const [id, , target] of moves) byId(id).addEventListener("click", () => goTo(target()));
    byId("slider").addEventListener("input", ({ target }) => goTo(target.valueAsNumber));
    document.addEventListener("keydown", (event) => {
      const move = moves.find(([, key]) => key === event.key);
      const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
      if (!move || isModified || event.target.matches("#filter, select")) return;
      event.preventDefault();
      goTo(move[2]());
    });
  }

  /** Opens a run at its end, where the point of it is. @param {object} run @returns {void} */
  load(run) {
    this.run = run;
    byId("run").hidden = false;
    byId("run-title").textContent = run.title;
    byId("caption").textContent = run.caption.replace(/:$/, ".");
    byId("slider").max = run.rounds.length - 1;
    byId("source").replaceChildren();
    byId("file").replaceChildren();
    this.views.forEach((view) => view.load(run));
    this.goTo(Infinity);
  }

  /** @param {number} wanted @returns {void} */
  goTo(wanted) {
    const last = this.run.rounds.length - 1;
    const round = (this.round = clamp(wanted, 0, last));
    byId("slider").value = round;
    byId("position").textContent = `round ${round} of ${last}`;
    this.views.forEach((view) => view.show(round));
    new RoundView(this.run, round);
  }
}

