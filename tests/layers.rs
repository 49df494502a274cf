//! Imports run one way: down the tables of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// The modules that the page lists under a heading, in its order.
fn layers(page: &str, folder: &str) -> Vec<String> {
    let (_, section) = page.split_once(&format!("## `{folder}/`")).unwrap();
    let rows = section.lines().take_while(|line| !line.starts_with("## "));
    rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0.to_owned())).collect()
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// The first name after each `crate::`, or each name in the braces after it.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    text.split("crate::").skip(1).flat_map(move |rest| {
        let paths = rest.strip_prefix('{').map(|group| group.split('}').next().unwrap());
        let paths = paths.map_or_else(|| vec![rest], |group| group.split(',').collect());
        paths.into_iter().filter_map(move |path| path.trim().split(is_break).next())
    })
}

#[test]
fn every_module_imports_only_those_listed_above_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    for folder in ["lang/src", "src"] {
        let layers = layers(&page, folder);
        for file in files(&root.join(folder)) {
            let top = file.strip_prefix(root.join(folder)).unwrap().iter().next().unwrap();
            let module = top.to_str().unwrap().trim_end_matches(".rs");
            if ["lib", "main"].contains(&module) || file.extension().is_none_or(|it| it != "rs") {
                continue;
            }
            let own = layers.iter().position(|layer| layer == module);
            let own = own.unwrap_or_else(|| panic!("the page does not list {folder}/{module}"));
            for import in imports(&fs::read_to_string(&file).unwrap()) {
                let is_below = layers[own + 1..].iter().any(|layer| layer == import);
                assert!(
                    !is_below,
                    "{} imports `{import}`, which is listed below it",
                    file.display()
                );
            }
        }
    }
}
