//! Binary AIGER 1.9, as in Biere, Heljanko and Wieringa, "AIGER 1.9 and beyond" (2011).
//!
//! AIGER starts from constants, so one more latch, `started`, tells round 0 from the others.

use std::io::Write;

use flussab::DeferredWriter;
use flussab_aiger::aig::{OrderedAig, OrderedAndGate, OrderedLatch, Symbol, SymbolTarget};
use flussab_aiger::binary::Writer;
use refine_lang::model::{Module, Role, VarId};

use super::{plain, too_tangled};
use crate::Abort;
use crate::sat::aig::{Aig, Copier, Lit};
use crate::sat::encode::{Encoding, Extent};
use crate::schedule::{Monitor, Stop};
use crate::system::{Safety, System, Watched};

/// A circuit whose outputs are the bits of the observable variables, and the flags for breakdowns.
pub fn of_module(module: &Module, comment: &str, monitor: &Monitor) -> Result<Vec<u8>, Abort> {
    let system = System::new(module.clone(), Watched::default(), monitor)?;
    let encoding = Encoding::new(&system, Extent::Whole, monitor)?;
    let encoding = encoding.ok_or_else(|| too_tangled(module, &[]))?;
    let mut netlist = Netlist::new(module, &encoding, monitor)?;
    for ((var, first), (_, later)) in encoding.init.values.iter().zip(&encoding.update.values) {
        let is_output =
            module[*var].is_observable() || module[module[*var].decl].role == Role::Breakdown;
        for bit in (0..first.len()).filter(|_| is_output) {
            let output = netlist.by_phase(first[bit], later[bit])?;
            let target = SymbolTarget::Output(netlist.file.outputs.len());
            // ABC refuses an output that is named like a latch.
            netlist.name(target, bit_name(module, *var, bit) + "'");
            netlist.file.outputs.push(output.code());
        }
    }
    netlist.finish(comment)
}

/// A circuit with one bad-state property, true in the rounds that break a claim.
pub fn of_question(safety: &Safety, comment: &str, monitor: &Monitor) -> Result<Vec<u8>, Abort> {
    let Safety { module: system, claims } = safety;
    let encoding = Encoding::new(&System::of(safety, monitor)?, Extent::Mentioned, monitor)?;
    let encoding = encoding.ok_or_else(|| too_tangled(system, claims))?;
    let mut netlist = Netlist::new(system, &encoding, monitor)?;
    let bad = netlist.by_phase(encoding.circuit.init.bad, encoding.circuit.update.bad)?;
    netlist.file.bad_state_properties.push(bad.code());
    netlist.name(SymbolTarget::BadStateProperty(0), "(violation)".to_owned());
    netlist.finish(comment)
}

fn bit_name(module: &Module, var: VarId, bit: usize) -> String {
    let name = plain(&module[var].name);
    if module[var].sort.bits() == 1 { name } else { format!("{name}<{bit}>") }
}

/// A graph numbered as AIGER asks: the inputs, the latches with `started` last, and the gates.
struct Netlist<'a> {
    encoding: &'a Encoding,
    copier: Copier<'a>,
    aig: Aig,
    started: Lit,
    file: OrderedAig<usize>,
}

impl<'a> Netlist<'a> {
    fn new(module: &Module, encoding: &'a Encoding, monitor: &'a Monitor) -> Result<Self, Stop> {
        let circuit = &encoding.circuit;
        let leaves = circuit.input_count + circuit.latch_count + 1;
        let mut netlist = Self {
            encoding,
            copier: Copier::new(&circuit.aig, monitor),
            aig: Aig::with_leaves(leaves),
            started: Lit::of(leaves),
            file: OrderedAig { input_count: circuit.input_count, ..OrderedAig::default() },
        };
        for (latch, &(var, bit)) in (1..).zip(&encoding.latches) {
            let first = circuit.init.next[latch];
            let next = netlist.by_phase(first, circuit.update.next[latch])?;
            // Nothing reads this value, but so the latch's invariants hold before round 0 too.
            netlist.add_latch(first == Lit::TRUE, next, bit_name(module, var, bit));
        }
        netlist.add_latch(false, Lit::TRUE, "(started)".to_owned());
        Ok(netlist)
    }

    fn add_latch(&mut self, reset: bool, next: Lit, name: String) {
        self.name(SymbolTarget::Latch(self.file.latches.len()), name);
        self.file
            .latches
            .push(OrderedLatch { next_state: next.code(), initialization: Some(reset) });
    }

    fn name(&mut self, target: SymbolTarget, name: String) {
        self.file.symbols.push(Symbol { target, name: name.into() });
    }

    /// The signal that is `first` in round 0 and `later` afterwards.
    fn by_phase(&mut self, first: Lit, later: Lit) -> Result<Lit, Stop> {
        let circuit = &self.encoding.circuit;
        let leaf = |_: &mut Aig, node: usize| match circuit.is_latch(node) {
            true => Lit::of(node + circuit.input_count),
            false => Lit::of(node - circuit.latch_count),
        };
        let first = self.copier.copy(first, &mut self.aig, leaf)?;
        let later = self.copier.copy(later, &mut self.aig, leaf)?;
        Ok(self.aig.choose(self.started, later, first))
    }

    fn finish(mut self, comment: &str) -> Result<Vec<u8>, Abort> {
        let gates = (0..self.aig.node_count()).filter_map(|node| self.aig.gate(node));
        self.file.and_gates =
            gates.map(|gate| OrderedAndGate { inputs: gate.map(Lit::code) }).collect();
        self.file.max_var_index = self.aig.node_count() - 1;
        self.file.comment = Some(comment.to_owned());
        let mut bytes = Vec::new();
        let mut writer = Writer::new(DeferredWriter::from_write(&mut bytes));
        writer.write_ordered_aig(&self.file);
        writer.flush().map_err(Abort::fault)?;
        drop(writer);
        Ok(bytes)
    }
}
