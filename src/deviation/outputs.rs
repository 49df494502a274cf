//! How an output can differ from the one that a specification gives.

use refine_lang::model::BinaryOp::Eq;
use refine_lang::model::{Atom, Class, Expr, Module, Sort, Type, Value, VarId, cells_of};

/// A variable or an element, as far as one atom controls it.
pub struct Output {
    pub name: String,
    pub vars: Vec<VarId>,
    pub is_event: bool,
    /// Whether the specification reads it in a later round.
    pub is_state: bool,
    /// The scalar that has its kind, as a message and a state have, with the names of those.
    kind: Option<(VarId, Sort)>,
    /// Its fields or else the rest of it, each with its name.
    parts: Vec<(Option<String>, Vec<VarId>)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Discrepancy {
    Missing,
    /// With the kind that was shown.
    Extra(Option<Value>),
    Kind(Value),
    /// Positions in [`Output::parts`].
    Parts(Vec<usize>),
}

impl Output {
    /// A log may show private variables too.
    pub fn all_of(module: &Module, atom: &Atom, is_latched: &[bool]) -> Vec<Self> {
        let is_output =
            |var: &VarId| module[*var].class != Class::External && !module.is_scratch(*var);
        let vars = Vec::from_iter(atom.controls.iter().copied().filter(is_output));
        let units = vars.chunk_by(|&a, &b| module.unit_of(a)[0] == module.unit_of(b)[0]);
        units.map(|vars| Self::new(module, vars, is_latched)).collect()
    }

    /// Those that name a deviation. Beside a wrong state the messages are of no account.
    pub fn foremost<'a>(
        wrong: &'a [(usize, Discrepancy)],
        output: impl Fn(usize) -> &'a Self,
    ) -> impl Iterator<Item = &'a (usize, Discrepancy)> {
        let has_state = wrong.iter().any(|it| output(it.0).is_state);
        wrong.iter().filter(move |it| output(it.0).is_state == has_state)
    }

    fn new(module: &Module, vars: &[VarId], is_latched: &[bool]) -> Self {
        let decl = &module[module[vars[0]].decl];
        let (ty, rest) = match decl.ty.unit() {
            Type::Event(carried) => (&**carried, &vars[1..]),
            ty @ Type::Plain(Sort::Event) => (ty, &[][..]),
            ty => (ty, vars),
        };
        let (kind, parts) = match ty {
            Type::Plain(sort @ (Sort::Bool | Sort::Enum(_))) => {
                (Some((rest[0], sort.clone())), Vec::new())
            }
            Type::Variants(it) if rest.len() as u128 == ty.scalar_count() => {
                let cells = cells_of(ty, rest);
                let fields = it.fields.iter().map(|field| {
                    let vars = cells[field.cells.clone()].iter().flat_map(|(_, vars)| *vars);
                    (Some(field.name.clone()), vars.copied().collect())
                });
                ((it.tag.max() > 0).then(|| (rest[0], it.tag.clone())), fields.collect())
            }
            _ => (None, vec![(None, rest.to_vec())]),
        };
        let name = match decl.ty {
            Type::Array { .. } => module.name_in_text(vars[0]),
            _ => &decl.name,
        };
        Self {
            name: name.to_owned(),
            vars: vars.to_vec(),
            is_event: decl.ty.is_event(),
            is_state: vars.iter().any(|it| is_latched[it.index()]),
            kind,
            parts,
        }
    }

    /// What is not known of either differs in nothing.
    pub fn discrepancy(
        &self,
        given: impl Fn(VarId) -> Option<Value>,
        shown: impl Fn(VarId) -> Option<Value>,
    ) -> Option<Discrepancy> {
        let differs = |var: &VarId| given(*var).zip(shown(*var)).is_some_and(|(a, b)| a != b);
        let kind = self.kind.as_ref().map(|(var, _)| *var);
        if self.is_event && differs(&self.vars[0]) {
            let occurs = shown(self.vars[0]) == Some(1);
            return Some(if occurs {
                Discrepancy::Extra(kind.and_then(shown))
            } else {
                Discrepancy::Missing
            });
        }
        if let Some(var) = kind.filter(differs) {
            return shown(var).map(Discrepancy::Kind);
        }
        let parts = (0..self.parts.len()).filter(|&at| self.parts[at].1.iter().any(differs));
        Some(Vec::from_iter(parts)).filter(|it| !it.is_empty()).map(Discrepancy::Parts)
    }

    /// When [`Output::discrepancy`] finds just that one, or none.
    pub fn condition(
        &self,
        discrepancy: Option<&Discrepancy>,
        agrees: &mut dyn FnMut(&[VarId]) -> Expr,
        shown: &dyn Fn(VarId) -> Expr,
    ) -> Expr {
        let (head, kind) =
            (&self.vars[..usize::from(self.is_event)], self.kind.as_ref().map(|it| it.0));
        let is_kind = |value: Option<Value>| {
            Expr::all(kind.zip(value).map(|(var, it)| shown(var).with(Eq, it)))
        };
        Expr::all(match discrepancy {
            None => vec![agrees(&self.vars)],
            Some(Discrepancy::Missing) => vec![agrees(head).negated(), shown(head[0]).negated()],
            Some(Discrepancy::Extra(kind)) => {
                vec![agrees(head).negated(), shown(head[0]), is_kind(*kind)]
            }
            Some(Discrepancy::Kind(value)) => {
                vec![agrees(head), agrees(kind.as_slice()).negated(), is_kind(Some(*value))]
            }
            Some(Discrepancy::Parts(wrong)) => {
                let mut all = vec![agrees(head), agrees(kind.as_slice())];
                for (at, (_, vars)) in self.parts.iter().enumerate() {
                    all.push(if wrong.contains(&at) {
                        agrees(vars).negated()
                    } else {
                        agrees(vars)
                    });
                }
                all
            }
        })
    }

    /// As in the id of a deviation.
    pub fn describe(&self, discrepancy: &Discrepancy) -> String {
        let name = &self.name;
        let kind = |value: Value| self.kind.as_ref().map_or(String::new(), |it| it.1.show(value));
        match discrepancy {
            Discrepancy::Missing => format!("no {name}"),
            Discrepancy::Extra(None) => format!("extra {name}"),
            Discrepancy::Extra(Some(value)) => format!("extra {name}({})", kind(*value)),
            Discrepancy::Kind(value) if self.is_event => format!("wrong {name}({})", kind(*value)),
            Discrepancy::Kind(value) => format!("{name} = {}", kind(*value)),
            Discrepancy::Parts(wrong) => {
                let part = |&at: &usize| match &self.parts[at].0 {
                    Some(field) => format!("{name}.{field}"),
                    None => name.clone(),
                };
                format!("wrong {}", Vec::from_iter(wrong.iter().map(part)).join(" "))
            }
        }
    }
}

impl Discrepancy {
    /// How far it is from what should be. The nearest round of a specification names a deviation.
    pub fn weight(&self) -> usize {
        match self {
            Self::Missing | Self::Extra(_) => Self::WHOLE,
            Self::Kind(_) => Self::WHOLE - 1,
            Self::Parts(parts) => parts.len().min(Self::WHOLE - 2),
        }
    }

    pub const WHOLE: usize = 8;
}
