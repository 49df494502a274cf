//! A printed module loads again, with the same meaning.

use std::path::Path;

use refine_lang::diagnostic::{Log, codes};
use refine_lang::model::*;
use refine_lang::syntax::ast::Item;
use refine_lang::syntax::parser;
use refine_lang::{Files, Loader, Settings, print};

use crate::support::*;

/// What the commands do under one valuation: guards, and new values by name.
fn behaviour(module: &Module, commands: &[Command], seed: u64) -> Vec<String> {
    let valuation = valuation(module, seed);
    let mut lines = Vec::new();
    for command in commands {
        lines.push(match &command.guard {
            Guard::When(guard) => format!("{:?} {}", command.label, evaluate(guard, &valuation)),
            Guard::Default => format!("{:?} default", command.label),
        });
        lines.push(format!("{:?}", command.requirement));
        for assign in &command.assigns {
            for (bit, &target) in assign.targets.iter().enumerate() {
                let value = match &assign.value {
                    Rhs::Nondet => None,
                    Rhs::Expr(value) if assign.targets.len() == 1 => {
                        Some(evaluate(value, &valuation))
                    }
                    Rhs::Expr(value) => Some(evaluate(value, &valuation) >> bit & 1),
                };
                lines.push(format!("{} := {value:?}", module[target].name));
            }
        }
    }
    lines
}

/// A description that does not depend on the order of variables and atoms.
fn fingerprint(module: &Module) -> Vec<String> {
    let seeds = 0..if module.atoms.len() > 100 { 2 } else { 16 };
    let atoms = module.atoms.iter().map(|atom| {
        let lists = [&atom.controls, &atom.reads, &atom.awaits].map(|list| names(module, list));
        let both = |seed| [&atom.init, &atom.update].map(|list| behaviour(module, list, seed));
        let runs: Vec<_> = seeds.clone().map(both).collect();
        format!("{:?} {:?} {lists:?} {runs:?}", atom.kind, atom.name)
    });
    let vars = module.vars.iter().map(|var| format!("{} {} {:?}", var.name, var.sort, var.class));
    let mut lines: Vec<String> = vars.chain(atoms).collect();
    lines.sort_unstable();
    lines
}

fn reloaded(module: &Module) -> Module {
    let text = print::module(module);
    let loaded = Loaded::new(&[("printed.rm", &text)], None, Settings::default());
    loaded.module.clone().unwrap_or_else(|| panic!("{text}\n{}", loaded.rendered()))
}

#[track_caller]
pub fn assert_round_trip(module: &Module) {
    let (before, after) = (fingerprint(module), fingerprint(&reloaded(module)));
    assert_eq!(before.len(), after.len());
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(before, after, "{}", print::module(module));
    }
}

struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        std::fs::read(path)
    }
}

/// Loads and prints every module without parameters, and gives the codes of the warnings.
fn check_file(path: &Path, settings: Settings) -> Vec<&'static str> {
    let mut loader = Loader::new(settings, Box::new(Disk));
    let tokens = loader.tokenize("names", &std::fs::read(path).unwrap());
    let items = tokens.and_then(|tokens| parser::file(&tokens, &mut Log::default()));
    let mut all_load = true;
    for item in items.unwrap_or_else(|| panic!("{} does not parse", path.display())) {
        if let Item::Definition(definition) = item
            && definition.parameters.is_empty()
        {
            let module = loader.module(path, Some(&definition.name.text));
            // Processes and their data are printed otherwise, and the differential tests compare the traces.
            let survives = |it: &Module| {
                let is_plain =
                    it.is_plain() && it.decls.iter().all(|decl| decl.ty.leaf().is_some());
                if is_plain { assert_round_trip(it) } else { drop(reloaded(it)) }
            };
            all_load &= module.inspect(survives).is_some();
        }
    }
    let (sources, diagnostics) = loader.finish();
    let loaded = Loaded { module: None, sources, diagnostics };
    assert!(all_load, "{}", loaded.rendered());
    loaded.codes()
}

#[test]
fn the_examples_load_without_warnings_and_survive_printing() {
    let paths = models_in(&workspace().join("examples"));
    assert!(!paths.is_empty());
    for path in paths {
        assert_eq!(check_file(&path, Settings::default()), [""; 0], "{}", path.display());
    }
}

