//! `refine fmt`, on real files.

use std::fs;
use std::path::Path;

use refine_lang::syntax::{Token, lex};
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{folder, rows, run_in};

const MESSY: &str = "module  M endmodule";
const TIDY: &str = "module M\nendmodule\n";

pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn text(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn check_only_reports() {
    let files = folder_with(&[("a.rm", MESSY), ("b.rm", TIDY)]);
    let ran = run_in(files.path(), "fmt --check a.rm b.rm");
    assert_eq!((ran.code, &*ran.stdout), (1, "would format a.rm\n1 file already formatted\n"));
    assert_eq!(text(&files, "a.rm"), MESSY);
    let object = run_in(files.path(), "fmt a.rm b.rm a.rm --json").json();
    assert_eq!((&object["changed"], &object["unchanged"]), (&json!(["a.rm"]), &json!(1)));
    assert_eq!(text(&files, "a.rm"), TIDY);
    assert_eq!(run_in(files.path(), "fmt --check a.rm b.rm").code, 0);
}

#[test]
fn a_bad_file_is_left_alone_and_stops_no_other() {
    let files = folder_with(&[("broken.rm", "module  M"), ("good.rm", MESSY)]);
    let latin_1 = b"module  M endmodule -- \xe9";
    fs::write(files.path().join("latin.rm"), latin_1).unwrap();
    let object = run_in(files.path(), "fmt broken.rm latin.rm absent.rm good.rm --json").json();
    let codes: Vec<_> =
        object["diagnostics"].as_array().unwrap().iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["lang::syntax", "lang::unformattable", "lang::unreadable"]);
    assert_eq!(object["verdict"], "error");
    assert_eq!(fs::read(files.path().join("latin.rm")).unwrap(), latin_1);
    assert_eq!((&*text(&files, "broken.rm"), &*text(&files, "good.rm")), ("module  M", TIDY));
    assert_eq!(fs::read_dir(files.path()).unwrap().count(), 3);
}

#[test]
fn a_folder_stands_for_the_models_below_it() {
    let files = folder_with(&[("x/y/a.rm", MESSY), ("x/.old/b.rm", MESSY), ("x/z/c.txt", MESSY)]);
    assert_eq!(run_in(files.path(), "fmt x").code, 0);
    assert_eq!(
        ["x/y/a.rm", "x/.old/b.rm", "x/z/c.txt"].map(|it| text(&files, it)),
        [TIDY, MESSY, MESSY]
    );
    assert_eq!(run_in(files.path(), "fmt --check x/z").code, 2);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let files = folder_with(&[("real/a.rm", MESSY), ("locked.rm", MESSY)]);
    let path = |name: &str| files.path().join(name);
    fs::set_permissions(path("real/a.rm"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::set_permissions(path("locked.rm"), fs::Permissions::from_mode(0o444)).unwrap();
    symlink("real/a.rm", path("link.rm")).unwrap();
    let ran = run_in(files.path(), "fmt link.rm locked.rm");
    assert!(ran.code == 2 && ran.stderr.contains("cannot write `locked.rm`"), "{}", ran.stderr);
    assert!(path("link.rm").is_symlink());
    assert_eq!(path("real/a.rm").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!((&*text(&files, "real/a.rm"), &*text(&files, "locked.rm")), (TIDY, MESSY));
}

#[test]
fn the_examples_are_formatted_and_lint_clean() {
    for line in ["fmt --check examples", "lint examples"] {
        let ran = run_in(&folder(""), line);
        assert_eq!(ran.code, 0, "refine {line}\n{}{}", ran.stdout, ran.stderr);
    }
}

fn comments(path: &Path) -> Vec<String> {
    let bytes = fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let comments = lex(&text).filter(|(token, _)| *token == Token::Comment);
    comments.map(|(_, bytes)| text[bytes].trim_end().to_owned()).collect()
}

#[test]
fn mochas_own_models_keep_their_states_and_comments() {
    let Some(mocha) = crate::needs::shared("mocha") else { return };
    let copy = tempfile::tempdir().unwrap();
    let entries =
        |path: &Path| fs::read_dir(path).into_iter().flatten().map(|it| it.unwrap().path());
    let mut formatted = 0;
    for original in entries(&mocha).flat_map(|path| entries(&path)) {
        if original.extension().is_none_or(|extension| extension != "rm" && extension != "spec") {
            continue;
        }
        let name = original.strip_prefix(&mocha).unwrap();
        let (path, bytes) = (copy.path().join(name), fs::read(&original).unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &bytes).unwrap();
        let run =
            |command: &str| run_in(copy.path(), &format!("{command} {}", name.display())).code;
        if str::from_utf8(&bytes).is_ok() {
            assert_eq!((run("fmt"), run("fmt --check")), (0, 0), "{name:?}");
            formatted += usize::from(fs::read(&path).unwrap() != bytes);
        } else {
            assert_eq!((run("fmt"), fs::read(&path).unwrap()), (2, bytes), "{name:?}");
        }
        assert_eq!(comments(&path), comments(&original), "{name:?}");
    }
    let counts = rows(&mocha.join("expected.tsv"));
    let counts: Vec<_> = counts.iter().filter(|row| row[0].starts_with("reach")).collect();
    for row in &counts {
        let object = run_in(copy.path(), &format!("{} --json", row[0])).json();
        assert_eq!(object["states"], row[1].as_str(), "{}", row[0]);
    }
    assert!(formatted >= 10 && counts.len() >= 10);
}
