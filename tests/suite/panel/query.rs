//! OSCQuery, and who is let in.

use super::{PATCH, agent, start};
use crate::live::{TIMEOUT, wait_until};
use rosc::{OscMessage, OscPacket, OscType};
use serde_json::{Value, json};
use std::net::TcpStream;
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

pub fn get(url: &str) -> (u16, Value) {
    let mut response = agent().get(url).call().unwrap();
    let text = response.body_mut().read_to_string().unwrap();
    (response.status().into(), serde_json::from_str(&text).unwrap_or_default())
}

pub fn connect(url: &str, path: &str, origin: Option<&str>) -> Option<WebSocket<TcpStream>> {
    let mut request = format!("{}{path}", url.replace("http", "ws")).into_client_request().unwrap();
    request
        .headers_mut()
        .extend(origin.map(|origin| (tungstenite::http::header::ORIGIN, origin.parse().unwrap())));
    let stream = TcpStream::connect(request.uri().authority().unwrap().as_str()).unwrap();
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    tungstenite::client(request, stream).ok().map(|(socket, _)| socket)
}

pub fn next_osc(socket: &mut WebSocket<TcpStream>) -> (String, Vec<OscType>) {
    loop {
        if let Message::Binary(bytes) = socket.read().unwrap()
            && let OscPacket::Message(message) = rosc::decoder::decode_udp(&bytes).unwrap().1
        {
            return (message.addr, message.args);
        }
    }
}

#[test]
fn the_tree_has_types_ranges_and_present_values() {
    let (_stage, live, url) = start(PATCH);
    assert_eq!(get(&format!("{url}?HOST_INFO")).1["OSC_PORT"], live.port);
    live.send("/deck/mode", &[2.into()]);
    live.send("/say", &["hi".into(), 1.into()]);
    let tree = wait_until("the patch has answered", || {
        Some(get(&url).1["CONTENTS"].take()).filter(|it| it["echo"].is_object())
    });
    assert_eq!(
        Vec::from_iter(tree.as_object().unwrap().keys()),
        ["deck", "echo", "fire", "level", "mute", "say"]
    );
    let level = json!({ "FULL_PATH": "/level", "TYPE": "f", "ACCESS": 3, "RANGE": [{ "MIN": 0.0, "MAX": 1.0 }], "VALUE": [0.0] });
    assert_eq!(tree["level"], level);
    // Apps show a description in place of the name.
    assert_eq!(tree["say"], json!({ "FULL_PATH": "/say", "TYPE": "f", "ACCESS": 2 }));
    assert_eq!(
        tree["echo"],
        json!({ "FULL_PATH": "/echo", "TYPE": "sf", "ACCESS": 1, "VALUE": ["hi", 1.0] })
    );
    assert_eq!(get(&format!("{url}deck/mode?VALUE")), (200, json!({ "VALUE": [2] })));
    assert_eq!(get(&format!("{url}mute?TYPE")), (200, json!({ "TYPE": "T" })));
    assert_eq!(
        ["nothing", "level?COLOUR", "fire?VALUE"].map(|path| get(&format!("{url}{path}")).0),
        [404, 400, 204]
    );
}

#[test]
fn a_parameter_has_its_label_and_its_present_range() {
    let (_stage, live, url) =
        start(&PATCH.replace("@receive level", "@receive level @label Main level"));
    assert_eq!(get(&format!("{url}level?DESCRIPTION")).1, json!({ "DESCRIPTION": "Main level" }));
    let mut socket = connect(&url, "", None).unwrap();
    // Once this is answered, the socket hears of changes.
    socket.send(json!({ "COMMAND": "LISTEN", "DATA": "/level" }).to_string().into()).unwrap();
    next_osc(&mut socket);
    live.send("/deck/mode", &["number".into(), 7.into()]);
    live.send("/level", &["range".into(), (-2).into(), 5.into()]);
    while !socket.read().unwrap().to_text().is_ok_and(|text| text.contains("PATH_CHANGED")) {}
    let range = |path| get(&format!("{url}{path}?RANGE")).1["RANGE"][0].take();
    wait_until("the range follows", || {
        (range("level") == json!({ "MIN": -2.0, "MAX": 5.0 })).then_some(())
    });
    assert_eq!(range("deck/mode"), json!({ "MIN": 0, "MAX": 6 }));
}

#[test]
fn a_socket_listens_sets_and_hears_of_reloads() {
    let (stage, live, url) = start(PATCH);
    let mut socket = connect(&url, "", None).unwrap();
    let command = |name: &str, address: &str| {
        Message::text(json!({ "COMMAND": name, "DATA": address }).to_string())
    };
    let osc = |address: &str, value: f32| {
        let message = OscMessage { addr: address.into(), args: vec![value.into()] };
        Message::binary(rosc::encoder::encode(&OscPacket::Message(message)).unwrap())
    };
    socket.send(command("LISTEN", "/echo")).unwrap();
    socket.send(command("LISTEN", "/level")).unwrap();
    assert_eq!(next_osc(&mut socket), ("/level".into(), vec![0.0_f32.into()]));
    live.send("/level", &[0.5_f32.into()]);
    assert_eq!(next_osc(&mut socket), ("/level".into(), vec![0.5_f32.into()]));
    for message in [command("IGNORE", "/level"), osc("/level", 1.0), osc("/say", 3.0)] {
        socket.send(message).unwrap();
    }
    assert_eq!(next_osc(&mut socket), ("/echo".into(), vec![3.0_f32.into()]));
    stage.write("main.wire", "[r /other]");
    while get(&format!("{url}other")).0 != 200 {}
    assert!(socket.read().unwrap().into_text().unwrap().contains("PATH_CHANGED"));
}

#[test]
fn other_sites_are_refused_and_a_page_that_reads_nothing_holds_nobody_up() {
    let (_stage, live, url) = start(PATCH);
    for path in ["", "santoor/panel"] {
        assert!(connect(&url, path, Some("http://other.test")).is_none());
    }
    assert_eq!(agent().get(&url).header("host", "other.test").call().unwrap().status(), 403);

    let mut deaf = connect(&url, "santoor/panel", Some(url.trim_end_matches('/'))).unwrap();
    deaf.send(Message::text(r#"{"typed": "pd dsp 0; say 1"}"#)).unwrap();
    assert_eq!(live.next_print(), "said: 1");
    live.hear("nothing receives /pd");
    for count in 0..300 {
        live.send("/say", &[count.into(), "x".repeat(400).into()]);
        assert!(live.next_print().starts_with(&format!("said: {count} ")));
    }
    assert_eq!(get(&format!("{url}level?VALUE")).0, 200);
    live.stop();
}
