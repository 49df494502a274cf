//! No written proof, however ill-meant, proves a claim that the reference refutes.

use std::io;
use std::path::Path;

use crate::compose::{Standing, prove};
use crate::refinement::{Options, Relation};
use crate::schedule::Monitor;
use fastrand::Rng;
use refine_lang::model::{Atom, AtomKind, Class, Module, NodeId, VarId};
use refine_lang::proof::{self, Argument, Claim, Lemma, Rule};
use refine_lang::{Diagnostic, Files, Loader, Settings};

use crate::differential::certificates::proof_is_certified;
use crate::differential::generator::network_pair;
use crate::differential::harness::{Fault, Subject, Tally, ensure, for_all_pairs, project};
use crate::differential::reference::Answers;

const STATED: [Option<proof::Relation>; 5] = [
    None,
    Some(proof::Relation::Trace),
    Some(proof::Relation::Stutter),
    Some(proof::Relation::Stutter),
    Some(proof::Relation::Simulation),
];

pub fn one_of<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.u32(0..items.len() as u32) as usize].clone()
}

pub fn percent(rng: &mut Rng, chance: u32) -> bool {
    rng.u32(0..100) < chance
}

pub fn holds(answers: Answers, relation: Relation) -> bool {
    match relation {
        Relation::Trace => answers.trace_fails_in.is_none(),
        Relation::Stutter => answers.stutter_fails_in.is_none(),
        Relation::Simulation => answers.simulation_holds,
    }
}

/// The standing of each lemma, with its relation.
pub fn standings(lemmas: &[Lemma]) -> Result<Vec<(Standing, Relation)>, Fault> {
    let rulings =
        prove(lemmas, &vec![true; lemmas.len()], &Options::default(), &Monitor::default());
    let rulings = rulings.map_err(|error| format!("the proof was refused: {error}"))?;
    Ok(rulings.into_iter().map(|ruling| (ruling.standing, ruling.relation)).collect())
}

pub fn lemmas_of(text: &str) -> Result<Vec<Lemma>, Vec<Diagnostic>> {
    struct Text(String);
    impl Files for Text {
        fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
            Ok(self.0.clone().into())
        }
    }
    let mut loader = Loader::new(Settings::default(), Box::new(Text(text.to_owned())));
    loader.lemmas(Path::new("proof.rm")).ok_or_else(|| loader.finish().1)
}

fn lemma(claim: Claim, rule: Rule, relation: Option<proof::Relation>, cited: usize) -> Lemma {
    let (name, span, statement) = ("lemma".to_owned(), claim.imp.span(), String::new());
    let (argument, premises) = (Argument::Single(claim.into(), rule), (0..cited).collect());
    Lemma { name, span, statement, relation, argument, premises }
}

/// The atoms of Impl and Spec over one table of variables, to build lemmas from.
struct Stock {
    table: Module,
    imp_atoms: Vec<Atom>,
    spec_atoms: Vec<Atom>,
    /// Spec's private variables start here.
    first_private: usize,
}

impl Stock {
    fn new(imp: &Module, spec: &Module) -> Self {
        let mut table = Module { atoms: Vec::new(), ..imp.clone() };
        for decl in spec.decls.iter().filter(|decl| !spec[decl.vars[0]].is_observable()) {
            table.declare(&decl.name, decl.ty.clone(), Class::Private, decl.span);
        }
        let same =
            |var: VarId| table.var_ids().rfind(|&it| table[it].name == spec[var].name).unwrap();
        let moved = |atom: &Atom| Atom { node: NodeId::new(0), ..atom.map_vars(&same) };
        let spec_atoms = spec.atoms.iter().map(moved).collect();
        Self { first_private: imp.vars.len(), imp_atoms: imp.atoms.clone(), spec_atoms, table }
    }

    /// Leaves out each atom that clashes with an earlier one, and gives nothing on a cycle.
    fn module(&self, atoms: Vec<&Atom>, is_private: impl Fn(VarId) -> bool) -> Option<Module> {
        let mut module = self.table.clone();
        module.vars.iter_mut().for_each(|var| var.class = Class::External);
        for atom in atoms {
            if atom.controls.iter().all(|&var| module[var].class == Class::External) {
                for &var in &atom.controls {
                    let class = if is_private(var) { Class::Private } else { Class::Interface };
                    module.vars[var.index()].class = class;
                }
                module.atoms.push(atom.clone());
            }
        }
        module.sort_atoms().ok().map(|()| module)
    }

