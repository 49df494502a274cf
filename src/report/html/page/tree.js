// Trees to fold and open. A branch is built when it is first opened, since a lemma that is cited
// from several places makes the whole tree exponentially large.

/** "Open all" stops after this many branches. */
const MOST_OPENED = 5000;

class TreeView {
  /** @param {{branches: object[], roots: number[]}} tree @param {(run: number) => void} [showRun] */
  constructor(tree, showRun) {
    this.branches = tree.branches;
    this.showRun = showRun;
    /** For each branch on the page whose inside is still to be built, what builds it. */
    this.unbuilt = new WeakMap();
    this.element = html("div", "", batched(tree.roots, (at) => this.branch(at)));
    const tops = [...this.element.querySelectorAll("details")];
    tops.slice(0, BATCH).forEach((details) => this.open(details));
  }

  /** @param {number} at @returns {HTMLElement} */
  branch(at) {
    const { title, badge, rows, text, run, children } = this.branches[at];
    const heading = [
      badge && html("span", `badge ${badge[1]}`, badge[0]),
      ` ${title}`,
      run !== null && link("show the run", () => this.showRun(run)),
    ];
    if (!rows.length && !text && !children.length) return html("div", "leaf", heading);
    const details = html("details", "", html("summary", "", heading));
    this.unbuilt.set(details, () => {
      const below = batched(children, (child) => this.branch(child));
      details.append(html("div", "branch", html("pre", "", text), definitions(rows), below));
    });
    details.firstChild.addEventListener("click", () => this.build(details));
    details.addEventListener("toggle", () => this.build(details));
    return details;
  }

  /** @param {HTMLDetailsElement} details @returns {void} */
  build(details) {
    this.unbuilt.get(details)?.();
    this.unbuilt.delete(details);
  }

  /** @param {HTMLDetailsElement} details @returns {void} */
  open(details) {
    this.build(details);
    details.open = true;
  }

  /** Level by level, so that the limit cuts off the deepest. @returns {void} */
  openAll() {
    for (let budget = MOST_OPENED; budget > 0; ) {
      const folded = [...this.element.querySelectorAll("details:not([open])")].slice(0, budget);
      const more = this.element.querySelectorAll(".more > button");
      if (!folded.length && !more.length) return;
      folded.forEach((details) => this.open(details));
      more.forEach((button) => button.click());
      budget -= folded.length + more.length;
    }
  }

  /** @returns {void} */
  foldAll() {
    this.element.querySelectorAll("details").forEach((details) => (details.open = false));
  }
}