#[test]
fn the_shared_models_load_and_survive_printing() {
    for folder in ["cases", "mocha"].into_iter().filter_map(crate::needs::shared) {
        let paths = models_in(&folder);
        assert!(!paths.is_empty(), "{}", folder.display());
        for path in paths {
            let is_expected = |code| code == codes::OUT_OF_RANGE && path.ends_with("swp.rm");
            assert!(check_file(&path, mocha()).into_iter().all(is_expected), "{}", path.display());
        }
    }
}

const RICH: &str = "
    type colour : {red, green, blue}
    module M
      external red : colour; i : (0..2); t : array colour of array (0..2) of bitvector 2;
        one : array (0..0) of bool; go : array (0..2) of event
      interface w : bitvector 2; c : colour; e, f : event
      lazy atom Main controls w, c, e, f reads w, c, e, f, red, i, t, one awaits go
        init [] true -> w' := nondet
        update
          [] pick: t[red][i][1] & go[i]? -> w' := t[(red : colour)][i] + w; e!; f? := w[0]
          [] red = (red : colour) & one[0] -> c' := (red : colour); f? := nondet
          [] default -> c' := red
      endatom
    endmodule";

#[test]
fn a_module_prints_readably() {
    let module = load(RICH);
    assert_round_trip(&module);
    insta::assert_snapshot!(print::module(&module));
}

#[test]
fn variables_whose_scalars_differ_in_class_are_printed_in_pieces() {
    let whole = load(RICH);
    for var in whole.var_ids() {
        let mut module = whole.clone();
        if module[var].class == Class::External {
            module.vars[var.index()].class = Class::Interface;
            let (awaits, init, update) = Default::default();
            let (controls, reads) = (vec![var], vec![var]);
            let free = Atom { controls, reads, awaits, init, update, ..whole.atoms[0].clone() };
            module.atoms.insert(0, free);
        } else {
            module.vars[var.index()].class = Class::Private;
            module.vars[var.index()].name.insert_str(0, "M/");
        }
        assert_round_trip(&module);
    }
}

#[test]
fn constants_keep_their_sort() {
    let base = load(&guarded("a : bool", "a", "a"));
    let a = Expr::var(VarId::new(0), &Sort::Bool, Time::Old);
    let names = Sort::Enum(["a".to_owned(), "b".to_owned(), "c".to_owned()].into());
    for sort in [Sort::Range { max: 2 }, Sort::Word { width: 2 }, names] {
        let constant = |value| Expr::new(sort.clone(), ExprKind::Const(value));
        let (then, otherwise) = (constant(sort.max()), constant(0));
        let choice =
            Expr::new(sort.clone(), ExprKind::If { condition: a.clone(), then, otherwise });
        let options = (0..=sort.max()).rev().map(constant).collect();
        let select = Expr::new(sort.clone(), ExprKind::Select { index: choice.clone(), options });
        let mut sides = vec![constant(0), choice.clone(), select];
        if !matches!(sort, Sort::Enum(_)) {
            sides.push(Expr::binary(BinaryOp::Add, constant(sort.max()), constant(1)));
            sides.push(Expr::binary(BinaryOp::Add, choice, constant(1)));
        }
        for (left, right) in sides.iter().flat_map(|left| sides.iter().map(move |r| (left, r))) {
            let is_ordered = !matches!(sort, Sort::Enum(_));
            for op in is_ordered.then_some(BinaryOp::Lt).into_iter().chain([BinaryOp::Eq]) {
                let mut module = base.clone();
                let guard = Expr::binary(op, left.clone(), right.clone());
                module.atoms[0].update[0].guard = Guard::When(guard);
                assert_round_trip(&module);
            }
        }
    }
}

#[test]
fn what_is_no_name_is_replaced_by_a_fresh_one() {
    let mut module = load(&guarded("a, a_1 : bool", "a, a_1", "a & ~a_1"));
    module.name = "A || B".into();
    (module.decls[0].name, module.vars[0].name) = ("a#1".into(), "a#1".into());
    let again = reloaded(&module);
    assert_eq!(again.name, "A_B");
    assert_eq!(names(&again, &again.atoms[0].reads), ["a_1", "a_1_"]);
}
