//! What is published as files change.

use serde_json::{Value, json};

use super::client::{Client, range_of};

fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|it| it["code"].as_str().unwrap()).collect()
}

#[test]
fn they_follow_the_typing_in_utf_16_columns() {
    let mut client = Client::start(&[]);
    let text = "\u{feff}/* 😀é */ module M external a : boool\r\nendmodule";
    let version = client.open("m.rm", text);
    let found = client.diagnostics("m.rm", Some(version));
    assert_eq!(codes(&found), ["lang::unknown-type"]);
    assert_eq!((&found[0]["range"], &found[0]["severity"]), (&range_of(text, "boool"), &json!(1)));
    assert!(found[0]["message"].as_str().unwrap().contains("help: "));

    let version =
        client.change("m.rm", json!([{"range": range_of(text, "boool"), "text": "bool"}]));
    let found = client.diagnostics("m.rm", Some(version));
    assert_eq!(codes(&found), ["lint::unused-variable"]);
    assert_eq!(
        (&found[0]["range"], &found[0]["severity"]),
        (&range_of(text, "external a"), &json!(2))
    );

    client.tell("didClose", "m.rm");
    assert!(client.diagnostics("m.rm", None).is_empty());
}

#[test]
fn an_import_is_read_from_its_unsaved_buffer() {
    let mut client =
        Client::start(&[("é 100%/lib.rm", "module Old endmodule"), ("top/other.rm", "")]);
    let (top, lib) = ("top/top.rm", "%C3%A9%20100%25/lib.rm");
    let text = "import \"other.rm\"\nimport \"../é 100%/lib.rm\"\nTop := New";
    let version = Some(client.open(top, text));
    assert_eq!(codes(&client.diagnostics(top, version)), ["lang::unknown-module"]);
    client.open(lib, "module New endmodule");
    assert!(client.diagnostics(top, version).is_empty());

    client.change(lib, json!([{"text": "module New"}]));
    let found = client.diagnostics(top, version);
    assert_eq!(codes(&found), ["lang::syntax"]);
    assert_eq!(found[0]["range"]["start"], json!({"line": 1, "character": 7}));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], client.uri(lib));

    client.tell("didClose", lib);
    assert_eq!(codes(&client.diagnostics(top, version)), ["lang::unknown-module"]);
    std::fs::write(client.folder.path().join("é 100%/lib.rm"), "module New endmodule").unwrap();
    client.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
    assert!(client.diagnostics(top, version).is_empty());
}

#[test]
fn imports_that_lead_nowhere_are_errors() {
    let mut client = Client::start(&[("b.rm", "import \"a.rm\""), ("folder/x", "")]);
    for (target, code) in
        [("b.rm", "import-cycle"), ("none.rm", "unreadable"), ("folder", "unreadable")]
    {
        let version = client.open("a.rm", &format!("import \"{target}\""));
        let found = client.diagnostics("a.rm", Some(version));
        assert_eq!(codes(&found), [format!("lang::{code}")]);
        assert_eq!(found[0]["range"]["start"]["character"], 7);
    }
}

#[test]
fn a_buffer_needs_no_file() {
    let mut client = Client::start(&[]);
    let document = json!({"uri": "untitled:Untitled-1", "languageId": "", "version": 1, "text": "const A = 1"});
    client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let symbols = client.request("textDocument/documentSymbol", json!({"textDocument": document}));
    assert_eq!(symbols.unwrap()[0]["name"], "A");
}

#[test]
fn the_dialect_is_an_option() {
    for (line, severity) in [("lsp", 1), ("lsp --mocha", 2)] {
        let mut client = Client::launch(&[], line);
        client.initialize();
        let version = client.open("m.rm", "const A = true | true & false");
        assert_eq!(client.diagnostics("m.rm", Some(version))[0]["severity"], severity);
    }
}
