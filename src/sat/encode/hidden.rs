//! Claims as gates, with their hidden scalars quantified away: by substitution where an equation
//! defines a bit, and otherwise by cases.

use petgraph::unionfind::UnionFind;
use refine_lang::model::{Module, Phase, Time, VarId};
use rustc_hash::FxHashMap;

use super::source::{Builder, Source};
use crate::sat::aig::{Aig, Lit, Mux};
use crate::schedule::{Monitor, Stop, tuning};
use crate::system::Claim;
use crate::system::blast::Blaster;
use crate::system::step::is_barred;

/// The nodes that eliminating one claim's scalars may visit, beyond [`STEPS_PER_NODE`].
const STEPS: usize = 1 << 21;
/// What each node of the claim adds to that.
const STEPS_PER_NODE: usize = 64;

/// True when a round keeps the claim; `None` if that grows too large.
pub fn encode_claim<'m>(
    source: &mut impl Source<'m>,
    module: &Module,
    claim: &Claim,
    phase: Phase,
) -> Result<Option<Lit>, Stop> {
    let (monitor, aig) = (source.monitor(), source.aig());
    let first = aig.node_count();
    let fresh = |&var: &VarId| match is_barred(module, var, phase) {
        true => (var, vec![Lit::FALSE; module[var].sort.bits()]),
        false => (var, (0..module[var].sort.bits()).map(|_| aig.leaf()).collect()),
    };
    let hidden: FxHashMap<VarId, Vec<Lit>> = claim.hidden.iter().map(fresh).collect();
    let is_tainted = vec![true; aig.node_count() - first];
    let mut hiding = Hiding { source, hidden: &hidden };
    let mut builder = Builder(&mut hiding);
    let mut blaster = Blaster::new(&mut builder);
    let mut terms = vec![blaster.truth(claim.condition(phase))?];
    for var in &claim.hidden {
        terms.push(blaster.at_most(&hidden[var], module[*var].sort.max())?);
    }
    let (aig, done) = (source.aig(), FxHashMap::default());
    let body = aig.all(terms);
    let steps_left = STEPS + STEPS_PER_NODE * (aig.node_count() - first);
    match (Elimination { aig, monitor, first, is_tainted, done, steps_left }).exists(body) {
        Ok(kept) => Ok(Some(kept)),
        Err(Failure::TooLarge) => Ok(None),
        Err(Failure::Stopped(stop)) => Err(stop),
    }
}

/// A source in which some scalars have other new values.
struct Hiding<'a, S> {
    source: &'a mut S,
    hidden: &'a FxHashMap<VarId, Vec<Lit>>,
}

impl<'m, S: Source<'m>> Source<'m> for Hiding<'_, S> {
    fn aig(&mut self) -> &mut Aig {
        self.source.aig()
    }

    fn bit(&mut self, var: VarId, bit: usize, time: Time) -> Lit {
        match self.hidden.get(&var) {
            Some(bits) if time == Time::New => bits[bit],
            _ => self.source.bit(var, bit, time),
        }
    }

    fn monitor(&self) -> &'m Monitor {
        self.source.monitor()
    }
}

/// Terms of a conjunction, and the hidden leaves that they depend on.
type Group = (Vec<Lit>, Vec<usize>);

enum Failure {
    TooLarge,
    Stopped(Stop),
}

struct Elimination<'a> {
    aig: &'a mut Aig,
    monitor: &'a Monitor,
    /// The first hidden leaf. No earlier node depends on one.
    first: usize,
    /// For the nodes from `first` on, whether they depend on a hidden leaf.
    is_tainted: Vec<bool>,
    done: FxHashMap<Lit, Lit>,
    steps_left: usize,
}

