//! The formatter's style, and what it keeps.

use refine_lang::diagnostic::codes;
use refine_lang::format;
use refine_lang::sketch::FileKind;
use refine_lang::source::Sources;

use crate::docs::examples;
use crate::support::*;

fn formatted_bytes(bytes: &[u8], kind: FileKind) -> Vec<u8> {
    let run = |bytes: &[u8]| format::file("m.rm", bytes, kind, &mut Sources::default()).unwrap();
    let once = run(bytes);
    assert_eq!(String::from_utf8_lossy(&run(&once)), String::from_utf8_lossy(&once), "unstable");
    once
}

fn formatted(text: &str) -> String {
    String::from_utf8(formatted_bytes(text.as_bytes(), FileKind::Model)).unwrap()
}

pub fn refused(bytes: &[u8]) -> Loaded {
    let mut sources = Sources::default();
    let diagnostics = format::file("m.rm", bytes, FileKind::Model, &mut sources).unwrap_err();
    Loaded { module: None, sources, diagnostics }
}

#[test]
fn a_crammed_file_is_laid_out() {
    insta::assert_snapshot!(formatted(
        "\n\nconst N=4 type t:array(0..N-1)of{a,b}def f(x)=x+ -1 module M ( n ) external e:event \
         interface x:bool;y :(0..3)private z:t event atom A controls x,y reads x , y,e awaits e \
         init\n[ ]true->x':=~ ~false;y' :=- -1 update\n\n[]go :e ?&(y*1>0)->y':=f (y)[]default-> \
         endatom lazy atom controls z init\nupdate\n[]true->forall i z ' [ i ]:=a endatom \
         endmodule R:=hide x in for i in(0..1):M (i) [x,y:=x,y [i]]endfor||next (M(N/2))endhide\n\n\n"
    ));
}

#[test]
fn further_lines_follow_their_brackets() {
    insta::assert_snapshot!(formatted(
        "type t : {\na,\n-- the last\nb\n}\nmodule M\ninterface x : bool;\ny : bool\natom\ncontrols x,\n\
         y\nreads x\nupdate\n[] x\n& x ->\nx' := if x\nthen x\nelse\n~x\nfi;\ny' := x\nendatom\n\
         endmodule\nR :=\nhide x in\nM[x,\ny := x, z]\n|| (\nM\n)\nendhide\n"
    ));
}

#[test]
fn comments_and_directives_stay_where_they_are() {
    insta::assert_snapshot!(formatted(
        "  #define N  2 -- two\n/* a\n     b */ module M -- heading\n\n\t#foreach i = (0 .. $N)\n\
         interface x_$i,$i_y.z:(0..$N-1) /* inline */ ;\n   #endforeach\n-- #define M 1\n\
         atom controls/**/x_0 update\n-- above\n[] true -> -- why\nx_0' := $N/2-$N\n-- last\n\n\
         endatom\n-- end\nendmodule\n-- after"
    ));
}

#[test]
fn columns_that_were_lined_up_stay_so() {
    insta::assert_snapshot!(formatted(
        "module M\nprivate x:bool      -- one\n                    -- more\nprivate long:bool   -- two\n\
         atom controls x\ninit [] true -> x' := true\nupdate [] a:   x       -> x' := x\n       \
         [] bcd: x&x&x&x -> x' := x\n[] x    -> x' := x\nendatom\nendmodule\n"
    ));
}

#[test]
fn properties_keep_their_operators() {
    let text = "const K=1;inv \"a\"~(x=1&y);atl \"b\"\n<< A,B >>F(x)&[[]] G (y);ltl x~>y'  with fair atom A;";
    let tidy = formatted_bytes(text.as_bytes(), FileKind::Properties);
    insta::assert_snapshot!(String::from_utf8(tidy).unwrap());
}

#[test]
fn an_ascription_is_spaced_in_a_property_too() {
    let tidy = formatted_bytes(b"inv (forall i in T: (x+i:T)<y);", FileKind::Properties);
    assert_eq!(String::from_utf8(tidy).unwrap(), "inv (forall i in T: (x + i : T) < y);\n");
}

