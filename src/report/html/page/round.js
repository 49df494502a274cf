// What happened in one round and, in the last of a failure, what Spec allowed instead.

/** @typedef {{facts: [string, string][], note: string, place: number | null}} Move */

/** @type {(moves: Move[], style: string) => Mark[]} */
const marksOf = (moves, style) =>
  moves.filter(({ place }) => place !== null).map(({ place }) => ({ place, style }));

class RoundView {
  /** @param {object} run @param {number} round */
  constructor(run, round) {
    const { moves, answers } = run.rounds[round];
    const isLast = round === run.rounds.length - 1;
    const dispute = isLast && run.dispute;
    const objections = dispute ? dispute.objections : [];
    const fired = [...marksOf(dispute ? dispute.did : [], "did"), ...marksOf(moves, "fired")];
    const allowed = objections.flatMap((objection) => marksOf(objection.allowed, "allowed"));
    this.marks = [...fired, ...marksOf(answers, "fired"), ...allowed];
    const parts = [
      dispute && this.dispute(dispute),
      dispute && run.remarks && html("pre", "", run.remarks),
      dispute && html("h4", "", "All that changed"),
      moves.length ? this.moves(moves, "fired") : html("p", "faint", round ? "Nothing changes." : "The start."),
      answers.length && [html("h4", "", `${run.spec} answers`), ...this.moves(answers, "allowed")],
      isLast && !dispute && html("pre", "", run.remarks),
    ];
    const repeats = round >= (run.repeatsFrom ?? Infinity) ? ", which repeats for ever" : "";
    byId("round-title").textContent = `Round ${round}${repeats}`;
    byId("round").replaceChildren(html("div", "", ...parts));
    byId("round").scrollTop = 0;
    // What comes last in await order tends to be the effect, and what comes first its cause.
    showSource((dispute ? fired[0] : fired.at(-1))?.place, this.marks);
  }

  /** @param {number} place @returns {HTMLElement} */
  place(place) {
    return link(placeName(place), () => showSource(place, this.marks));
  }

  /** @param {Move[]} moves @param {string} style @returns {Child[]} */
  moves(moves, style) {
    return batched(moves, ({ facts, note, place }) => {
      const quoted = place === null ? "" : quotation(place);
      return html(
        "div",
        `move ${style}`,
        facts.length && html("code", "", facts.map(([, text]) => text).join(", ")),
        place !== null && this.place(place),
        note && html("span", "faint", ` ${note}`),
        quoted.startsWith("[]") && html("pre", "", quoted),
      );
    });
  }

  /** @param {object} dispute @returns {Child[]} */
  dispute({ imp, spec, did, states, allStates, objections, suspects }) {
    const known = allStates ? `any of the ${states} states` : `any state`;
    const covered = allStates ? "" : ` What follows covers ${states} of them.`;
    const suspect = ({ atom, place }) => html("p", "", `${atom} `, this.place(place));
    return [
      did.length && html("h4", "", `${imp} did this`),
      ...this.moves(did, "did"),
      (states > 1 || !allStates) &&
        html("p", "", `${spec} cannot match that from ${known} that it can be in.${covered}`),
      ...batched(objections, (objection) => this.objection(spec, objection)),
      suspects.length && html("h4", "", `In ${spec}, no private choices let all of these do that`),
      ...batched(suspects, suspect),
    ];
  }

  /** @param {string} spec @param {object} objection @returns {HTMLElement} */
  objection(spec, { atom, place, before, awaited, allowed, disabled }) {
    const name = atom.split("`").map((part, at) => (at % 2 ? html("code", "", part) : part));
    return html(
      "div",
      "objection",
      html("h4", "", `In ${spec}, `, name, " allows only this ", this.place(place)),
      this.moves(allowed, "allowed"),
      definitions([["before the round", before], ["in the round", awaited]]),
      disabled.length && html("h4", "", "This would do it, if it were enabled"),
      this.moves(disabled, "plain"),
    );
  }
}

