//! Text as people save it, the preprocessor, and module references.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use refine_lang::diagnostic::codes;
use refine_lang::{Files, Loader, Settings, print};

use crate::support::*;

const PLAIN: &str = "#define N 2 -- é
/* #define N 3
   $nothing */
module M
#foreach i = (1..$N)
#foreach s = {a, b}
  external x_$i_$s : (0..$N*$i) -- #endforeach
#endforeach
#endforeach
endmodule
";

fn from_bytes(bytes: Vec<u8>) -> Loaded {
    let files = Memory(vec![("m.rm".into(), bytes)]);
    Loaded::by(Loader::new(Settings::default(), Box::new(files)), "m.rm", None)
}

#[test]
fn loops_nest_and_paste_into_names() {
    let expected = ["x_1_a : (0..2)", "x_1_b : (0..2)", "x_2_a : (0..4)", "x_2_b : (0..4)"];
    assert_eq!(declarations(&load(PLAIN)), expected.map(|line| format!("external {line}")));
    assert!(Loaded::new(&[("m.rm", PLAIN)], None, defining("N", "0")).clean().vars.is_empty());
}

#[test]
fn a_value_is_pasted_as_text() {
    let text = "#define A 1+1\n#define B $A*3\n#define C -2\n\
                module M external x : (0..$B); y : (0..1-$C) endmodule";
    assert_eq!(declarations(&load(text)), ["external x : (0..4)", "external y : (0..3)"]);
}

#[test]
fn every_way_of_saving_gives_the_same_module() {
    let expected = print::module(&load(PLAIN));
    let utf16 = format!("\u{feff}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        PLAIN.replace('\n', "\r\n").into_bytes(),
        PLAIN.replace('\n', "\r").into_bytes(),
        PLAIN.replace(' ', "\t").into_bytes(),
        PLAIN.replace(' ', "\u{a0}").into_bytes(),
        PLAIN.trim_end().into(),
        format!("\u{feff}{PLAIN}\x1a").into_bytes(),
        PLAIN.chars().map(|latin1| latin1 as u8).collect(),
        utf16,
    ] {
        assert_eq!(print::module(&from_bytes(bytes).clean()), expected);
    }
}

#[test]
fn a_place_is_where_the_user_wrote_it() {
    for ending in ["\n", "\r\n", "\r"] {
        let loaded = Loaded::text(&PLAIN.replace("(0..$N*$i)", "t$i").replace('\n', ending));
        let span = loaded.diagnostics[0].labels[0].0;
        let place = loaded.sources.locate(span);
        assert_eq!((place.line, place.column, loaded.sources.snippet(span)), (7, 22, "t$i"));
    }
}

#[test]
fn a_file_alone_means_its_namesake_or_its_only_root() {
    let chosen = |path, text: &str| {
        let loaded = Loaded::new(&[(path, text)], None, Settings::default());
        loaded.module.as_ref().map(|module| module.name.clone()).ok_or(loaded.codes())
    };
    let two = "module Part endmodule module Other endmodule";
    assert_eq!(chosen("dir/PART.rm", two), Ok("Part".into()));
    assert_eq!(chosen("x.rm", two), Err(vec![codes::WHICH_MODULE]));
    assert_eq!(chosen("x.rm", &format!("{two} Top := Part || Other")), Ok("Top".into()));
    assert_eq!(chosen("part.rm", &format!("{two} part := Other")), Ok("part".into()));
    assert_eq!(chosen("f.rm", "module F(n) endmodule Top := F(1)"), Ok("Top".into()));
    assert_eq!(chosen("x.rm", "-- nothing"), Err(vec![codes::WHICH_MODULE]));
}

#[test]
fn a_file_is_read_and_reported_once() {
    struct Counting(Rc<Cell<usize>>);
    impl Files for Counting {
        fn read(&self, _: &Path) -> std::io::Result<Vec<u8>> {
            self.0.set(self.0.get() + 1);
            Ok(b"module A endmodule B := A[x := y] C := B".to_vec())
        }
    }
    let reads = Rc::new(Cell::new(0));
    let mut loader = Loader::new(mocha(), Box::new(Counting(reads.clone())));
    for name in ["A", "B", "C", "C"] {
        assert_eq!(loader.module(Path::new("m.rm"), Some(name)).unwrap().name, name);
    }
    assert_eq!((reads.get(), loader.finish().1.len()), (1, 1));
}

#[test]
fn a_define_needs_only_one_of_the_files() {
    let files = [("a.rm", "module A endmodule"), ("m.rm", PLAIN)];
    let mut both = loader(&files, defining("N", "1"));
    both.module(Path::new("a.rm"), None).unwrap();
    assert_eq!(Loaded::by(both, "m.rm", None).clean().vars.len(), 2);
    assert_eq!(Loaded::new(&files, None, defining("N", "1")).codes(), [codes::UNUSED_DEFINE]);
}

#[test]
fn the_standard_library_is_one_from_every_folder() {
    let files = [
        ("m.rm", "import \"std/channels.rm\" import \"sub/n.rm\" M := Fifo(bool, 1)"),
        ("sub/n.rm", "import \"std/channels.rm\""),
    ];
    let loaded = Loaded::new(&files, Some("M"), Settings::default());
    assert_eq!(declarations(&loaded.clean())[0], "external put : event of bool");
    let named = Loaded::by(loader(&[], Settings::default()), "std/lock.rm", Some("Lock(bool)"));
    assert_eq!(declarations(&named.clean())[0], "interface acquire : event of bool");
}

#[test]
fn a_file_of_the_user_comes_before_the_standard_library() {
    let files = [
        ("m.rm", "import \"std/queue.rm\" import \"std/lock.rm\" M := Queue L := Lock(bool)"),
        ("std/queue.rm", "module Queue external own : bool endmodule"),
    ];
    let loaded = Loaded::new(&files, Some("M"), Settings::default());
    assert_eq!(declarations(&loaded.clean()), ["external own : bool"]);
    let locked = |path: &Path| match path.starts_with("std") {
        true => Err(std::io::ErrorKind::PermissionDenied.into()),
        false => Ok(b"import \"std/queue.rm\" M := Queue(bool, 1)".to_vec()),
    };
    let loaded = Loaded::by(Loader::new(Settings::default(), Box::new(locked)), "m.rm", None);
    assert_eq!(loaded.codes(), [codes::UNREADABLE]);
}
