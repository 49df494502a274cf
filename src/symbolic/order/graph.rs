//! What the text of a model says about which variables belong together.

use refine_lang::model::{
    Atom, BinaryOp, Command, DeclId, Expr, ExprKind, Guard, Module, Rhs, Sort, Type, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrange::Hyperedge;
use crate::mdd::Bit;
use crate::schedule::tuning;

/// A scalar or a whole bitvector: what is placed as one.
pub struct Unit {
    /// From the least significant.
    pub bits: Vec<Bit>,
    /// Whether it holds a number, whose bits line up with those of other numbers.
    pub is_number: bool,
    /// Its position in its array.
    pub element: Option<usize>,
    /// The units that it chooses among, as an index or a condition on data.
    pub selects: FxHashSet<usize>,
    /// The numbers that are copied to or from it, or compared with it.
    pub partners: FxHashSet<usize>,
}

pub struct DependencyGraph<'a> {
    module: &'a Module,
    pub units: Vec<Unit>,
    unit_of: Vec<Option<usize>>,
    /// For an innermost element of a variable, where each cell starts among its scalars.
    layouts: FxHashMap<DeclId, Vec<(usize, Sort)>>,
    weights: FxHashMap<Vec<usize>, f64>,
    visited: FxHashSet<usize>,
    /// Terms gone through since [`DependencyGraph::take_work`].
    work: usize,
}

/// The weight of each command: a scalar has 1 to share among those that assign it, and a command
/// gets the most that any of its own has for it.
fn shares(atom: &Atom) -> Vec<f64> {
    let targets =
        |command: &'_ Command| Vec::from_iter(command.assigns.iter().map(|it| it.targets[0]));
    let mut writers: FxHashMap<VarId, usize> = FxHashMap::default();
    for var in atom.update.iter().flat_map(targets) {
        *writers.entry(var).or_default() += 1;
    }
    let rivals = |command: &Command| targets(command).iter().map(|var| writers[var]).min();
    atom.update.iter().map(|it| 1.0 / rivals(it).unwrap_or(atom.update.len()) as f64).collect()
}