impl Elimination<'_> {
    /// True when some values of the hidden leaves make `lit` true.
    fn exists(&mut self, lit: Lit) -> Result<Lit, Failure> {
        if !self.is_tainted(lit) {
            return Ok(lit);
        }
        if let Some(&result) = self.done.get(&lit) {
            return Ok(result);
        }
        self.step()?;
        let result = match self.aig.gate(lit.node()) {
            None => Lit::TRUE,
            Some([a, b]) if lit.is_negated() => self.either(!a, !b)?,
            Some(operands) => self.conjunction(operands)?,
        };
        self.done.insert(lit, result);
        Ok(result)
    }

    fn either(&mut self, a: Lit, b: Lit) -> Result<Lit, Failure> {
        let (a, b) = (self.exists(a)?, self.exists(b)?);
        Ok(self.aig.or(a, b))
    }

    fn conjunction(&mut self, operands: [Lit; 2]) -> Result<Lit, Failure> {
        let (mut results, mut terms, mut pending) = (Vec::new(), Vec::new(), operands.to_vec());
        let mut definitions = FxHashMap::default();
        while let Some(term) = pending.pop() {
            self.step()?;
            let definition = self.definition(term);
            match self.aig.gate(term.node()) {
                _ if !self.is_tainted(term) => results.push(term),
                Some(operands) if !term.is_negated() && definition.is_none() => {
                    pending.extend(operands);
                }
                _ => terms.push(term),
            }
            definitions.extend(definition);
        }
        if definitions.is_empty() {
            for (group, leaves) in self.independent_groups(terms)? {
                results.push(self.by_cases(group, &leaves)?);
            }
        } else {
            let body = self.aig.all(terms);
            let rest = self.substitute(body, &mut definitions)?;
            results.push(self.exists(rest)?);
        }
        Ok(self.aig.all(results))
    }

    /// The hidden leaf to which the term gives a value that depends on none, and that value.
    fn definition(&mut self, term: Lit) -> Option<(usize, Lit)> {
        let equated = match self.aig.mux(term) {
            Some(Mux { condition, then, otherwise }) if then == !otherwise => [condition, then],
            _ => [term, Lit::TRUE],
        };
        [equated, [equated[1], equated[0]]].into_iter().find_map(|[leaf, value]| {
            let is_hidden = self.aig.gate(leaf.node()).is_none() && self.is_tainted(leaf);
            (is_hidden && !self.is_tainted(value)).then(|| (leaf.node(), value ^ leaf.is_negated()))
        })
    }

    /// The terms in groups that share no hidden leaf.
    fn independent_groups(&mut self, mut terms: Vec<Lit>) -> Result<Vec<Group>, Failure> {
        terms.sort_unstable();
        terms.dedup();
        let mut classes = UnionFind::new(terms.len());
        let mut owners: FxHashMap<usize, usize> = FxHashMap::default();
        let mut leaves = Vec::new();
        for (at, &term) in terms.iter().enumerate() {
            let mut pending = vec![term];
            while let Some(lit) = pending.pop() {
                self.step()?;
                if let Some(&owner) = owners.get(&lit.node()) {
                    classes.union(at, owner);
                } else if self.is_tainted(lit) {
                    owners.insert(lit.node(), at);
                    match self.aig.gate(lit.node()) {
                        Some(operands) => pending.extend(operands),
                        None => leaves.push((at, lit.node())),
                    }
                }
            }
        }
        let mut groups = vec![(Vec::new(), Vec::new()); terms.len()];
        (0..).zip(terms).for_each(|(at, term)| groups[classes.find_mut(at)].0.push(term));
        leaves.into_iter().for_each(|(at, leaf)| groups[classes.find_mut(at)].1.push(leaf));
        groups.retain(|(terms, _)| !terms.is_empty());
        Ok(groups)
    }

    /// Eliminates `leaves` from a conjunction of disjunctions.
    fn by_cases(&mut self, mut terms: Vec<Lit>, leaves: &[usize]) -> Result<Lit, Failure> {
        if let [only] = terms[..] {
            return self.exists(only);
        }
        // Atoms come in await order, so the oldest term lists the commands that define the leaves.
        if let Some(alternatives) =
            self.aig.gate(terms[0].node()).filter(|_| leaves.len() > tuning::FEW_HIDDEN_BITS)
        {
            let rest = self.aig.all(terms.split_off(1));
            let [a, b] = alternatives.map(|alternative| self.aig.and(!alternative, rest));
            return self.either(a, b);
        }
        let body = self.aig.all(terms);
        let mut with =
            |value: Lit| self.substitute(body, &mut [(leaves[0], value)].into_iter().collect());
        let (low, high) = (with(Lit::FALSE)?, with(Lit::TRUE)?);
        self.either(low, high)
    }

    /// `lit` with nodes replaced by their `images`, which gain those of the gates above.
    fn substitute(&mut self, lit: Lit, images: &mut FxHashMap<usize, Lit>) -> Result<Lit, Failure> {
        if let Some(&image) = images.get(&lit.node()) {
            return Ok(image ^ lit.is_negated());
        }
        let Some([a, b]) = self.aig.gate(lit.node()).filter(|_| self.is_tainted(lit)) else {
            return Ok(lit);
        };
        self.step()?;
        let (a, b) = (self.substitute(a, images)?, self.substitute(b, images)?);
        let image = self.aig.and(a, b);
        images.insert(lit.node(), image);
        Ok(image ^ lit.is_negated())
    }

    fn is_tainted(&mut self, lit: Lit) -> bool {
        let known = |table: &[bool], node: usize| node >= self.first && table[node - self.first];
        for node in self.first + self.is_tainted.len()..=lit.node() {
            let mut operands = self.aig.gate(node).into_iter().flatten();
            let is_tainted = operands.any(|operand| known(&self.is_tainted, operand.node()));
            self.is_tainted.push(is_tainted);
        }
        known(&self.is_tainted, lit.node())
    }

    fn step(&mut self) -> Result<(), Failure> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Failure::TooLarge)?;
        self.aig.check(self.monitor).map_err(Failure::Stopped)
    }
}
