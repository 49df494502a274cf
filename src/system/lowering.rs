//! A module as a transition system.
//!
//! The *state* holds only the variables whose old values something needs. The others, *wires*,
//! exist within a round.

use refine_lang::model::{Atom, AtomKind, Expr, Module, Phase, Time, Value, VarId, for_each_var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::step::{Rest, Step};
use super::terms::{Known, Rewriter, Terms};
use super::{Claim, Safety};
use crate::classes::sorted;
use crate::interpret::Partial;
use crate::schedule::{Monitor, Stop, tuning};

pub struct System {
    /// What it was lowered from, for the names, the sorts and the hierarchy.
    pub module: Module,
    /// The atoms of the module in their order, and then the inputs.
    pub components: Vec<Component>,
    pub claims: Vec<Claim>,
    pub watched: Watched,
    /// Sorted.
    pub state: Vec<VarId>,
    /// The number of terms and variables in it.
    pub size: usize,
    is_state: Vec<bool>,
    owners: Vec<Option<usize>>,
}

/// An atom, or the environment's choice of one input.
pub struct Component {
    /// Sorted, as are the next two.
    pub controls: Vec<VarId>,
    /// The other variables whose new values it uses.
    pub awaits: Vec<VarId>,
    /// The variables whose old values it uses.
    pub reads: Vec<VarId>,
    /// Whether its kind alone lets it stay put whenever all that it awaits does.
    pub is_calm: bool,
    init: Step,
    update: Step,
}

/// Variables that a search needs besides those that the atoms use.
#[derive(Clone, Default)]
pub struct Watched {
    /// Kept in the state.
    pub old: Vec<VarId>,
    pub new: Vec<VarId>,
}

impl Watched {
    /// What some conditions look at.
    pub fn of(conditions: &[Expr]) -> Self {
        let mut watched = Self::default();
        for_each_var(conditions, &mut |var, time| match time {
            Time::Old => watched.old.push(var),
            Time::New => watched.new.push(var),
        });
        watched
    }

    fn by(claims: &[Claim]) -> Self {
        let mut watched = Self::default();
        for claim in claims {
            for_each_var([&claim.init, &claim.update], &mut |var, time| match time {
                Time::Old => watched.old.push(var),
                Time::New if claim.hidden.binary_search(&var).is_ok() => {}
                Time::New => watched.new.push(var),
            });
        }
        Self { old: sorted(watched.old), new: sorted(watched.new) }
    }
}

impl Component {
    /// `monitor` is charged for the work, and `size` grows by it.
    fn of_atom(
        module: &Module,
        atom: &Atom,
        terms: &mut Terms,
        size: &mut usize,
        monitor: &Monitor,
    ) -> Result<Self, Stop> {
        let mut rewriter = Rewriter::new(terms, |_| Known::Nothing);
        let [init, update] = [Phase::Init, Phase::Update]
            .map(|phase| rewriter.step(&Step::new(module, atom, phase)));
        let work = rewriter.work() + atom.controls.len();
        *size += work;
        monitor.spend(tuning::LOWERING_PER_TERM * work)?;
        Ok(Self::new(init, update, atom.kind != AtomKind::Plain))
    }

    fn new(init: Step, update: Step, is_calm: bool) -> Self {
        let (mut reads, mut awaits) = (Vec::new(), Vec::new());
        for_each_var(init.expressions().chain(update.expressions()), &mut |var, time| match time {
            Time::Old => reads.push(var),
            Time::New => awaits.push(var),
        });
        let mut assignments: FxHashMap<VarId, usize> = FxHashMap::default();
        for var in update.branches.iter().flat_map(|branch| branch.targets()) {
            *assignments.entry(var).or_default() += 1;
        }
        let may_stay = |&&(var, rest): &&(VarId, Rest)| {
            rest == Rest::Stays && assignments.get(&var) != Some(&update.branches.len())
        };
        reads.extend(update.controls.iter().filter(may_stay).map(|&(var, _)| var));
        let controls = update.controls.iter().map(|&(var, _)| var).collect();
        Self { controls, awaits: sorted(awaits), reads: sorted(reads), is_calm, init, update }
    }

    pub fn step(&self, phase: Phase) -> &Step {
        match phase {
            Phase::Init => &self.init,
            Phase::Update => &self.update,
        }
    }
}

impl System {
    /// The atoms of `module`, with every other variable in use as a free input.
    pub fn new(module: Module, watched: Watched, monitor: &Monitor) -> Result<Self, Stop> {
        Self::lower(module, watched, &mut Terms::default(), monitor)
    }

    /// All that can influence the claims.
    pub fn of(safety: &Safety, monitor: &Monitor) -> Result<Self, Stop> {
        let Safety { module, mut claims } = safety.sliced();
        let mut terms = Terms::default();
        let mut size = 0;
        for claim in &mut claims {
            let mut rewriter = Rewriter::new(&mut terms, |_| Known::Nothing);
            (claim.init, claim.update) = (rewriter.term(&claim.init), rewriter.term(&claim.update));
            size += rewriter.work();
            monitor.spend(tuning::LOWERING_PER_TERM * rewriter.work())?;
        }
        let system = Self::lower(module, Watched::by(&claims), &mut terms, monitor)?;
        Ok(Self { claims, size: size + system.size, ..system })
    }

    fn lower(
        module: Module,
        watched: Watched,
        terms: &mut Terms,
        monitor: &Monitor,
    ) -> Result<Self, Stop> {
        let mut size = 0;
        let lower = |atom: &Atom| Component::of_atom(&module, atom, terms, &mut size, monitor);
        let mut components = module.atoms.iter().map(lower).collect::<Result<Vec<_>, _>>()?;
        let read = components.iter().flat_map(|it| &it.reads);
        let state = sorted(read.chain(&watched.old).copied().collect());
        let used = components.iter().flat_map(|it| &it.awaits).chain(&state).chain(&watched.new);
        let controllers = module.controllers();
        for input in sorted(used.copied().filter(|it| controllers[it.index()].is_none()).collect())
        {
            let step = |phase| Step::of_input(&module, input, phase);
            components.push(Component::new(step(Phase::Init), step(Phase::Update), true));
        }
        let mut owners = vec![None; module.vars.len()];
        for (at, component) in components.iter().enumerate() {
            component.controls.iter().for_each(|var| owners[var.index()] = Some(at));
        }
        let mut is_state = vec![false; module.vars.len()];
        state.iter().for_each(|var| is_state[var.index()] = true);
        Ok(Self { module, components, claims: Vec::new(), watched, state, size, is_state, owners })
    }

    pub fn is_state(&self, var: VarId) -> bool {
        self.is_state[var.index()]
    }

    pub fn is_event(&self, var: VarId) -> bool {
        self.module[var].is_event()
    }

    /// Whether it matters to staying put what value the variable takes.
    pub fn shows(&self, var: VarId) -> bool {
        self.is_state(var) || self.is_event(var)
    }

    pub fn is_input(&self, component: usize) -> bool {
        component >= self.module.atoms.len()
    }

    /// The position in `components` of what sets a variable that is in use.
    pub fn owner(&self, var: VarId) -> usize {
        self.owners[var.index()].expect("every variable in use has a component")
    }

    /// Every variable that a round gives a value.
    pub fn vars(&self) -> Vec<VarId> {
        self.components.iter().flat_map(|component| &component.controls).copied().collect()
    }

    pub fn bits(&self, vars: impl IntoIterator<Item = VarId>) -> usize {
        vars.into_iter().map(|var| self.module[var].sort.bits()).sum()
    }

    /// The owners of `vars` and, through the awaits that `follow` accepts, their sources.
    pub fn sources(&self, mut vars: Vec<VarId>, follow: impl Fn(VarId) -> bool) -> Vec<usize> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(var) = vars.pop() {
            if follow(var) && seen.insert(self.owner(var)) {
                found.push(self.owner(var));
                vars.extend(&self.components[self.owner(var)].awaits);
            }
        }
        found
    }

    /// A round of which nothing is known.
    pub fn blank(&self) -> Partial {
        vec![None; self.owners.len()]
    }

    /// The value that makes for the quietest run.
    pub fn preferred(&self, var: VarId, near: Option<&Partial>) -> Value {
        near.filter(|_| !self.is_event(var)).and_then(|near| near[var.index()]).unwrap_or(0)
    }
}
