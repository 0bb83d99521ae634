//! OSC's time tags and mistakes, and UDP on loopback ports of the test's own.

use santoor_testkit::Player;
use std::net::UdpSocket;
use std::time::Duration;

fn own_socket() -> (UdpSocket, u16) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

/// Repeats an action until a line is printed, and returns the lines that came with it.
#[track_caller]
fn until_printed(player: &mut Player, line: &str, act: impl Fn(&mut Player)) -> Vec<String> {
    let printed = (0..1000).find_map(|_| {
        act(player);
        std::thread::sleep(Duration::from_millis(10));
        player.play(3);
        Some(player.printed()).filter(|lines| lines.iter().any(|printed| printed == line))
    });
    printed.unwrap_or_else(|| panic!("no `{line}`: {:?}", player.diagnostics()))
}

#[test]
fn osc_goes_over_udp_and_the_port_outlasts_a_reload() {
    let port = own_socket().1;
    let mut player = Player::wire(&format!(
        "[r /do] -> [packOSC] -> sender = [udpsend] -> [print connected]
         [loadbang] -> {{connect 127.0.0.1 {port}}} -> sender
         [udpreceive {port}] -> [unpackOSC] -> [routeOSC /synth] -> [print got]"
    ));
    until_printed(&mut player, "connected: 1", |_| {});
    for note in [60, 61] {
        let send =
            |player: &mut Player| _ = player.perform(&format!("/do /synth/note {note} a;"), 0.004);
        until_printed(&mut player, &format!("got: /note {note} a"), send);
        player.controller.reload().unwrap();
    }
}

#[test]
fn each_library_tells_the_sender_in_its_own_way() {
    let (sender, from) = own_socket();
    let address = format!("127 0 0 1 {from}");
    for (name, before) in [
        ("udpreceive", [format!("sender: from {address}"), "sender: received 2".into()]),
        ("iemnet/udpreceive", [format!("status: address {address}"), format!("sender: {address}")]),
    ] {
        let port = own_socket().1;
        let mut player = Player::wire(&format!(
            "[r /do] -> it = [{name}] -> [print bytes]
             it.sender -> [print sender]
             it.status -> [print status]"
        ));
        player.perform(&format!("/do port {port};"), 0.01);
        player.printed();
        let send = |_: &mut Player| _ = sender.send_to(&[7, 255], ("127.0.0.1", port)).unwrap();
        assert_eq!(until_printed(&mut player, "bytes: 7 255", send)[..2], before);
    }
}

#[test]
fn a_time_tag_comes_back_as_a_delay() {
    let mut player = Player::wire(
        "[r /do] -> [packOSC] -> it = [unpackOSC] -> [print]\nit.delay -> [print delay]",
    );
    player.perform("/do timetagoffset 250000; /do [; /do /a 1; 100 /do ];", 0.2);
    assert_eq!(player.printed(), ["delay: 150", "print: /a 1"]);
}

#[test]
fn what_cannot_be_done_is_said() {
    for (name, score, said) in [
        ("packOSC", "/do bufsize 8; /do /a 1 2;", "limit of 8 bytes"),
        ("packOSC", "/do sendtyped /a d 1;", "only the types"),
        ("packOSC", "/do sendtyped /a b 300;", "need bytes"),
        ("packOSC", "/do ];", "no bundle is open"),
        ("packOSC", &"/do [; ".repeat(17), "limit of 16"),
        ("unpackOSC", "/do 47 97 0 0 44 105 0 0;", "no whole OSC packet"),
        ("routeOSC /a", "/do set /b /c;", "more addresses"),
        ("routeOSC a", "", "starts with `/`"),
        ("udpsend", "/do 1 2;", "until it gets `connect"),
        ("udpsend", "/do multicast_ttl 2;", "multicast"),
    ] {
        let mut player = Player::wire(&format!("[r /do] -> [{name}]"));
        player.perform(score, 0.01);
        let found = player.diagnostics();
        assert!(matches!(&found[..], [only] if only.contains(said)), "{score}: {found:?}");
    }
}
