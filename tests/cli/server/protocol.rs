//! Starting, stopping, and requests that are wrong.

use serde_json::{Value, json};

use super::client::{Client, end_of};

#[test]
fn it_follows_the_life_cycle() {
    let mut client = Client::launch(&[], "lsp --stdio");
    assert_eq!(client.request("textDocument/hover", json!({})).unwrap_err().code, -32002);
    let capabilities = &client.initialize()["capabilities"];
    for feature in ["definition", "hover", "completion", "documentSymbol", "documentFormatting"] {
        assert!(!capabilities[format!("{feature}Provider")].is_null(), "{feature}");
    }
    assert_eq!(client.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(client.request("textDocument/hover", json!({})).unwrap_err().code, -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn leaving_without_shutdown_is_exit_code_1() {
    let mut client = Client::start(&[]);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(1));
    assert_eq!(Client::start(&[]).exit_code(), Some(1));
    assert_eq!(Client::launch(&[], "lsp").exit_code(), Some(1));
}

#[test]
fn wrong_messages_do_no_harm() {
    let mut client = Client::start(&[]);
    assert_eq!(client.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(client.request("textDocument/hover", json!({"x": 1})).unwrap_err().code, -32602);
    client.notify("textDocument/didOpen", json!(7));
    client.notify("$/cancelRequest", json!({"id": 1}));
    client.change("unopened.rm", json!([{"text": ""}]));
    let far = json!({"line": 99, "character": 99});
    assert_eq!(client.ask("hover", "unopened.rm", json!({"position": far})), Value::Null);
    client.open("m.rm", "module M");
    let version = client.change(
        "m.rm",
        json!([{"range": {"start": far, "end": end_of("")}, "text": " endmodule"}]),
    );
    assert!(client.diagnostics("m.rm", Some(version)).is_empty());
}

#[test]
fn formatting_replaces_the_buffer_unless_it_is_broken() {
    let mut client = Client::start(&[]);
    let options = json!({"options": {"tabSize": 8, "insertSpaces": false}});
    let mut edits = |text: &str| {
        client.open("m.rm", text);
        client.ask("formatting", "m.rm", options.clone())
    };
    let (messy, tidy) = ("module  M\r\nendmodule -- 😀", "module M\r\nendmodule  -- 😀\r\n");
    assert_eq!(
        edits(messy),
        json!([{"range": {"start": end_of(""), "end": end_of(messy)}, "newText": tidy}])
    );
    assert_eq!(edits(tidy), json!([]));
    assert_eq!(edits("module  M"), Value::Null);
}

#[test]
fn every_request_is_answered_while_a_file_is_typed() {
    let text = include_str!("../models/untidy.rm");
    let mut client = Client::start(&[]);
    let mut version = client.open("m.rm", "");
    for (at, character) in text.char_indices() {
        let (start, end) = (end_of(&text[..at]), end_of(&text[..=at]));
        version = client
            .change("m.rm", json!([{"range": {"start": start, "end": start}, "text": character}]));
        for method in ["definition", "hover", "completion", "documentSymbol"] {
            client.ask(method, "m.rm", json!({"position": end}));
        }
    }
    let typed = client.diagnostics("m.rm", Some(version));
    let version = client.open("whole.rm", text);
    let place = |it: &Value| (it["code"].clone(), it["range"].clone());
    assert!(typed.len() > 5);
    assert!(
        typed.iter().map(place).eq(client.diagnostics("whole.rm", Some(version)).iter().map(place))
    );
}
