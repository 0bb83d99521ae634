//! The protocol's own rules.

use super::editor::{Editor, edited};
use serde_json::json;

#[test]
fn a_bad_message_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::new(&[]);
    for (body, code) in
        [("{", -32700), ("[]", -32600), (r#"{"id": 1.5, "method": "shutdown"}"#, -32600)]
    {
        editor.send(body);
        assert_eq!(editor.wait_for(|_| true)["error"]["code"], code, "{body}");
    }
    let closed = json!({ "textDocument": { "uri": editor.uri("closed.wire") } });
    for (method, params, code) in [
        ("textDocument/levitate", json!({}), -32601),
        ("textDocument/hover", json!({ "position": "here" }), -32602),
        ("textDocument/documentSymbol", closed, -32803),
    ] {
        assert_eq!(editor.request(method, params).unwrap_err()["code"], code, "{method}");
    }
    editor.notify("textDocument/didOpen", json!(3));
    let mut params = editor.type_in("main.wire", "[f]");
    assert!(editor.shown[0].contains("didOpen"), "{:?}", editor.shown);
    params["position"] = json!({ "line": 99, "character": 99 });
    assert_eq!(editor.request("textDocument/hover", params), Ok(json!(null)));
    editor.request("shutdown", json!(null)).unwrap();
    editor.notify("exit", json!(null));
    assert_eq!(editor.quit(), Some(0));
    assert_eq!(Editor::new(&[]).quit(), Some(0));
}

#[test]
fn places_hold_in_any_script_and_with_any_line_end() {
    let mut editor = Editor::new(&[("other.wire", "\u{feff}[r é𝄞]\r\n")]);
    editor.type_in("été 1.wire", "\u{feff}{𝄞} -> [ocs~]\r\n{é} -> [sni~]\r\n");
    assert_eq!(editor.marked("été 1.wire"), ["[ocs~]", "[sni~]"]);
    let renamed = editor
        .rename("été 1.wire", "\u{feff}{𝄞} -> [s é|𝄞]\r\n[other]\r\n{; é𝄞 1}\r\n", "ü")
        .unwrap();
    assert_eq!(renamed["été 1.wire"], "\u{feff}{𝄞} -> [s ü]\r\n[other]\r\n{; ü 1}\r\n");
    assert_eq!(renamed["other.wire"], "[r ü]\r\n");
}

#[test]
fn a_text_is_formatted_and_its_symbols_are_listed() {
    let (mut editor, text) =
        (Editor::new(&[]), "array wave 4\r\nsub part\r\nin=[inlet]->[f]\r\nend\r\n");
    let mut params = editor.type_in("main.wire", text);
    params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    let edits = editor.request("textDocument/formatting", params).unwrap();
    assert_eq!(edited(text, &edits), text.replace("in=[inlet]->", "  in = [inlet] -> "));
    let symbols = editor.ask("documentSymbol", "main.wire", text);
    let names = Vec::from_iter(symbols.as_array().unwrap().iter().map(|it| &it["name"]));
    assert_eq!(names, ["wave", "part", "in"]);
    assert_eq!(symbols[2]["containerName"], "part");
}
