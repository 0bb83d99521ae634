//! OSC into and out of `santoor run`, on loopback ports of the test's own.

use crate::live::{Live, TIMEOUT};
use crate::stage::Stage;
use rosc::{OscMessage, OscPacket, OscType};
use std::io::Write;
use std::net::{TcpStream, UdpSocket};
use std::time::{Duration, SystemTime};

fn start(patch: &str, flags: &str) -> (Stage, Live) {
    let stage = Stage::new("");
    stage.write("main.wire", patch);
    let live =
        Live::start(&mut stage.command(format!("run main.wire --device null {flags}").trim()));
    (stage, live)
}

fn game() -> (UdpSocket, String) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    let flag = format!("--osc-out {}", socket.local_addr().unwrap());
    (socket, flag)
}

fn receive(socket: &UdpSocket) -> (String, Vec<OscType>) {
    let mut bytes = [0; 1000];
    let length = socket.recv(&mut bytes).unwrap();
    let (_, OscPacket::Message(OscMessage { addr, args })) =
        rosc::decoder::decode_udp(&bytes[..length]).unwrap()
    else {
        panic!("a bundle")
    };
    (addr, args)
}

#[test]
fn every_target_gets_what_the_patch_sends_and_no_echo() {
    let ((first, one), (second, other)) = (game(), game());
    let patch = "[r /in] -> [list prepend go] -> [list trim] -> [s /out]";
    let (_stage, live) = start(patch, &format!("{one} {other}"));
    let words = [7.into(), 0.5_f32.into(), 4_000_000_000_i64.into(), "é".into()];
    live.send("/in", &words);
    for socket in [&first, &second] {
        assert_eq!(receive(socket), ("/out".into(), [&["go".into()], &words[..]].concat()));
    }
    live.send("/santoor/status", &[]);
    let (address, figures) = receive(&first);
    assert_eq!((&*address, figures.len(), &figures[2]), ("/santoor/status", 5, &OscType::Int(2)));

    let (_stage, live) = start(patch, &format!("{one} --osc-floats"));
    live.send("/in", &[7.into()]);
    assert_eq!(receive(&first).1, ["go".into(), 7_f32.into()]);
}

#[test]
fn send_reaches_a_patch_by_udp_and_tcp_takes_either_framing() {
    let (stage, live) = start("[r /in] -> [print]", "--osc-tcp 0");
    stage.santoor(&format!("send --to {} /in word -3 0.25", live.port)).expect(0, &[]);
    assert_eq!(live.next_print(), "print: word -3 0.25");
    let address = live.announcement.split_once("TCP on ").unwrap().1.split(',').next().unwrap();
    assert!(address.starts_with("127.0.0.1:"));
    stage.santoor(&format!("send --tcp --to {address} /in 1")).expect(0, &[]);
    assert_eq!(live.next_print(), "print: 1");
    TcpStream::connect(address).unwrap().write_all(b"\xC0/in\0,i\0\0\0\0\0\xDB\xDC\xC0").unwrap();
    assert_eq!(live.next_print(), "print: 192");
    TcpStream::connect(address).unwrap().write_all(b"\0\xFF\xFF\xFF").unwrap();
    live.hear("over the limit");
    stage.santoor("send in").expect(2, &["starts with /"]);
}

#[test]
fn the_network_reaches_no_engine_canvas_array_or_private_name() {
    let patch = "array wave 1 = 5\nsub inner\n[loadbang] -> [f $0] -> [print id]\n[r $0-secret] -> [print secret]\nend
        [sig~ 1] -> level = [snapshot~] -> [print level]
        [r /ask] -> [delay 20] -> (level, [array get wave])\n[r /ask] -> [delay 30] -> [array get wave] -> [print wave]
        [r pd-dsp-stopped] -> [print stopped]";
    let (_stage, live) = start(patch, "");
    assert_eq!(live.next_print(), "id: 1003");
    live.send("/pd/dsp", &[0.into()]);
    live.send("/pd", &["quit".into()]);
    live.send("/pd-inner", &["clear".into()]);
    live.send("/wave", &[0.into(), 9.into()]);
    ["/1003-secret", "/*-secret", "/w?ve/const", "/ask"]
        .iter()
        .for_each(|address| live.send(address, &[]));
    assert_eq!([live.next_print(), live.next_print()], ["level: 1", "wave: 5"]);
    live.stop().expect(
        0,
        &["nothing receives /pd/dsp", "nothing receives /pd-inner", "nothing receives /wave"],
    );
}

#[test]
fn a_late_bundle_runs_at_once_and_one_far_ahead_is_refused() {
    let (_stage, live) = start("[r /in] -> [print]", "");
    live.send_at(SystemTime::now() - Duration::from_secs(5), "/in");
    assert_eq!(live.next_print(), "print: bang");
    live.hear("time tags had passed: 1");
    live.send_at(SystemTime::now() + Duration::from_secs(90_000), "/in");
    live.hear("check the sender's clock");
}
