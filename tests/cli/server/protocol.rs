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
fn a_message_that_cannot_be_parsed_gets_an_error_and_ends_nothing() {
    let mut client = Client::launch(&[], "lsp");
    let cases: [(&[u8], Value); 7] = [
        (b"{not json", json!([null, -32700])),
        (b"", json!([null, -32700])),
        (b"\xff\xfe", json!([null, -32700])),
        (b"[1]", json!([null, -32600])),
        (br#"{"id": 7}"#, json!([7, -32600])),
        (br#"{"id": "a", "method": 5}"#, json!(["a", -32600])),
        (br#"{"id": 1.5, "method": "shutdown"}"#, json!([1.5, -32600])),
    ];
    for is_initialized in [false, true] {
        for (body, expected) in &cases {
            client.send_body(body);
            let answer = client.receive_json();
            assert_eq!(json!([answer["id"], answer["error"]["code"]]), *expected);
        }
        client.send_body(br#"{"id": null, "error": {}}"#);
        client.send_bytes(b"hello\r\n\r\nContent-Length: many\r\n\r\n{}");
        client.send_bytes(b"Content-Length: 99999999999999\r\n\r\n{}");
        if !is_initialized {
            client.request("initialize", json!({"capabilities": {}})).unwrap();
        }
    }
    assert_eq!(client.request("shutdown", Value::Null).unwrap(), Value::Null);
    client.notify("exit", Value::Null);
    assert_eq!(client.exit_code(), Some(0));
}

#[test]
fn half_of_a_surrogate_pair_loses_no_edit() {
    let mut client = Client::start(&[]);
    let item = json!({"uri": client.uri("m.rm"), "languageId": "", "version": 1, "text": "TEXT"});
    let open = json!({"method": "textDocument/didOpen", "params": {"textDocument": item}});
    let text = r"module  M endmodule -- \ud83d \ud83d\ude00 \\ud83d";
    client.send_body(open.to_string().replace("TEXT", text).as_bytes());
    let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
    let formatted = &client.ask("formatting", "m.rm", options)[0]["newText"];
    assert_eq!(formatted, "module M\nendmodule  -- \u{fffd} 😀 \\ud83d\n");
}

#[cfg(unix)]
#[test]
fn a_path_that_is_not_escaped_is_served_under_its_own_spelling() {
    for folder in ["[id]", "a|b", "x^{y} é 100%"] {
        let mut client = Client::start(&[(&format!("{folder}/types.rm"), "type bit : (0..1)")]);
        let name = format!("{folder}/m.rm");
        let text = "import \"types.rm\"\ntype pair : array bit of bit\nmodule M external p : pa‸ir endmodule";
        let version = client.open(&name, &text.replace('‸', "").replace("of bit", "of bat"));
        let diagnostics = client.diagnostics(&name, Some(version));
        assert!(diagnostics[0]["message"].as_str().unwrap().contains("`bat`"), "{diagnostics:?}");
        assert_eq!(client.ask_at("definition", &name, text)[0]["uri"], client.uri(&name));
    }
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
