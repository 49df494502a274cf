//! A safety question, with all that several engines need of it built once.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use refine_lang::model::{Expr, Phase, Symmetry, Time};

use super::{Answer, Invariant};
use crate::error::Abort;
use crate::explicit::{Interest, Machine};
use crate::mdd::{Bit, Diagram, Sifting, Space};
use crate::sat::aig::Lit;
use crate::sat::certify::{Induction, certify, disagreements};
use crate::sat::circuit::{Circuit, Cube, Stimulus};
use crate::sat::encode::{Encoding, Extent};
use crate::sat::mapping::Mapped;
use crate::sat::{equivalence, quiet};
use crate::schedule::{Monitor, Shared, Stop, tuning};
use crate::symbolic::order::{self, Variant};
use crate::symbolic::{BadStates, Relations};
use crate::system::{Claim, Safety, System};

pub struct Problem {
    pub system: Arc<System>,
    /// Some that leave the rounds and the claims as they are.
    pub symmetries: Arc<[Symmetry]>,
    /// Whether the race includes going through its states one by one.
    pub is_worth_listing: bool,
    orders: [Shared<Vec<Bit>>; tuning::MOST_VARIANTS],
    /// None if the hidden scalars of a claim cannot be eliminated at a reasonable size.
    circuits: Shared<Option<Circuits>>,
    merged: Shared<Reduction>,
    machine: Shared<Option<Machine>>,
    safe_rounds: AtomicUsize,
    /// Whether some engine has found a run, so that the others can only find a shorter one.
    is_refuted: AtomicBool,
}

struct Circuits {
    encoding: Encoding,
    /// The part that can influence a claim.
    relevant: Reduction,
}

/// A smaller circuit with the runs of the encoding.
pub struct Reduction {
    pub circuit: Circuit,
    /// The states in which the latches that it has merged would not agree.
    excluded: Vec<Cube>,
    mapped: Shared<Mapped>,
}

impl Reduction {
    fn new(circuit: &Circuit, representatives: &[Lit], monitor: &Monitor) -> Result<Self, Stop> {
        let circuit = circuit.reduced(representatives, monitor)?;
        monitor.note_progress();
        let excluded = disagreements(representatives).collect();
        Ok(Self { circuit, excluded, mapped: Shared::default() })
    }

    pub fn mapped(&self, monitor: &Monitor) -> Result<&Mapped, Stop> {
        self.mapped.get_or_build(monitor, || Mapped::new(&self.circuit, monitor))
    }
}

impl Problem {
    pub fn new(safety: &Safety, monitor: &Monitor) -> Result<Self, Stop> {
        System::of(safety, monitor).map(Self::on)
    }

    pub(super) fn on(system: System) -> Self {
        let (circuits, merged, machine, safe_rounds, is_refuted) = Default::default();
        let orders = std::array::from_fn(|_| Shared::default());
        let (symmetries, is_worth_listing) = Default::default();
        Self {
            system: Arc::new(system),
            symmetries,
            is_worth_listing,
            orders,
            circuits,
            merged,
            machine,
            safe_rounds,
            is_refuted,
        }
    }

    /// No run of this many rounds or fewer breaks a claim, as far as any engine has shown.
    pub(super) fn safe_rounds(&self) -> usize {
        self.safe_rounds.load(Relaxed)
    }

    pub(super) fn note_safe_rounds(&self, rounds: usize, monitor: &Monitor) {
        self.safe_rounds.fetch_max(rounds, Relaxed);
        monitor.note_safe_rounds(rounds);
    }

    pub(super) fn is_refuted(&self) -> bool {
        self.is_refuted.load(Relaxed)
    }

    pub(super) fn note_answer(&self, answer: &Answer) {
        self.is_refuted.fetch_or(matches!(answer, Answer::Fails(_)), Relaxed);
    }

    pub(super) fn order(&self, variant: Variant, monitor: &Monitor) -> Result<Vec<Bit>, Stop> {
        let build = || order::of_system(&self.system, variant, monitor);
        self.orders[variant.0 as usize].get_or_build(monitor, build).cloned()
    }

    /// Calls `search` with the system as diagrams, and anew whenever they call for another order.
    pub(super) fn on_diagrams<T>(
        &self,
        variant: Variant,
        sifting: Sifting,
        monitor: &Monitor,
        search: impl Fn(&Rc<Relations>) -> Result<T, Abort>,
    ) -> Result<T, Abort> {
        let module = &self.system.module;
        let space = Space::new(module, self.order(variant, monitor)?, monitor)?;
        order::with_reordering(module, space, sifting, |space| {
            search(&Relations::new(space.clone(), self.system.clone()))
        })
    }

    /// Calls `search` with the bad states, unless round 0 or the lack of any settles the question.
    pub(super) fn with_bad_states(
        &self,
        system: &Relations,
        monitor: &Monitor,
        search: impl FnOnce(&BadStates) -> Result<Answer, Stop>,
    ) -> Result<Answer, Abort> {
        let at_once = BadStates::new(system, &system.claims, Phase::Init)?;
        if !at_once.states.is_empty() {
            return Ok(Answer::Fails(at_once.violation(system, Vec::new(), true)?));
        }
        self.note_safe_rounds(1, monitor);
        let bad = BadStates::new(system, &system.claims, Phase::Update)?;
        if bad.states.is_empty() {
            let all = Diagram::of(&system.space, [&system.space.constant(true)])?;
            return Ok(Answer::Holds(Invariant::States(all)));
        }
        monitor.note_progress();
        Ok(search(&bad)?)
    }