    /// Spec's atoms in groups that share no private variable or, if `carelessly`, one by one.
    fn groups(&self, carelessly: bool) -> Vec<Vec<&Atom>> {
        let mut groups: Vec<Vec<&Atom>> = Vec::new();
        for atom in &self.spec_atoms {
            let is_shared = |var: VarId| {
                var.index() >= self.first_private && atom.mentions().any(|it| it == var)
            };
            let is_tied = |group: &mut Vec<&Atom>| {
                !carelessly && group.iter().any(|other| other.mentions().any(is_shared))
            };
            let joined = groups.extract_if(.., is_tied).flatten().chain([atom]).collect();
            groups.push(joined);
        }
        groups
    }

    /// Some environment for a group. An ill-meant one assumes the group itself, or is miswired.
    fn premise(&self, rng: &mut Rng, group: &[&Atom], assume: u32, ill: u32) -> Option<Claim> {
        let is_own = |var: &VarId| group.iter().any(|atom| atom.controls.contains(var));
        let mut atoms: Vec<&Atom> = if percent(rng, ill) { group.to_vec() } else { Vec::new() };
        atoms.extend(self.imp_atoms.iter().filter(|atom| atom.controls.iter().any(is_own)));
        let others = self.spec_atoms.iter().filter(|atom| !atom.controls.iter().any(is_own));
        atoms.extend(others.filter(|_| percent(rng, assume)));
        atoms.extend(self.imp_atoms.iter().filter(|_| percent(rng, 90)));
        let mut imp = self.module(atoms, |_| false)?;
        if percent(rng, ill) {
            imp = tweaked(rng, &imp);
        }
        Some(Claim {
            imp,
            spec: self.module(group.to_vec(), |var| var.index() >= self.first_private)?,
        })
    }
}

/// The module with one atom changed a little: its kind, its commands, or the input that it reads.
pub fn tweaked(rng: &mut Rng, module: &Module) -> Module {
    let mut changed = module.clone();
    let Some(atom) = rng.choice(&mut changed.atoms) else { return changed };
    match rng.u32(0..4) {
        0 => atom.kind = if atom.kind == AtomKind::Lazy { AtomKind::Plain } else { AtomKind::Lazy },
        1 => atom.update.clear(),
        2 => drop(atom.update.pop()),
        _ => {
            let is_plain_input =
                |var: &VarId| !atom.controls.contains(var) && !atom.awaits.contains(var);
            let from =
                rng.choice(atom.reads.iter().copied().filter(is_plain_input).collect::<Vec<_>>());
            let is_alike =
                |var: &VarId| from.is_some_and(|from| module[from].sort == module[*var].sort);
            let to = rng.choice(
                module.var_ids().filter(is_alike).filter(is_plain_input).collect::<Vec<_>>(),
            );
            *atom = atom.map_vars(&|var| to.filter(|_| Some(var) == from).unwrap_or(var));
        }
    }
    changed
}

fn by_blocks(rng: &mut Rng, subject: &Subject, rule: &Rule) -> Vec<Claim> {
    let stock = Stock::new(&subject.imp, &subject.spec);
    let ill = one_of(rng, &[0, 0, 40]);
    let assume = if matches!(rule, Rule::AssumeGuarantee) { 80 } else { ill };
    let groups = stock.groups(percent(rng, ill));
    groups.iter().filter_map(|group| stock.premise(rng, group, assume, ill)).collect()
}

