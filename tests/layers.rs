//! The shape of the code: imports run down the tables of `docs/architecture.md`, no two files
//! import each other, and no two types share a name.

#[path = "support/imports.rs"]
mod imports;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use imports::Crate;

const CRATES: [&str; 2] = ["lang/src", "src"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The modules that the page lists under a heading, in its order.
fn layers(page: &str, folder: &str) -> Vec<String> {
    let (_, section) = page.split_once(&format!("## `{folder}/`")).unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## "));
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0.to_owned())).collect()
}

fn against_the_layers(code: &Crate, layers: &[String]) -> Vec<String> {
    let top = |file: &str| file.split("::").next().unwrap().to_owned();
    let layer = |file: &str| layers.iter().position(|layer| *layer == top(file));
    let mut faults = Vec::new();
    for file in code.files().filter(|file| !file.is_empty()) {
        if layer(file).is_none() {
            faults.push(format!("the page does not list {}", top(file)));
            continue;
        }
        let below = code.imports(file).into_keys().filter(|it| layer(it) > layer(file));
        faults.extend(below.map(|it| format!("{file} imports {it}, which is listed below it")));
    }
    let gone = layers.iter().filter(|layer| code.files().all(|file| file != *layer));
    faults.extend(gone.map(|layer| format!("there is no module {layer}")));
    faults
}

fn mutual_imports(code: &Crate) -> Vec<String> {
    let imports: BTreeMap<_, _> = code.files().map(|file| (file, code.imports(file))).collect();
    let mut faults = Vec::new();
    for (&file, imported) in &imports {
        for (&other, taken) in imported.iter().filter(|(other, _)| file < **other) {
            if let Some(given) = imports[other].get(file) {
                faults.push(format!("{file} takes {taken:?} from {other}, which takes {given:?}"));
            }
        }
    }
    faults
}

fn namesakes(code: &Crate) -> Vec<String> {
    let mut homes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in code.files() {
        code.visible_types(file).for_each(|name| homes.entry(name).or_default().push(file));
    }
    let shared = homes.into_iter().filter(|(_, files)| files.len() > 1);
    shared.map(|(name, files)| format!("{name} is in {}", files.join(" and "))).collect()
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_module_imports_only_those_listed_above_it() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let faults = |it| against_the_layers(&Crate::read(&root().join(it)), &layers(&page, it));
    assert_none(&CRATES.map(faults).concat());
}

#[test]
fn no_two_files_import_each_other() {
    assert_none(&CRATES.map(|it| mutual_imports(&Crate::read(&root().join(it)))).concat());
}

#[test]
fn no_two_types_that_leave_their_files_share_a_name() {
    assert_none(&namesakes(&Crate::read(&root().join("src"))));
}

/// A crate in which `low::a` has this text, and `high` imports `A` from it.
fn sample(a: &str) -> Crate {
    Crate::new(&|module| match module {
        "" => "mod high; mod low; #[cfg(test)] mod tests; pub use high::High;".to_owned(),
        "high" => "use crate::low::{self, A}; pub struct High(A); pub fn f() {}".to_owned(),
        "low" => "mod a; mod b; pub use self::{a::A, b::B as Other};".to_owned(),
        "low::a" => format!("pub struct A; {a}"),
        "low::b" => "pub struct B(super::A); struct High;".to_owned(),
        _ => panic!("{module} is read"),
    })
}

#[test]
fn a_cycle_is_found_however_its_paths_are_written() {
    for back in [
        "use super::b::B;",
        "use super::{Other as Third};",
        "use crate::{low::{b::{self, B}}};",
        "use super::b::*;",
        "use super::b; fn g(_: b::B) {}",
        "fn g() { let _ = ('\"', crate::low::Other::new()); }",
        "use crate::High;",
        "pub use super::b::B; fn g(_: B) {}",
        "fn g<'a>(_: &'a u8) { crate::high::f() }",
    ] {
        assert_eq!(mutual_imports(&sample(back)).len(), 1, "{back}");
    }
    for harmless in [
        "pub use super::b::B;",
        "// use super::b::B;",
        "const C: &str = \"\\\" super::b::B\"; const D: &str = r#\"\" super::b::B\"#;",
        "#[cfg(test)] mod tests { use crate::low::b::B; }",
    ] {
        assert_none(&mutual_imports(&sample(harmless)));
    }
}

#[test]
fn a_wrong_layer_and_a_namesake_are_found() {
    let layers = ["low", "high"].map(String::from);
    assert_none(&[against_the_layers(&sample(""), &layers), namesakes(&sample(""))].concat());
    assert_eq!(against_the_layers(&sample("use crate::High;"), &layers).len(), 1);
    assert_eq!(against_the_layers(&sample(""), &layers[..1]), ["the page does not list high"]);
    assert_eq!(namesakes(&sample("pub(super) enum B {}")), ["B is in low::a and low::b"]);
}
