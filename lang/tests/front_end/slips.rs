//! What people write who come from other languages: one slip gives one error, with a hint that fits.

use std::fmt::Write;

use refine_lang::Settings;

use crate::support::*;

/// A process `M` with one more member, which stands before others.
pub fn with_member(member: &str) -> String {
    format!(
        "type msg : {{A, B(v : int(0..3))}}\nprocess M\n  external i : event of bool\n  \
         interface e : event of int(0..3); a, b : bool = false; n : int(0..3) = 0\n  \
         private s : set of int(0..3) = empty; q : list 2 of int(0..3) = empty; t : timer; m : msg = A\n  \
         {member}\n  action other {{\n    a := b;\n    b := a\n  }}\nendprocess\n"
    )
}

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "n == 0", "a && b", "a || b", "!a", "not a", "a and b", "a or b", "n <> 0", "n /= 0", "n # 0",
    "n =< 1", r"a /\ b", r"a \/ b", r"n \in s", r"n \notin s", r"\A x \in s : a", r"s \cup s = s",
    "n not in s", "n ∈ s", "n mod 2 = 0", "forall x : s", "s = []", "q = <<>>", "q.len() > 0",
    "Len(q) > 0", "q.size > 0", "s.contains(n)", "TRUE", "n in (1..3)", "n in 1..3", "i?", "t",
    "a'", "m is B(v)", "m = msg::A", "a -> n := 1", "self.a", "update",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "n' := 1", "n' = 1", "n = 1", "q[0] = 1", "n += 1", "n++", "n--", "e ! n", "i ? x", "e(1)",
    "send e(1)", "e!(1, 2)", "e!()", "e!", "e := 1", "if a then n := 1 fi", "if (a) n := 1",
    "if a { } elif b { }", "if a { } else n := 1", "if :: a -> n := 1 fi", "while a { n := 1 }",
    "while (a) { n := 1 }", "do :: a -> n := 1 od", "loop { }", "match m { A => n := 1 }", "skip",
    "break", "let mut x = 1", "let x := 1", "let x : bool = true", "let x = 1; x := 2", "var x = 1",
    "n := 1 // it's `one`", "n := 1 // on top", "choose x in s; n := x", "choose x in s where x > 0",
    "choose x in s when x > 0 { }", "n := choose x in s", "n := 1 a := true", "n := 1 if a { }",
    "n := 1, a := true", "n, a := 1, true", "for x in 0..3 { }", "for x in (0..3) : n := x",
    "return n", "await a", "atomic { }", "must { }", "either n := 1 or n := 2", "q.push(n)",
    "start(t)", "t := true", "n := if a { 1 } else { 2 }", "n := a ? 1 : 2", "m := B{v: 1}", "m := B",
    "m := B(1, 2)", "m := B(w: 1)", "n := m.w", "q := [1, 2]", "q := Append(q, 1)", "UNCHANGED n",
    "if a { n := 1", "if a { n := 1;", "n := 1 }",
];

#[rustfmt::skip]
const MEMBERS: &[&str] = &[
    "action go(x : bool) { }", "action go() { }", "action go if a { }", "action update { }",
    "action init { }", "acton go { }", "weak fair action go { }", "on i(x : bool) { }",
    "on i(x, y) { }", "on i?x { }", "on t { }", "on e(x) { }", "proc p(x : bool) { }",
    "fn f(x) { }", "init { n := 0 }", "type r : bool", "// on top",
    "atom controls n update [] true -> n' := 0 endatom", "private x : bool", "private x = 0",
    "private x : bool := true", "private x : Seq(msg) = empty", "private x : Vec<msg> = empty",
    "private x : HashSet<msg> = empty", "private x : Option<msg> = A", "private x : list of msg = empty",
    "private x : set 2 of msg = empty", "private x : [bool; 3] = false", "private x : bool[3] = false",
    "private x : 0..3 = 0", "private x : int = 0", "private x : u8 = 0", "private x : timer(5)",
    "interface x : event(bool)", "private x : bool = false y : bool = false", "byte x = 0",
    "chan c = [2] of {bool}", "private init : bool = true\n  action x when init { }\n  action y { init := a }",
];

#[rustfmt::skip]
const FILES: &[&str] = &[
    "process M\n  action a { }",
    "process P\n  action a {\n    x := 1\n  }\nM := P",
    "process P\n  action a { }\ntype t : bool\nprocess M\nendprocess",
    "process P\n  action a { }\nprocess M\nendprocess",
    "process M\n  action a { }\nendmodule",
    "module M\n  external a : bool\nendprocess",
    "process M {\n  action a {\n    x := 1\n  }\n}\nN := M",
    "process M()\n  action a {\n    x := 1\n  }\nendprocess",
    "process M<T>\nendprocess",
    "module M\n  shared x : bool\nendmodule",
    "module M\n  external a : bool; shared x : bool\nendmodule",
    "module M\n  private x : bool\n  action a {\n    x := true\n  }\nendmodule",
    "action a { }",
    "active proctype P() {\n  x = 1\n}",
    "chan c = [2] of {byte}",
    "mtype = {a, b}",
    "enum Msg { A, B }",
    "fn main() { }",
    "VARIABLES x, y",
    "EXTENDS Naturals",
    "Init == x = 0",
    "type t = bool",
    "type t : {Data(type : bool)}",
    "const N : int = 3",
    "const N = 3;",
    "import std/channels.rm",
    "import \"std/channel.rm\"",
    "import \"std/sockets.rm\"",
    "import \"channels.rm\"",
    "M := Lossy(bool, 2)",
];

#[test]
fn each_slip_has_one_error_and_a_hint() {
    let cases =
        (CONDITIONS.iter().map(|it| (it, with_member(&format!("action go when {it} {{ }}")))))
            .chain(STATEMENTS.iter().map(|it| (it, with_member(&format!("action go {{ {it} }}")))))
            .chain(MEMBERS.iter().map(|it| (it, with_member(it))))
            .chain(FILES.iter().map(|it| (it, it.to_string())));
    let (mut shown, mut poor) = (String::new(), Vec::<&&str>::new());
    for (slip, text) in cases {
        let loaded = Loaded::new(&[("m.rm", &text)], None, Settings::default());
        writeln!(shown, "{}", slip.replace('\n', " ⏎ ")).unwrap();
        for error in &loaded.diagnostics {
            let help = error.help.as_deref().unwrap();
            writeln!(shown, "    {error}: {help}").unwrap();
            poor.extend(
                (help.starts_with("the grammar") || error.labels.is_empty()).then_some(slip),
            );
        }
        poor.extend((loaded.diagnostics.len() != 1).then_some(slip));
    }
    insta::assert_snapshot!(shown);
    assert!(poor.is_empty(), "{poor:?}");
}

#[test]
fn slips_in_several_members_are_all_reported() {
    let text =
        with_member("action x { n = 1 }\n  on i(v) { n++ }\n  fair action y when a && b { }");
    let loaded = Loaded::text(&format!("{text}process N\n  action z {{ skip skip }}\nendprocess"));
    assert_eq!(loaded.diagnostics.len(), 4, "{}", loaded.rendered());
}