impl<'a> DependencyGraph<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self {
            module,
            units: Vec::new(),
            unit_of: vec![None; module.vars.len()],
            layouts: FxHashMap::default(),
            weights: FxHashMap::default(),
            visited: FxHashSet::default(),
            work: 0,
        }
    }

    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    pub fn edges(&self) -> Vec<Hyperedge> {
        let edge = |(pins, &weight): (&Vec<usize>, &f64)| Hyperedge { pins: pins.clone(), weight };
        self.weights.iter().map(edge).collect()
    }

    pub fn add_atom(&mut self, atom: &Atom) {
        let mut pins: Vec<usize> = atom.controls.iter().map(|&var| self.unit(var)).collect();
        for var in atom.triggers() {
            pins.push(self.unit(var));
        }
        for (command, share) in atom.update.iter().zip(shares(atom)) {
            pins.extend(self.add_command(command, share));
        }
        for command in &atom.init {
            pins.extend(self.add_command(command, 0.0));
        }
        for &var in &atom.reads {
            self.unit(var);
        }
        self.connect(pins, 1.0);
    }

    pub fn add_condition(&mut self, condition: &Expr) {
        self.inspect(condition, tuning::CONDITION_WEIGHT);
        let pins = self.units_in(condition);
        self.connect(pins, tuning::CONDITION_WEIGHT);
    }

    fn add_command(&mut self, command: &Command, weight: f64) -> Vec<usize> {
        let mut pins = Vec::new();
        if let Guard::When(guard) = &command.guard {
            self.inspect(guard, weight);
            pins = self.units_in(guard);
        }
        let conditions = pins.clone();
        for assign in &command.assigns {
            let target = self.unit(assign.targets[0]);
            let mut related = vec![target];
            if let Rhs::Expr(value) = &assign.value {
                self.inspect(value, weight);
                related.extend(self.units_in(value));
                let mut data = vec![target];
                self.data_in(value, &mut data);
                self.pair(&data);
            }
            self.note_selection(&conditions, &[target]);
            pins.extend(&related);
            self.connect(related, weight);
        }
        self.connect(pins.clone(), weight);
        pins
    }

    /// Notes the comparisons and the selections within an expression.
    fn inspect(&mut self, expr: &Expr, weight: f64) {
        if !self.visited.insert(expr.address()) {
            return;
        }
        self.work += 1;
        match expr.kind() {
            ExprKind::Binary(op, left, right) if op.is_comparison() || *op == BinaryOp::Iff => {
                let mut data = Vec::new();
                self.data_in(left, &mut data);
                self.data_in(right, &mut data);
                self.pair(&data);
                self.connect(data, weight);
            }
            ExprKind::Select { index, .. } => {
                let (selectors, mut data) = (self.units_in(index), Vec::new());
                self.data_in(expr, &mut data);
                for selector in selectors {
                    self.units[selector].selects.extend(&data);
                }
            }
            ExprKind::If { condition, .. } if expr.sort().bits() > 1 => {
                let (selectors, mut data) = (self.units_in(condition), Vec::new());
                self.data_in(expr, &mut data);
                self.note_selection(&selectors, &data);
            }
            _ => {}
        }
        for operand in expr.operands() {
            self.inspect(operand, weight);
        }
    }

    /// Notes that conditions steer the words and array elements among `data`.
    fn note_selection(&mut self, conditions: &[usize], data: &[usize]) {
        for &unit in data {
            if self.units[unit].is_number || self.units[unit].element.is_some() {
                for &condition in conditions {
                    if self.units[condition].element.is_none() && !self.units[condition].is_number {
                        self.units[condition].selects.insert(unit);
                    }
                }
            }
        }
    }

    /// The units whose values, rather than whose verdicts, flow into an expression.
    fn data_in(&mut self, expr: &Expr, data: &mut Vec<usize>) {
        let (mut pending, mut seen) = (vec![expr], FxHashSet::default());
        while let Some(expr) = pending.pop() {
            match expr.kind() {
                ExprKind::Var(var, _) => data.push(self.unit(*var)),
                ExprKind::Word(bits, _) => data.push(self.unit(bits[0])),
                ExprKind::Binary(op, ..) if op.is_comparison() => {}
                _ if expr.is_shared() && !seen.insert(expr.address()) => {}
                ExprKind::If { .. } | ExprKind::Select { .. } => {
                    pending.extend(expr.operands()[1..].iter().rev())
                }
                _ => pending.extend(expr.operands().into_iter().rev()),
            }
        }
    }

    fn pair(&mut self, data: &[usize]) {
        let numbers: Vec<usize> =
            data.iter().copied().filter(|&u| self.units[u].is_number).collect();
        let Some((&first, others)) = numbers.split_first() else { return };
        for &other in others.iter().filter(|&&other| other != first) {
            self.units[first].partners.insert(other);
            self.units[other].partners.insert(first);
        }
    }

    fn connect(&mut self, mut pins: Vec<usize>, weight: f64) {
        pins.sort_unstable();
        pins.dedup();
        if pins.len() > 1 {
            // What only `init` relates is a tie-breaker.
            *self.weights.entry(pins).or_default() += weight.max(0.01);
        }
    }

    fn units_in(&mut self, expr: &Expr) -> Vec<usize> {
        let mut units = Vec::new();
        expr.for_each_var(&mut |var, _| units.push(self.unit(var)));
        units.sort_unstable();
        units.dedup();
        units
    }

    /// The unit of a scalar, which is added if it is new.
    pub fn unit(&mut self, var: VarId) -> usize {
        if let Some(unit) = self.unit_of[var.index()] {
            return unit;
        }
        let (decl, unit) = (&self.module[self.module[var].decl], self.module.unit_of(var));
        let is_element = matches!(decl.ty, Type::Array { .. });
        let element =
            is_element.then(|| unit[0].index().abs_diff(decl.vars[0].index()) / unit.len());
        let layout = self.layouts.entry(self.module[var].decl).or_insert_with(|| {
            let mut start = 0;
            let place = |sort: Sort| {
                start += sort.width();
                (start - sort.width(), sort)
            };
            decl.ty.unit().cells().into_iter().map(place).collect()
        });
        let at = unit.binary_search(&var).ok().or_else(|| unit.iter().position(|&it| it == var));
        let (start, sort) = &layout[layout.partition_point(|(start, _)| Some(*start) <= at) - 1];
        let mut bits = Vec::new();
        for &var in &unit[*start..][..sort.width()] {
            self.unit_of[var.index()] = Some(self.units.len());
            bits.extend((0..self.module[var].sort.bits()).map(|bit| Bit { var, bit }));
        }
        self.units.push(Unit {
            is_number: match sort.of_expr() {
                Sort::Word { width } => width > 1,
                other => bits.len() > 2 && other.wraps(),
            },
            bits,
            element,
            selects: FxHashSet::default(),
            partners: FxHashSet::default(),
        });
        self.units.len() - 1
    }
}
