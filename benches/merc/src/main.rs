//! `merc-inclusion IMPL.aut SPEC.aut bfs|dfs reduce|plain` prints `holds` or `fails`.

use std::fs::File;

use merc_lts::read_aut;
use merc_refinement::{ExplorationStrategy, RefinementType, refines};
use merc_utilities::{MercError, Timing};

fn main() -> Result<(), MercError> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [left, right, order, reduce] = words.as_slice() else {
        let usage = "merc-inclusion IMPL.aut SPEC.aut bfs|dfs reduce|plain";
        return Err(format!("merc {}; usage: {usage}", env!("CARGO_PKG_VERSION")).into());
    };
    let (left, right) = (read_aut(File::open(left)?)?, read_aut(File::open(right)?)?);
    let order = if order == "dfs" { ExplorationStrategy::DFS } else { ExplorationStrategy::BFS };
    let (relation, reduce) = (RefinementType::Weaktrace, reduce == "reduce");
    let (holds, _) = refines(left, right, relation, order, reduce, false, &mut Timing::new());
    println!("{}", if holds { "holds" } else { "fails" });
    Ok(())
}
