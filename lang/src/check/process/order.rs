//! Whether the order of the passes of a loop can matter: Bernstein's conditions.

use rustc_hash::FxHashMap;

use crate::check::store::Use;
use crate::model::VarId;

/// It cannot if all passes that share a variable only read it, or only add to it.
pub fn commute(passes: &[Vec<(VarId, Use)>]) -> bool {
    let mut by_variable: FxHashMap<VarId, Vec<(usize, Use)>> = FxHashMap::default();
    for (pass, uses) in passes.iter().enumerate() {
        uses.iter().for_each(|&(var, how)| by_variable.entry(var).or_default().push((pass, how)));
    }
    by_variable.values().all(|uses| {
        let (pass, how) = uses[0];
        uses.iter().all(|it| it.0 == pass) || how != Use::Write && uses.iter().all(|it| it.1 == how)
    })
}