#[test]
fn a_definition_among_properties_needs_no_semicolon() {
    let tidy = "type t : (0..1)\nconst K = 1\ndef f = exists i in t : x[i]\ninv f;\n";
    let crammed = tidy.replace('\n', " ");
    assert_eq!(formatted_bytes(crammed.as_bytes(), FileKind::Properties), tidy.as_bytes());
}

#[test]
fn lemmas_keep_their_rules() {
    insta::assert_snapshot!(formatted(
        "A:=\nB\n||C lemma a :A refines (B||C) under trace\nby assume-guarantee b,c(1)\n\
         lemma b:   A[x:=y]  refines B\nlemma cde: A||B||C  refines B by induction on n invariant(I)"
    ));
}

#[test]
fn a_crammed_process_is_laid_out() {
    insta::assert_snapshot!(formatted(
        "type m:{A,B(n:int(-1..3),ok:bool=true)}process P(type T,n)external i:event of T shared x:list(n+1)of m=\
         {B(n:1)};t:timer(1s..2s)def f(y)=y is B&{y}-{A}=empty proc p(v){x:=tail(x)}strong fair action a(v in T,\
         w in{A})after t when(v=v)&-1<x[0] .n{e!(B(n:-1,ok:false));if(v in{v}){}else{assert(~v);p(v)};stop t}on i(v){\
         either{return}or{may\"x\"{let y=(v:T);x[0].n:=head(x).n}}}on in{for in in bool{e!}}endprocess \
         R(type T):=P(set of T,2)"
    ));
}

#[test]
fn blocks_are_indented_by_their_braces() {
    insta::assert_snapshot!(formatted(
        "process P\n\nprivate a : bool = true;\nb : bool = true\naction long(x in bool)\nwhen a\n& b {\n\n-- first\n\
         if a\n& b {\na := if b\nthen a\nelse b\nfi;\nb := {\na,\nb\n} = s\n\n} else if b { a := b }\nelse {\n\
         for i in (0..1) { choose y in s where y {\ne!(y)\n-- last\n} }\neither\n{\nreturn\n}\nor { }\n}\n}\n\
         action b    when a { }\naction long when b { }\n-- end\nendprocess\nM := P\n\
         module A\natom controls x\ndef f = x\nupdate\n[] for r in T : go : f ->\ne!(r)\nendatom\ndef g = x\nendmodule"
    ));
}

#[test]
fn the_processes_of_the_project_are_in_style() {
    let paths = ["tests/processes", "lang/std"].map(|it| models_in(&workspace().join(it))).concat();
    assert!(paths.len() >= 10);
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(formatted(&text), text, "{}", path.display());
    }
}

#[test]
fn a_definition_among_properties_may_hold_data() {
    let tidy = "type t : list N of symmetric N\ndef f = m is Data & 1 < count x in s : x.ok\n\
                inv AG (f | Data(n: 1) in {m}) & head(q).n = 0;\n";
    let crammed = tidy.replace('\n', " ");
    assert_eq!(formatted_bytes(crammed.as_bytes(), FileKind::Properties), tidy.as_bytes());
}

#[test]
fn the_manual_is_in_style() {
    for (name, text) in examples() {
        assert_eq!(formatted(&text).trim_end(), text, "{name}");
    }
}

#[test]
fn encodings_and_line_endings_are_kept() {
    let (messy, tidy) = ("module  M -- é😀\nendmodule\n", "module M  -- é😀\nendmodule\n");
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        assert_eq!(formatted_bytes(&encode(messy), FileKind::Model), encode(tidy));
    }
    assert_eq!(formatted("-- \u{fffd} is no loss\n"), "-- \u{fffd} is no loss\n");
    assert_eq!(formatted(" \n"), "");
}

#[test]
fn a_line_break_of_any_kind_ends_a_directive_even_within_a_comment() {
    for ending in ["\n", "\r"] {
        let text = format!("#define N 1 /*{ending}*/ module M endmodule");
        assert_eq!(load(&formatted(&text)).name, load(&text).name);
    }
}

#[test]
fn what_would_be_damaged_is_refused() {
    let latin_1 = refused(b"-- d\xe9j\xe0\nmodule  M endmodule");
    let half_operator = refused(b"#define Less <\nconst B = 1 $Less= 2");
    insta::assert_snapshot!(latin_1.rendered() + &half_operator.rendered());
    assert_eq!(refused(b"module M atom endmodule").codes(), [codes::SYNTAX]);
}
