// Fills the page from the report.

/** @returns {void} */
function showVerdict() {
  const { verdict, claim, summary, diagnostics } = report;
  document.title = `${verdict}: ${claim}`;
  byId("verdict").className = `badge ${verdict}`;
  byId("verdict").textContent = verdict;
  byId("claim").textContent = claim;
  byId("summary").textContent = summary;
  byId("diagnostics").textContent = diagnostics.join("\n");
  byId("theme").addEventListener("click", () => {
    const root = document.documentElement;
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.className = (root.className || preferred) === "dark" ? "light" : "dark";
  });
}

/** @returns {void} */
function showResults() {
  const { runs, tree } = report;
  const stepper = runs.length && new Stepper();
  const failing = tree.branches.find(({ run, badge }) => run !== null && badge[1] === "fails");
  if (stepper) stepper.load(runs[failing?.run ?? 0]);
  if (!tree.roots.length) return;
  const view = new TreeView(tree, (run) => {
    stepper.load(runs[run]);
    byId("run").scrollIntoView();
  });
  byId("results").hidden = false;
  byId("results-heading").textContent = report.heading;
  byId("tree").append(view.element);
  byId("open-all").addEventListener("click", () => view.openAll());
  byId("fold-all").addEventListener("click", () => view.foldAll());
}

/** @type {(step: {title: string, text: string, listing: string[]}) => HTMLElement} */
const stepView = ({ title, text, listing }) =>
  html("li", "", html("h3", "", title), html("p", "", text), html("pre", "", listing.join("\n")));

/** @type {(drawing: object, head: string) => SVGElement} */
function drawingView({ width, height, boxes, arrows, lines }, head) {
  const marker = { id: head, refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto-start-reverse" };
  const arrow = ({ path, reversed }) =>
    svg("path", { class: "wire", d: path, [reversed ? "marker-start" : "marker-end"]: `url(#${head})` });
  return svg(
    "svg",
    { class: "drawing", width, height, viewBox: `0 0 ${width} ${height}` },
    svg("marker", marker, svg("path", { d: "M0 0L8 4L0 8z" })),
    arrows.map(arrow),
    boxes.map(({ role, ...frame }) => svg("rect", { class: role, rx: 4, ...frame })),
    lines.map(({ x, y, text, free }) => svg("text", { class: free ? "centred free" : "centred", x, y: y + 4 }, text)),
  );
}

/** @type {(outline: {tree: object, drawing: ?object}, at: number) => HTMLElement} */
const moduleView = ({ tree, drawing }, at) =>
  html("div", "module", new TreeView(tree).element, drawing && drawingView(drawing, `head-${at}`));

/** @type {(id: string, items: HTMLElement[]) => void} */
function showSection(id, items) {
  byId(id).hidden = !items.length;
  filled(byId(id).lastElementChild, {}, items);
}

showVerdict();
showResults();
showSection("steps", report.steps.map(stepView));
showSection("modules", report.modules.map(moduleView));
