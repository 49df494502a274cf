//! The reduction by symmetry against the reference, on networks of which many only look symmetric.

use fastrand::Rng;

use super::agreement::{agrees, agrees_alone};
use super::harness::{Case, for_all_texts, for_kept_texts};
use crate::differential::harness::{Tally, ensure};
use crate::differential::schedules::drawn_monitor;
use crate::engine::Engine;
use crate::refinement::{Decompose, Options};

/// Each with its type and the actions that use it. `me` is a `node`.
const SYMMETRIC: [(&str, &[&str]); 9] = [
    (
        "owner : holder = Nobody",
        &[
            "when owner = Nobody { owner := By(me) }",
            "when owner = By(me) { owner := Nobody; tick! }",
        ],
    ),
    (
        "flags : array node of bool = false",
        &["when ~flags[me] { flags[me] := true }", "{ for j in node { flags[j] := false } }"],
    ),
    (
        "points : array node of holder = Nobody",
        &[
            "(j in node) when points[me] = Nobody { points[me] := By(j) }",
            "when points[me] is By { seen!(points[me].who); points[me] := Nobody }",
        ],
    ),
    (
        "crowd : set of node = empty",
        &["{ crowd := crowd + {me} }", "(j in crowd) when j != me { crowd := crowd - {j}; tick! }"],
    ),
    (
        "queue : list 2 of node = empty",
        &[
            "when size(queue) < 2 { queue := append(queue, me) }",
            "when queue != empty { seen!(head(queue)); queue := tail(queue) }",
        ],
    ),
    (
        "net : bag 2 of letter = empty",
        &[
            "(j in node) when size(net) < 2 { net := net + {Letter(me, j)} }",
            "(m in net) when m.to = me { net := net - {m} }",
        ],
    ),
    (
        "pairs : set of letter = empty",
        &[
            "when pairs = empty { for j in node { if j != me { pairs := pairs + {Letter(me, j)} } } }",
            "(m in pairs) when m.to = me { pairs := pairs - {m}; tick! }",
        ],
    ),
    (
        "knows : array node of set of node = empty",
        &[
            "(j in node) when knows[me] = empty { knows[me] := {j} }",
            "when me in knows[me] { knows[me] := empty; tick! }",
        ],
    ),
    (
        "paint : array node of coat = Bare",
        &[
            "(c in colour) when paint[me] = Bare { paint[me] := Coat(c) }",
            "(j in node) when j != me & paint[j] = paint[me] { paint[me] := Bare; tick! }",
        ],
    ),
];

/// Each tells the values apart, in a way of its own.
const ASYMMETRIC: [(&str, &[&str]); 7] = [
    (
        "last : holder = Nobody",
        &["{ for j in node { last := By(j) } }", "when last = By(me) { mine := true }"],
    ),
    ("first : holder = Nobody", &["{ for j in node { if j != me { first := By(j); return } } }"]),
    (
        "once : array node of bool = false",
        &["{ for j in node { if forall k in node : ~once[k] { once[j] := true } } }"],
    ),
    (
        "line : list 3 of node = empty",
        &["when line = empty { for j in node { line := append(line, j) } }"],
    ),
    ("spelt : array node of bool = false", &["{ spelt := {true, false, false} }"]),
    ("copied : array node of bool = false", &["{ copied := FIRST }"]),
    ("boxed : box = Shut", &["{ boxed := Open }"]),
];

const TYPES: &str = "type node : symmetric 3\ntype colour : symmetric 2\ntype holder : {Nobody, By(who : node)}
type letter : {Letter(from : node, to : node)}\ntype coat : {Bare, Coat(with : colour)}\ntype row : array node of bool
const FIRST = ({true, false, false} : row)\ntype box : {Shut, Open(inside : row = {false, true, false})}\n";

fn process(name: &str, variables: &[(&str, &[&str])], skipped: Option<usize>) -> String {
    let mut text = format!(
        "process {name}(me)\n  shared tick : event; seen : event of node\n  private mine : bool = false\n"
    );
    variables.iter().for_each(|(declared, _)| text += &format!("  shared {declared}\n"));
    let own: [&str; 1] = ["when mine { mine := false; tick! }"];
    let actions = variables.iter().flat_map(|it| it.1).chain(&own).enumerate();
    for (at, action) in actions.filter(|it| Some(it.0) != skipped) {
        text += &format!("  action a{at} {action}\n");
    }
    text + "endprocess\n"
}

fn network(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let count = rng.usize(1..=2);
    let mut variables = rng.choose_multiple(SYMMETRIC, count);
    if rng.u8(..3) == 0 {
        variables[count - 1] = ASYMMETRIC[rng.usize(..ASYMMETRIC.len())];
    }
    let names = Vec::from_iter(variables.iter().filter_map(|it| it.0.split(' ').next())).join(", ");
    let hidden =
        [names.clone(), format!("{names}, seen"), "tick".to_owned()][rng.usize(..3)].clone();
    // An instance with a name of its own, or a wire that only one value has, breaks the symmetry too.
    let watcher = "process Watcher external up : bool private was : bool = false action look when up { was := true } endprocess\n";
    let watches =
        if names.contains("flags") && rng.bool() { " || Watcher[up := flags[0]]" } else { "" };
    let skipped = (rng.u8(..3) > 0).then(|| rng.usize(..2 * count));
    let [own, theirs] =
        [("P", None), ("Q", skipped)].map(|(name, skipped)| process(name, &variables, skipped));
    format!(
        "{TYPES}{own}{theirs}{watcher}Impl := hide {hidden} in for i in node : P(i) endfor{watches} endhide
Spec := hide {hidden} in for i in node : Q(i) endfor endhide\n"
    )
}

#[test]
fn symmetry_keeps_counts_verdicts_and_runs() {
    let mut tally = Tally::default();
    let options =
        Options { engine: Engine::Explicit, decompose: Decompose::Never, ..Options::default() };
    let mut check = |case: &Case| {
        let rng = &mut Rng::with_seed(case.seed);
        let monitor = drawn_monitor(rng);
        for (module, graph) in case.modules() {
            agrees_alone(case, (module, graph), rng)?;
            let count = crate::differential::listing::count(module, &monitor);
            ensure!(count == Some(graph.state_count().into()), "a wrong count: {count:?}");
        }
        agrees(case, &options, &monitor)?;
        let is_reduced = case.imp.symmetries.iter().any(|it| it.size() == 3);
        tally.add([(is_reduced, case.answers.stutter_fails_in.is_none())]);
        Ok(())
    };
    for_kept_texts("processes/asymmetries", &mut check);
    for_all_texts(network, check);
    for kind in [(true, true), (true, false), (false, true), (false, false)] {
        tally.expect(kind, 5);
    }
}
