//! A certificate, as its JSON spells it.

use serde::{Deserialize, Serialize};

pub const VERSION: u64 = 1;

/// A position in [`Goal::scalars`].
pub type Scalar = usize;
/// A position in [`PlainSection::terms`].
pub type TermId = usize;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// The version of the format.
    pub certificate: u64,
    pub command: Subject,
    /// Each rests only on earlier ones.
    pub steps: Vec<ProofStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Check,
    Prove,
    Verify,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProofStep {
    /// Without one, it proves the next of the statements that the models make.
    pub goal: Option<Goal>,
    /// For a statement: whether its processes are taken as parts.
    pub parts: Option<PartSilence>,
    pub relation: Strictness,
    pub witness: Option<Witness>,
    pub reason: Justified,
    /// For a statement: why its specification can idle, and then each group of an induction's case.
    pub idling: Vec<Inductive>,
}

/// Each implies those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strictness {
    Stutter,
    Trace,
    Simulation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartSilence {
    SilenceCounts,
    SilenceVanishes,
}

/// That `imp` refines `spec`. What `spec` controls is private to it unless it is `observed`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    pub scalars: Vec<Values>,
    pub observed: Vec<Scalar>,
    /// Each atom comes after those whose new values it needs.
    pub imp: Vec<PlainAtom>,
    pub spec: Vec<PlainAtom>,
}

/// Those of a scalar, from 0. An event rests at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Values {
    pub max: u64,
    pub event: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainAtom {
    pub controls: Vec<Scalar>,
    /// Those of them that rest unless an update assigns them. The others then take any value.
    pub keeps: Vec<Scalar>,
    /// It may skip an update in which all of these rest. With none it never may.
    pub sleeps: Option<Vec<Scalar>>,
    pub init: PlainSection,
    pub update: PlainSection,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainSection {
    /// Each with its largest value, and after its operands.
    pub terms: Vec<(u64, Term)>,
    pub commands: Vec<PlainCommand>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainCommand {
    /// Without one, it is enabled when no other is.
    pub guard: Option<TermId>,
    /// Without a term, the scalar takes any value.
    pub assigns: Vec<(Scalar, Option<TermId>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Term {
    Constant(u64),
    Old(Scalar),
    New(Scalar),
    /// From its bits, the least significant first.
    Word(Vec<TermId>),
    Bit(TermId, usize),
    Not(TermId),
    Wrap(TermId),
    Binary(Operator, TermId, TermId),
    If(TermId, TermId, TermId),
    Select(TermId, Vec<TermId>),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operator {
    And,
    Or,
    Xor,
    Equal,
    Less,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

/// Atoms that join the implementation, and define private scalars of the specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Witness {
    /// Its own, which follow those of the goal.
    pub scalars: Vec<Values>,
    pub atoms: Vec<PlainAtom>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Justified {
    /// The specification allows every round, and has no private state.
    Invariant(Inductive),
    /// The pairs of states from which the specification can answer for ever.
    Simulation(States),
    Antichain(Antichain),
    Blocks(Vec<Block>),
    /// For one size of a network: the steps before have proved each of its levels.
    Induction,
}

/// States that no round leads out of. From them, `depth` good rounds are followed by a good one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inductive {
    pub states: States,
    pub depth: usize,
}

/// A scalar, one of its bits, and the nodes for its values 0 and 1. Node 0 is the empty set, node 1
/// the full one, and the others follow in their order.
pub type DiagramNode = (Scalar, usize, usize, usize);

/// Those that are in each of the `roots`, and in none of the `excluded` cubes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct States {
    pub nodes: Vec<DiagramNode>,
    pub roots: Vec<usize>,
    /// Each literal is a scalar, one of its bits, and the value of that.
    pub excluded: Vec<Vec<(Scalar, usize, bool)>>,
    /// Bits of scalars in an order that keeps diagrams small. It bears only on the time of the check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<(Scalar, usize)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Antichain {
    pub nodes: Vec<DiagramNode>,
    /// The private state of the specification.
    pub scalars: Vec<Scalar>,
    /// States of the implementation, with values of those scalars that the specification can have.
    pub pairs: Vec<(usize, Vec<Vec<u64>>)>,
}

/// Each scalar of a part, with the one that it is in the whole.
pub type Renaming = Vec<(Scalar, Scalar)>;

/// Why some atoms of the specification are refined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Positions in [`Goal::spec`].
    pub atoms: Vec<usize>,
    /// Earlier steps. The implementation of the first is found in that of the goal, and that of
    /// each other in the specification before it.
    pub chain: Vec<(usize, Renaming)>,
    /// The scalars for which the first has the atoms of other blocks.
    pub assumed: Vec<Scalar>,
    /// The atoms are found in the last specification of the chain, or else in the implementation.
    pub renaming: Renaming,
    /// Why they can idle, and why the implementation of the first step can.
    pub idling: [Inductive; 2],
}

impl PlainAtom {
    /// Those that it controls, and then all that its terms name or that wake it. With repeats.
    pub fn mentions(&self) -> impl Iterator<Item = Scalar> {
        let named = self.terms().filter_map(|term| match term {
            Term::Old(scalar) | Term::New(scalar) => Some(*scalar),
            _ => None,
        });
        self.controls.iter().chain(self.sleeps.iter().flatten()).copied().chain(named)
    }

    /// Those whose new values it needs.
    pub fn awaits(&self) -> impl Iterator<Item = Scalar> {
        let named = self
            .terms()
            .filter_map(|it| if let Term::New(scalar) = it { Some(*scalar) } else { None });
        self.sleeps.iter().flatten().copied().chain(named)
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        self.init.terms.iter().chain(&self.update.terms).map(|(_, term)| term)
    }
}