/// Links that lead from Impl to Spec, or only seem to.
fn by_chain(rng: &mut Rng, subject: &Subject, links: usize) -> Vec<Claim> {
    let ends = [&subject.imp, &subject.spec];
    let middle = if rng.bool() { tweaked(rng, ends[1]) } else { one_of(rng, &ends).clone() };
    let stops = if links == 1 { ends.to_vec() } else { vec![ends[0], &middle, ends[1]] };
    let mut link = |pair: &[&Module]| match rng.u32(0..8) {
        0 => Claim { imp: tweaked(rng, pair[0]), spec: pair[1].clone() },
        1 => Claim { imp: pair[0].clone(), spec: tweaked(rng, pair[1]) },
        2 => Claim { imp: pair[0].clone(), spec: pair[0].clone() },
        3 => Claim { imp: pair[1].clone(), spec: pair[1].clone() },
        _ => Claim { imp: pair[0].clone(), spec: pair[1].clone() },
    };
    stops.windows(2).map(&mut link).collect()
}

#[test]
fn random_proofs_prove_nothing_false() {
    let mut tally = Tally::default();
    for_all_pairs(network_pair, |subject| {
        let mut rng = Rng::with_seed(subject.seed);
        let mut seen = Vec::new();
        let rules = [Rule::AssumeGuarantee, Rule::Composition, Rule::Transitivity, Rule::Hiding];
        for rule in rules.iter().cycle().take(9) {
            let mut claims = match rule {
                Rule::Transitivity => by_chain(&mut rng, subject, 2),
                Rule::Hiding => by_chain(&mut rng, subject, 1),
                _ => by_blocks(&mut rng, subject, rule),
            };
            let is_legal =
                |claim: &Claim| crate::refinement::Pair::new(&claim.imp, &claim.spec).is_ok();
            if matches!(rule, Rule::Transitivity | Rule::Hiding) && !claims.iter().all(is_legal) {
                continue;
            }
            claims.retain(is_legal);
            let mut premise = |claim| {
                let relation = if percent(&mut rng, 25) { one_of(&mut rng, &STATED) } else { None };
                lemma(claim, Rule::Check, relation, 0)
            };
            let mut lemmas: Vec<Lemma> = claims.into_iter().map(&mut premise).collect();
            let claim = Claim { imp: subject.imp.clone(), spec: subject.spec.clone() };
            lemmas.push(lemma(claim, rule.clone(), one_of(&mut rng, &STATED), lemmas.len()));
            let mut all = standings(&lemmas)?;
            let (standing, relation) = all.pop().unwrap();
            let (name, is_true) = (lemmas[all.len()].rule_name(), holds(subject.answers, relation));
            match standing {
                Standing::Proved => {
                    ensure!(is_true, "{name} proves a false claim under {relation:?}");
                    proof_is_certified(&lemmas)?;
                    seen.push((name, "proves"));
                }
                // Nothing but the side conditions stood in the way of a false claim.
                _ if !is_true && all.iter().all(|(it, _)| matches!(it, Standing::Proved)) => {
                    seen.push((name, "is saved"));
                }
                _ => {}
            }
        }
        tally.add(seen);
        Ok(())
    });
    for rule in ["assume-guarantee", "composition", "transitivity", "hiding"] {
        tally.expect((rule, "proves"), 10);
        tally.expect((rule, "is saved"), 3);
    }
}

/// In each file every lemma by `check` holds, and every other must be rejected for the reason that
/// a comment gives. Unless the file says otherwise, what it would prove of Impl and Spec is false.
#[test]
fn each_side_condition_stops_a_proof() {
    let mut files = 0;
    for entry in std::fs::read_dir(project().join("src/differential/side_conditions")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let mut reasons = text.lines().filter_map(|line| line.strip_prefix("-- rejected: "));
        let answers = Subject::new(text.clone(), 0).unwrap().answers;
        let lemmas = lemmas_of(&text).unwrap();
        for (lemma, (standing, relation)) in lemmas.iter().zip(standings(&lemmas).unwrap()) {
            match (lemma.rule_name(), standing) {
                ("check", Standing::Proved) => {}
                (_, Standing::Rejected(rejection)) => {
                    let expected = reasons.next().unwrap();
                    assert!(rejection.reason.contains(expected), "{path:?}: {}", rejection.reason);
                    assert_eq!(
                        holds(answers, relation),
                        text.contains("The claim is true"),
                        "{path:?}"
                    );
                }
                (_, standing) => panic!("{path:?}: {} is {standing:?}", lemma.name),
            }
        }
        assert_eq!(reasons.next(), None, "{path:?}");
        files += 1;
    }
    assert!(files >= 7);
}
