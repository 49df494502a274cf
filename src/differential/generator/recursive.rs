//! Random proofs by induction, over networks whose stages show a bit `out` and a pair of bits `t`.
//!
//! Most stages keep a bit low if its sources are, and most invariants say that some bits are low.
//! So many proofs hold, and whether one does turns on which bit is wired to which.

use fastrand::Rng;

use crate::differential::written_proofs::{one_of, percent};

const PORTS: [&str; 3] = ["out", "t[0]", "t[1]"];

pub struct RandomInduction {
    /// The lemma `all` says that `Top(n)` refines `Spec`. The lemmas after it cite it.
    pub text: String,
    /// Small sizes that it speaks of.
    pub sizes: Vec<u32>,
    pub traits: Vec<&'static str>,
}

struct Writer {
    rng: Rng,
    /// The type of a whole pair.
    pair: &'static str,
    traits: Vec<&'static str>,
}

impl RandomInduction {
    pub const TRAITS: [&str; 10] = [
        "array",
        "bitvector",
        "hides an element",
        "hides what the invariant lacks",
        "hides a partly external pair",
        "two interfaces",
        "tree",
        "closed ring",
        "separate invariant",
        "stutter",
    ];

    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (kind, pair) =
            one_of(&mut rng, &[("array", "array (0..1) of bool"), ("bitvector", "bitvector 2")]);
        let mut writer = Writer { rng, pair, traits: vec![kind] };
        let (mut text, promised) = writer.invariant();
        text += &writer.base(&promised);
        let (step, least) = writer.step(&promised);
        text += &step;
        text += &writer.lemmas();
        let sizes = (least..4).collect();
        Self { text, sizes, traits: writer.traits }
    }
}

impl Writer {
    fn sometimes(&mut self, chance: u32, named: &'static str) -> bool {
        let happens = percent(&mut self.rng, chance);
        self.traits.extend(happens.then_some(named));
        happens
    }

    /// Declares the bits, and those that make up a pair as one variable.
    fn declare(&self, class: &str, bits: &[&str]) -> String {
        let declare = |bit: &&str| match bit.split_once('[') {
            Some((pair, index))
                if bits.iter().filter(|it| it.starts_with(&format!("{pair}["))).count() == 2 =>
            {
                if index == "0]" {
                    format!(" {class} {pair} : {}", self.pair)
                } else {
                    String::new()
                }
            }
            _ => format!(" {class} {bit} : bool"),
        };
        bits.iter().map(declare).collect()
    }

    fn module(&self, name: &str, inputs: &[&str], outputs: &[&str], atoms: &str) -> String {
        let (inputs, outputs) =
            (self.declare("external", inputs), self.declare("interface", outputs));
        format!("module {name}{inputs}{outputs}\n{atoms}endmodule\n")
    }

    /// A module whose outputs follow its inputs, but for those that are `wild`.
    fn stage(&mut self, name: &str, inputs: &[&str], outputs: &[&str], wild: &[&str]) -> String {
        let mut atoms = String::new();
        for &bit in outputs {
            let is_wild = percent(&mut self.rng, if wild.contains(&bit) { 70 } else { 3 });
            let source = self.rng.choice(inputs).filter(|_| percent(&mut self.rng, 80));
            atoms += &match (source, self.rng.u32(0..4)) {
                _ if is_wild => constant(bit, one_of(&mut self.rng, &["true", "true", "nondet"])),
                (None, _) => constant(bit, "false"),
                (Some(source), 0) => delayed("lazy", bit, source),
                (Some(source), 1) => delayed("", bit, source),
                (Some(source), _) => format!(
                    "  atom controls {bit} awaits {source} init update [] true -> {} := {} endatom\n",
                    primed(bit),
                    primed(source)
                ),
            };
        }
        self.module(name, inputs, outputs, &atoms)
    }

    /// `Inv`, and the bits that it controls.
    fn invariant(&mut self) -> (String, Vec<&'static str>) {
        let promised = one_of(
            &mut self.rng,
            &[&PORTS[..], &["out", "t[1]"], &["out", "t[1]"], &["out", "t[0]"]],
        );
        let mut atoms = String::new();
        for &bit in promised {
            let new = primed(bit);
            atoms += &match self.rng.u32(0..10) {
                0 => constant(bit, "nondet"),
                1 => format!(
                    "  lazy atom controls {bit} reads {bit} init [] true -> {new} := false update [] true -> {new} := true endatom\n"
                ),
                2 => delayed(one_of(&mut self.rng, &["", "lazy"]), bit, "x"),
                _ => constant(bit, "false"),
            };
        }
        let watched =
            PORTS.into_iter().filter(|bit| !promised.contains(bit) && percent(&mut self.rng, 25));
        let inputs: Vec<&str> = watched.chain(["x"]).collect();
        (self.module("Inv", &inputs, promised, &atoms), promised.to_vec())
    }

