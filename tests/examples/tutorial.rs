//! The tutorial, followed as a student would: in a copy of its folder, outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};

use crate::command::{refine_in, root};
use crate::needs::{find_program, need};
use crate::pages::run_page;

/// All files below `folder`, in order.
fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] })
        .collect()
}

fn tutorial() -> PathBuf {
    root().join("docs/tutorial")
}

/// The pages whose commands run in the tutorial's folder, and the other files there.
fn pages_and_models() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let all = files(&tutorial()).into_iter().chain([root().join("docs/from-mocha.md")]);
    all.partition(|path| path.extension().is_some_and(|extension| extension == "md"))
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let (pages, models) = pages_and_models();
    let copy = tempfile::tempdir().unwrap();
    for model in models {
        let target = copy.path().join(model.strip_prefix(tutorial()).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(model, target).unwrap();
    }
    let has_python =
        need(find_program(&["python3"], None), "python3", ".ci/run installs it").is_some();
    for page in pages {
        if has_python || !fs::read_to_string(&page).unwrap().contains("-- python3") {
            run_page(&page, copy.path());
        }
    }
    for written in ["light.svg", "report.html"] {
        assert!(copy.path().join(written).is_file(), "{written}");
    }
}

#[test]
fn every_listing_is_part_of_a_file() {
    let (mut pages, mut models) = pages_and_models();
    pages.push(root().join("docs/modelling.md"));
    models.push(root().join("docs/modelling/transfer.rm"));
    let models: Vec<String> = models.iter().filter_map(|it| fs::read_to_string(it).ok()).collect();
    let mut listings = 0;
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
        for (_, code) in
            blocks.filter(|(language, _)| !["console", "sh"].contains(&language.trim()))
        {
            assert!(models.iter().any(|it| it.contains(code)), "{}:\n{code}", page.display());
            listings += 1;
        }
    }
    assert!(listings > 0);
}

#[test]
fn the_models_are_formatted() {
    let output = refine_in(&tutorial(), "fmt --check .");
    assert!(output.status.success(), "{output:?}");
}