    /// The system compiled to list single states, if its claims allow that.
    pub(super) fn machine(&self, monitor: &Monitor) -> Result<Option<&Machine>, Stop> {
        let build = || machine_for_claims(&self.system, monitor);
        self.machine.get_or_build(monitor, build).map(Option::as_ref)
    }

    fn circuits(&self, monitor: &Monitor) -> Result<Option<&Circuits>, Stop> {
        let build = || {
            let Some(encoding) = Encoding::new(&self.system, Extent::Mentioned, monitor)? else {
                return Ok(None);
            };
            let whole = &encoding.circuit;
            let relevant = Reduction::new(whole, &whole.distinct_latches(), monitor)?;
            Ok::<_, Stop>(Some(Circuits { encoding, relevant }))
        };
        self.circuits.get_or_build(monitor, build).map(Option::as_ref)
    }

    /// The smallest circuit that there is so far. All have the same runs.
    pub(super) fn circuit(&self, monitor: &Monitor) -> Result<Option<&Reduction>, Stop> {
        let merged = self.merged.get().filter(|merged| !merged.excluded.is_empty());
        Ok(self.circuits(monitor)?.map(|it| merged.unwrap_or(&it.relevant)))
    }

    /// The circuit in which latches that always agree are one.
    pub(super) fn merged_circuit(&self, monitor: &Monitor) -> Result<Option<&Reduction>, Stop> {
        let Some(Circuits { relevant, .. }) = self.circuits(monitor)? else { return Ok(None) };
        let build = || {
            let representatives = equivalence::representatives(
                &relevant.circuit,
                relevant.mapped(monitor)?,
                monitor,
            )?;
            Reduction::new(&relevant.circuit, &representatives, monitor)
        };
        self.merged.get_or_build(monitor, build)?;
        self.circuit(monitor)
    }

    /// The scalar and the bit that each latch of the circuit holds, from node 1.
    pub(super) fn latch_names(&self) -> impl Iterator<Item = (&str, usize)> {
        let latches = self.built_circuits().encoding.latches.iter();
        latches.map(|&(var, bit)| (self.system.module[var].name.as_str(), bit))
    }

    fn built_circuits(&self) -> &Circuits {
        self.circuits.get().and_then(Option::as_ref).expect("an answer came from the circuit")
    }

    /// The answer for a proof about the merged circuit, once a fresh solver has confirmed it.
    pub(super) fn proved(&self, mut proof: Induction, monitor: &Monitor) -> Result<Answer, Abort> {
        let encoding = &self.built_circuits().encoding;
        proof.excluded.extend(self.merged.get().into_iter().flat_map(|it| it.excluded.clone()));
        monitor.note_progress();
        certify(&encoding.circuit, &proof, monitor)?;
        let literal = |lit: &Lit| {
            let (var, bit) = encoding.latches[lit.node().checked_sub(1)?];
            Some((var, bit, !lit.is_negated()))
        };
        let cubes = proof.excluded.iter().filter(|cube| !cube.contains(&Lit::FALSE));
        let excluded = cubes.map(|cube| cube.iter().filter_map(literal).collect()).collect();
        Ok(Answer::Holds(Invariant::Clauses { excluded, depth: proof.depth }))
    }

    /// The answer for inputs that make the circuit's last round bad.
    pub(super) fn refuted(&self, run: Stimulus, monitor: &Monitor) -> Result<Answer, Abort> {
        let Circuits { encoding, relevant } = self.built_circuits();
        let mut violation =
            encoding.violation(&quiet::quieten(&relevant.circuit, run, monitor)?, monitor)?;
        violation.shortest = violation.rounds.len() <= self.safe_rounds() + 1;
        Ok(Answer::Fails(violation))
    }
}

/// The system with its claims as what is sought. None if one has hidden scalars.
fn machine_for_claims(system: &Arc<System>, monitor: &Monitor) -> Result<Option<Machine>, Stop> {
    if system.claims.iter().any(|claim| !claim.hidden.is_empty()) {
        return Ok(None);
    }
    // What speaks of the state alone is tested once for each, and not in every round that leads there.
    let (of_states, of_rounds): (Vec<&Claim>, _) = system.claims.iter().partition(|claim| {
        let mut is_of_state = claim.init == claim.update;
        claim.update.for_each_var(&mut |var, time| {
            is_of_state &= time == Time::New && system.is_state(var)
        });
        is_of_state
    });
    let all =
        |claims: &[&Claim], phase| [Expr::all(claims.iter().map(|it| it.condition(phase).clone()))];
    let (init, update) = (all(&of_rounds, Phase::Init), all(&of_rounds, Phase::Update));
    let conditions = &all(&of_states, Phase::Init)[..of_states.len().min(1)];
    let wanted = Interest { probes: [&init, &update], conditions, ..Interest::default() };
    Machine::new(system, &wanted, monitor).map(Some)
}
