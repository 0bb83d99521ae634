//! Both boxes against each other, on loopback ports of the test's own.

use santoor_testkit::Player;
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

fn free_port(is_udp: bool) -> u16 {
    let address = match is_udp {
        true => UdpSocket::bind("127.0.0.1:0").unwrap().local_addr(),
        false => TcpListener::bind("127.0.0.1:0").unwrap().local_addr(),
    };
    address.unwrap().port()
}

/// Repeats a score until a line is printed.
#[track_caller]
fn wait_for(player: &mut Player, score: &str, line: &str) {
    let was_printed = (0..1000).any(|_| {
        player.perform(score, 0.004);
        std::thread::sleep(Duration::from_millis(10));
        player.perform("", 0.004);
        player.printed().iter().any(|printed| printed == line)
    });
    assert!(was_printed, "no `{line}`: {:?}", player.diagnostics());
}

#[test]
fn messages_go_both_ways_and_outlast_a_reload() {
    for (flags, there, back) in [
        ("", "note 60", "fine 1"),
        ("-u", "note 60", "fine 1"),
        ("-u -b", "1 2 255", "7 8"),
        ("-b", "200", "9"),
    ] {
        let port = free_port(flags.contains("-u"));
        let mut player = Player::wire(&format!(
            "[r /in] -> [netreceive {flags} {port}] -> [print there]
             [r /out] -> sender = [netsend {flags}]
             sender.reply -> [print back]"
        ));
        let score = format!("/out connect 127.0.0.1 {port}; /out send {there};");
        wait_for(&mut player, &score, &format!("there: {there}"));
        player.controller.reload().unwrap();
        wait_for(&mut player, &format!("/out send {there};"), &format!("there: {there}"));
        wait_for(&mut player, &format!("/in send {back};"), &format!("back: {back}"));
    }
}
