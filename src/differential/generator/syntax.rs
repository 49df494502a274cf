//! The generator's own syntax tree.
//!
//! Declarations, `reads` and `awaits` mostly follow from the commands, so an edit to a command
//! leaves the model legal.

use refine_lang::model::{AtomKind, BinaryOp, Sort, Time, Type, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
}

/// A variable, or one element or bit of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: Variable,
    pub part: Option<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Sort, Value),
    /// `x`, `x'` or `e?`.
    Get(Place, Time),
    /// An element or a bit, at an index that is computed.
    Lookup(Variable, Time, Box<Expr>),
    /// A bit of an array's element.
    Bit(Box<Expr>, Value),
    /// The index of the enclosing `forall`.
    Bound(Sort),
    Not(Box<Expr>),
    Minus(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

/// To an event this is `e!`, and to a whole array it is a `forall`.
#[derive(Clone, Debug)]
pub struct Assign {
    pub place: Place,
    /// `None` is `nondet`.
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Command {
    /// `None` is `default`.
    pub guard: Option<Expr>,
    pub assigns: Vec<Assign>,
}

#[derive(Clone, Debug)]
pub enum Init {
    Absent,
    /// `init update`.
    Shared,
    Own(Vec<Command>),
}

#[derive(Clone, Debug)]
pub struct Atom {
    pub kind: AtomKind,
    pub controls: Vec<Place>,
    /// Read or awaited, even if no command says so.
    pub listed: Vec<(Place, Time)>,
    pub init: Init,
    pub update: Vec<Command>,
}

/// One `module`. What it controls is an interface variable, unless it is private.
#[derive(Clone, Debug, Default)]
pub struct Component {
    pub atoms: Vec<Atom>,
    pub private: Vec<Variable>,
    /// Declared, even if no atom mentions them.
    pub inputs: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub enum System {
    Leaf(Component),
    Group { parts: Vec<System>, hidden: Vec<Variable> },
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub imp: System,
    pub spec: System,
}

/// The items in their order, each once.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

impl Variable {
    pub fn new(name: impl Into<String>, sort: Sort) -> Self {
        Self { name: name.into(), ty: Type::Plain(sort) }
    }

    pub fn whole(&self) -> Place {
        Place { variable: self.clone(), part: None }
    }

    pub fn part(&self, index: Value) -> Place {
        Place { variable: self.clone(), part: Some(index) }
    }

    /// The sort of an index into it, if it is an array or a bitvector.
    pub fn index_sort(&self) -> Option<Sort> {
        match &self.ty {
            Type::Array { index, .. } => Some(index.clone()),
            Type::Plain(Sort::Word { width }) => Some(Sort::Range { max: Value::from(width - 1) }),
            _ => None,
        }
    }

    pub fn old(&self) -> Expr {
        Expr::Get(self.whole(), Time::Old)
    }

    pub fn becomes(&self, value: Expr) -> Assign {
        Assign { place: self.whole(), value: Some(value) }
    }

    pub fn literal(&self, value: Value) -> Expr {
        Expr::Literal(self.ty.leaf().unwrap().clone(), value)
    }

    /// `x op value`, on the old value.
    pub fn with(&self, op: BinaryOp, value: Value) -> Expr {
        self.old().join(op, self.literal(value))
    }
}

impl Place {
    /// For a whole array, the sort of its elements.
    pub fn sort(&self) -> Sort {
        match (&self.variable.ty, self.part) {
            (Type::Plain(_), Some(_)) => Sort::Bool,
            (ty, _) => ty.leaf().unwrap().clone(),
        }
    }

    pub fn is_event(&self) -> bool {
        self.sort() == Sort::Event
    }

    pub fn is_whole_array(&self) -> bool {
        self.part.is_none() && matches!(self.variable.ty, Type::Array { .. })
    }

    pub fn to_any(&self) -> Assign {
        Assign { place: self.clone(), value: None }
    }
}

impl Expr {
    pub fn truth(value: bool) -> Self {
        Self::Literal(Sort::Bool, value.into())
    }

    pub fn join(self, op: BinaryOp, right: Self) -> Self {
        Self::Binary(op, Box::new(self), Box::new(right))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn sort(&self) -> Sort {
        match self {
            Self::Literal(sort, _) | Self::Bound(sort) => sort.clone(),
            Self::Get(place, _) if place.is_event() => Sort::Bool,
            Self::Get(place, _) => place.sort(),
            Self::Lookup(variable, ..) => variable.part(0).sort(),
            Self::Bit(..) => Sort::Bool,
            Self::Binary(op, ..) if op.is_comparison() => Sort::Bool,
            Self::Not(like)
            | Self::Minus(like)
            | Self::Binary(_, like, _)
            | Self::If(_, like, _) => like.sort(),
        }
    }

    /// Whether it may be a sum, or a difference that is no distance.
    pub fn may_wrap(&self) -> bool {
        match self {
            Self::Binary(BinaryOp::Sub, _, right) => !matches!(**right, Self::Get(..)),
            Self::Binary(op, ..) => *op == BinaryOp::Add,
            Self::If(_, then, otherwise) => then.may_wrap() || otherwise.may_wrap(),
            _ => false,
        }
    }

    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Literal(..) | Self::Get(..) | Self::Bound(_) => vec![],
            Self::Lookup(_, _, a) | Self::Bit(a, _) | Self::Not(a) | Self::Minus(a) => vec![a],
            Self::Binary(_, a, b) => vec![a, b],
            Self::If(a, b, c) => vec![a, b, c],
        }
    }

    pub fn mentions(&self) -> Vec<(Place, Time)> {
        let own = match self {
            Self::Get(place, time) => Some((place.clone(), *time)),
            Self::Lookup(variable, time, _) => Some((variable.whole(), *time)),
            _ => None,
        };
        own.into_iter().chain(self.operands().into_iter().flat_map(Self::mentions)).collect()
    }
}

impl Command {
    pub fn when(guard: Expr, assigns: Vec<Assign>) -> Self {
        Self { guard: Some(guard), assigns }
    }

    pub fn always(assigns: Vec<Assign>) -> Self {
        Self::when(Expr::truth(true), assigns)
    }
}

impl Atom {
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let init = if let Init::Own(commands) = &self.init { &commands[..] } else { &[] };
        init.iter().chain(&self.update)
    }

    pub fn commands_mut(&mut self) -> impl Iterator<Item = &mut Command> {
        let init =
            if let Init::Own(commands) = &mut self.init { &mut commands[..] } else { &mut [] };
        init.iter_mut().chain(&mut self.update)
    }

    /// What it must read (`Old`) or await (`New`). An event is read wherever it is used or
    /// controlled, and an atom that sleeps reads all that it controls.
    pub fn needs(&self, wanted: Time) -> Vec<Place> {
        let mut mentions = self.listed.clone();
        let kept = self.controls.iter().filter(|it| it.is_event() || self.kind != AtomKind::Plain);
        mentions.extend(kept.map(|place| (place.clone(), Time::Old)));
        for command in self.commands() {
            let values = command.assigns.iter().filter_map(|assign| assign.value.as_ref());
            mentions.extend(command.guard.iter().chain(values).flat_map(Expr::mentions));
            let issued = command.assigns.iter().filter(|assign| assign.place.is_event());
            mentions.extend(issued.map(|assign| (assign.place.clone(), Time::Old)));
        }
        mentions
            .retain(|(place, time)| *time == wanted || (place.is_event() && wanted == Time::Old));
        let places = distinct(mentions.into_iter().map(|(place, _)| place));
        let covered =
            |place: &Place| place.part.is_some() && places.contains(&place.variable.whole());
        places.iter().filter(|place| !covered(place)).cloned().collect()
    }
}

impl Component {
    pub fn of(atoms: Vec<Atom>) -> Self {
        Self { atoms, ..Self::default() }
    }

    pub fn controlled(&self) -> Vec<Variable> {
        distinct(self.atoms.iter().flat_map(|atom| &atom.controls).map(|it| it.variable.clone()))
    }

    pub fn variables(&self) -> Vec<Variable> {
        let needs = |atom: &Atom| [atom.needs(Time::Old), atom.needs(Time::New)].concat();
        let mentioned = self.atoms.iter().flat_map(needs).map(|place| place.variable);
        distinct(self.controlled().into_iter().chain(mentioned).chain(self.inputs.clone()))
    }
}

impl System {
    pub fn components(&self) -> Vec<&Component> {
        match self {
            Self::Leaf(component) => vec![component],
            Self::Group { parts, .. } => parts.iter().flat_map(Self::components).collect(),
        }
    }

    pub fn components_mut(&mut self) -> Vec<&mut Component> {
        match self {
            Self::Leaf(component) => vec![component],
            Self::Group { parts, .. } => parts.iter_mut().flat_map(Self::components_mut).collect(),
        }
    }

    pub fn variables(&self) -> Vec<Variable> {
        distinct(self.components().into_iter().flat_map(Component::variables))
    }

    /// A bound on the number of its states.
    pub fn valuations(&self) -> u64 {
        let scalars = self.variables().into_iter().flat_map(|variable| variable.ty.scalars(""));
        scalars.fold(1, |product, (_, sort)| product.saturating_mul(sort.max() + 1))
    }
}

impl Pair {
    pub fn of(imp: Component, spec: Component) -> Self {
        Self { imp: System::Leaf(imp), spec: System::Leaf(spec) }
    }
}