    fn base(&mut self, promised: &[&str]) -> String {
        let spare = spare(promised);
        let (inputs, outputs) = match !spare.is_empty() && self.sometimes(35, "two interfaces") {
            true => ([&spare[..], &["x"]].concat(), promised),
            false => (vec!["x"], &PORTS[..]),
        };
        let atom =
            |bit: &&str| match percent(&mut self.rng, if spare.contains(bit) { 80 } else { 3 }) {
                true => constant(bit, "true"),
                false => constant(bit, "false"),
            };
        let atoms: String = outputs.iter().map(atom).collect();
        self.module("Base", &inputs, outputs, &atoms)
    }

    /// `Net` with its cells, and its least size.
    fn step(&mut self, promised: &[&str]) -> (String, u32) {
        let spare = spare(promised);
        let wild = if percent(&mut self.rng, 30) { &spare[..] } else { &[] };
        let (cells, step, least) = match self.rng.u32(0..6) {
            0 => {
                let inner = one_of(&mut self.rng, &["t := m, u", "t[0], t[1] := m, u[1], u[0]"]);
                let step = format!("hide m, u in Net(n - 1)[out, {inner}] || Cell endhide");
                (self.stage("Cell", &["m", "u[0]", "u[1]"], &PORTS, wild), step, 0)
            }
            1 => {
                self.traits.push("tree");
                let step = "hide m, u, k, v in Net(n / 2)[out, t := m, u] || Cell
                    || Net(n - n / 2)[out, t := k, v] endhide";
                (self.stage("Cell", &["m", "k", "u[0]", "v[1]"], &PORTS, wild), step.to_owned(), 1)
            }
            2 => {
                self.traits.push("hides an element");
                let bit = one_of(&mut self.rng, promised.split_at(1).1);
                let step =
                    format!("(hide m, {bit} in Net(n - 1)[out := m] || Cell endhide) || Fill");
                let cell = self.stage("Cell", &["m", "t[0]", "t[1]"], &["out"], wild);
                (cell + &self.stage("Fill", &[], &[bit], wild), step, 0)
            }
            _ => {
                self.traits.extend(spare.first().map(|_| "hides what the invariant lacks"));
                if self.traits.contains(&"two interfaces") {
                    self.traits.push("hides a partly external pair");
                }
                let step = "(hide m, t in Net(n - 1)[out := m] || Cell endhide) || Fill".to_owned();
                let inputs = one_of(&mut self.rng, &[&["m", "t[0]", "t[1]"][..], &PORTS[1..]]);
                let cell = self.stage("Cell", inputs, &["out"], wild);
                (cell + &self.stage("Fill", &[], &PORTS[1..], wild), step, 0)
            }
        };
        (format!("{cells}Net(n) := if n = {least} then Base else {step} fi\n"), least)
    }

    fn lemmas(&mut self) -> String {
        let relation = match self.sometimes(40, "stutter") {
            true => "stutter",
            false => one_of(&mut self.rng, &["trace", "simulation"]),
        };
        let (modules, top, invariant) = if self.sometimes(50, "separate invariant") {
            let net =
                if self.sometimes(40, "closed ring") { "Net(n)[x := t[1]]" } else { "Net(n)" };
            let spec = self.module("Spec", &[], &["seen"], &constant("seen", "false"));
            let modules = spec + &self.stage("Watch", &PORTS, &["seen"], &[]);
            let low = constant("t[0]", "false") + &constant("t[1]", "false");
            let tops =
                [format!("{net} || Watch"), format!("(hide t in {net} || Watch endhide) || Quiet")];
            (
                modules + &self.module("Quiet", &[], &PORTS[1..], &low),
                one_of(&mut self.rng, &tops),
                "invariant Inv",
            )
        } else {
            ("Spec := Inv\n".to_owned(), "Net(n)".to_owned(), "")
        };
        format!(
            "{modules}Top(n) := {top}
lemma all: {top} refines Spec under {relation} by induction on n {invariant}
lemma three: Top(3) refines Spec under {relation} by hiding all(3)\n"
        )
    }
}

fn spare(promised: &[&str]) -> Vec<&'static str> {
    PORTS.into_iter().filter(|bit| !promised.contains(bit)).collect()
}

fn primed(bit: &str) -> String {
    let (name, index) = bit.split_at(bit.find('[').unwrap_or(bit.len()));
    format!("{name}'{index}")
}

fn constant(bit: &str, value: &str) -> String {
    format!("  atom controls {bit} init update [] true -> {} := {value} endatom\n", primed(bit))
}

fn delayed(kind: &str, bit: &str, source: &str) -> String {
    let new = primed(bit);
    format!(
        "  {kind} atom controls {bit} reads {bit}, {source}
    init [] true -> {new} := false update [] true -> {new} := {source} endatom\n"
    )
}
