//! A panel on the network: its links, its token, mDNS and `--allow-oscquery`. Each test has a network of its own.

use super::browser::Browser;
use super::namespace::{in_own_network, ip};
use super::query::{connect, get, next_osc};
use super::{PATCH, agent};
use crate::live::{Process, TIMEOUT, lines, wait_until};
use crate::stage::{Stage, finish};
use mdns_sd::{ServiceDaemon, ServiceEvent};
use serde_json::json;
use std::net::{IpAddr, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::process::{Command, Stdio};

const URL: &str = "http://192.0.2.7:8080/";
const TOKEN_FILE: &str = "home/.local/state/santoor/panel-token";

fn add_interface(name: &str, address: &str) {
    ip(&format!(
        "link add {name} type veth peer name {name}-peer; address add {address} dev {name};
        link set {name}-peer up; link set {name} up"
    ));
    wait_until("it is up", || ip(&format!("link show {name}")).contains("state UP").then_some(()));
}

fn new_stage() -> Stage {
    let stage = Stage::new("");
    stage.write("main.wire", PATCH);
    stage
}

fn at_home(stage: &Stage, mut command: Command) -> Command {
    command
        .current_dir(stage.path(""))
        .env("HOME", stage.path("home"))
        .env_remove("XDG_STATE_HOME");
    command
}

fn run(stage: &Stage, flags: &str) -> Command {
    at_home(stage, stage.command(format!("run main.wire --device null {flags}").trim_end()))
}

/// What a short run says after `playing`, with its token left out.
fn said(stage: &Stage, flags: &str) -> Vec<String> {
    let ending = finish(&mut run(stage, &format!("--seconds 0 {flags}")));
    let lines = ending.expect(0, &[]).said.lines().skip(1);
    lines.map(|line| line.split("?token=").next().unwrap().to_owned()).collect()
}

/// Returns its link too.
fn play(stage: &Stage, flags: &str) -> (Process, String) {
    let mut command = run(stage, &format!("--panel 0.0.0.0:8080 {flags}"));
    let mut process = Process(command.stderr(Stdio::piped()).spawn().unwrap());
    let said = lines(process.0.stderr.take().unwrap());
    let mut said = std::iter::from_fn(|| said.recv_timeout(TIMEOUT).ok());
    (process, said.find_map(|line| Some(line.strip_prefix("panel at ")?.to_owned())).unwrap())
}

#[test]
fn the_link_has_the_address_that_a_phone_is_likeliest_to_reach() {
    in_own_network(|| {
        let stage = new_stage();
        let hint = "OSCQuery apps that have no place for the token need --allow-oscquery";
        add_interface("cable", "169.254.3.4/16");
        let none = "warning: this machine has no network address that a phone could use";
        assert_eq!(
            said(&stage, "--panel 0.0.0.0:8080"),
            ["panel at http://localhost:8080/", none, hint]
        );

        add_interface("bridge0", "198.51.100.1/24");
        add_interface("wifi", "192.0.2.7/24");
        ip("route add default via 192.0.2.1; address add 2001:db8:1::7/64 dev wifi nodad;
            link add unplugged type veth; address add 10.0.0.1/8 dev unplugged; link set unplugged up");
        let [first, second] =
            ["panel at http://192.0.2.7:8080/", "also at http://198.51.100.1:8080/"];
        assert_eq!(said(&stage, "--panel 0.0.0.0:8080"), [first, second, hint]);
        let third = "also at http://[2001:db8:1::7]:8080/";
        assert_eq!(said(&stage, "--panel [::]:8080"), [first, second, third, hint]);
        assert_eq!(said(&stage, "--panel 192.0.2.7:8080"), [first, hint]);
        assert_eq!(said(&stage, "--panel 8080"), ["panel at http://127.0.0.1:8080/"]);
        finish(&mut run(&stage, "--panel 192.0.2.8:8080"))
            .expect(1, &["an address of this machine"]);
    });
}

#[test]
fn a_terminal_shows_the_link_as_a_qr_code_in_colours_of_its_own() {
    in_own_network(|| {
        add_interface("wifi", "192.0.2.7/24");
        let stage = new_stage();
        let on_terminal = |address: &str| {
            let santoor = env!("CARGO_BIN_EXE_santoor");
            let line =
                format!("'{santoor}' run main.wire --device null --seconds 0 --panel {address}");
            let mut script = at_home(&stage, Command::new("script"));
            script.args(["--quiet", "--command", &line, "/dev/null"]);
            finish(script.env("TERM", "xterm").env_remove("NO_COLOR").env_remove("CLICOLOR"))
                .printed
        };
        assert!(!on_terminal("8080").contains('▄'));

        let shown = on_terminal("0.0.0.0:8080");
        // A letter is a lower half block of 4 pixels by 8, after its own colour and its background's.
        let rows = shown.lines().filter(|line| line.contains('▄'));
        let rows =
            Vec::from_iter(rows.map(|row| {
                Vec::from_iter(row.split_inclusive('▄').filter(|it| it.ends_with('▄')))
            }));
        let (width, height) = (rows[0].len() * 4, rows.len() * 8);
        let is_white = |x: usize, y: usize| {
            rows[y / 8][x / 4].contains(["[48;5;231m", "[38;5;231m"][y / 4 % 2])
        };
        let pixels = (0..width * height)
            .map(|at| if is_white(at % width, at / width) { "0 " } else { "1 " });
        stage.write("code.pbm", format!("P1 {width} {height}\n{}", String::from_iter(pixels)));
        let read =
            finish(Command::new("zbarimg").args(["--raw", "--nodbus"]).arg(stage.path("code.pbm")));
        let link = read.expect(0, &[]).printed.trim();
        assert!(
            link.starts_with(URL) && shown.contains(&format!("panel at {link}\r\n")),
            "{shown}"
        );
    });
}

#[test]
fn an_open_page_and_its_link_outlast_a_restart_until_the_token_is_deleted() {
    in_own_network(|| {
        add_interface("wifi", "192.0.2.7/24");
        let stage = new_stage();
        let (first, link) = play(&stage, "");
        assert_eq!(stage.path(TOKEN_FILE).metadata().unwrap().mode() & 0o777, 0o600);
        let page = Browser::open(&link);
        page.wait_for_text("#parameters", "level");

        drop(first);
        stage.write("main.wire", "[hsl] @receive restarted");
        let (second, same_link) = play(&stage, "");
        assert_eq!(same_link, link);
        page.wait_for_text("#parameters", "restarted");
        // A bookmark and an icon on the home screen keep the address that the page has.
        page.visit(page.eval("location.href.split('#')[0]").as_str().unwrap());
        page.reload();
        page.wait_for_text("#parameters", "restarted");

        drop((page, second));
        std::fs::remove_file(stage.path(TOKEN_FILE)).unwrap();
        let (third, new_link) = play(&stage, "");
        assert_eq!([get(&link).0, get(&new_link).0], [403, 200]);

        drop(third);
        std::fs::remove_dir_all(stage.path("home")).unwrap();
        stage.write("home", "");
        let lines = said(&stage, "--panel 0.0.0.0:8080");
        assert!(lines[1].starts_with("warning: cannot keep the token in"), "{lines:?}");
    });
}

#[test]
fn mdns_announces_what_is_on_the_network_until_the_run_ends() {
    in_own_network(|| {
        add_interface("wifi", "192.0.2.7/24");
        let stage = new_stage();
        let taken = UdpSocket::bind("0.0.0.0:5353").unwrap();
        let lines = said(&stage, "--panel 0.0.0.0:8080");
        assert!(lines[1].starts_with("warning: cannot announce OSCQuery by mDNS"), "{lines:?}");
        drop(taken);

        let daemon = ServiceDaemon::new().unwrap();
        let kinds = ["_oscjson._tcp.local.", "_osc._udp.local."];
        let [query, osc] = kinds.map(|kind| daemon.browse(kind).unwrap());
        let expect = |events: &mdns_sd::Receiver<ServiceEvent>, port: u16, link: &str| loop {
            if let ServiceEvent::ServiceResolved(service) = events.recv_timeout(TIMEOUT).unwrap() {
                let addresses = service.addresses.iter().map(|it| it.to_ip_addr());
                assert_eq!(Vec::from_iter(addresses), [IpAddr::from([192, 0, 2, 7])]);
                assert_eq!(service.port, port);
                assert!(!format!("{service:?}").contains(link.split_once('=').unwrap().1));
                return;
            }
        };
        let expect_removal = |events: &mdns_sd::Receiver<ServiceEvent>| {
            while !matches!(events.recv_timeout(TIMEOUT).unwrap(), ServiceEvent::ServiceRemoved(..))
            {
            }
        };

        // If either of these two announced what it has on loopback, a wrong port would come first.
        let _private = Process(run(&stage, "--panel 8081 --osc-in 9001").spawn().unwrap());
        let (first, link) = play(&stage, "--osc-in 9002");
        expect(&query, 8080, &link);
        drop(first);
        expect_removal(&query);

        let (second, link) = play(&stage, "--osc-in 0.0.0.0:9000");
        expect(&query, 8080, &link);
        expect(&osc, 9000, &link);
        drop(second);
        expect_removal(&query);
        expect_removal(&osc);
    });
}

#[test]
fn allow_oscquery_lets_apps_in_but_no_page_without_the_token() {
    in_own_network(|| {
        add_interface("wifi", "192.0.2.7/24");
        let stage = new_stage();
        let (closed, _) = play(&stage, "");
        assert!(get(URL).0 == 403 && connect(URL, "", None).is_none());
        drop(closed);

        let (open, link) = play(&stage, "--allow-oscquery");
        assert_eq!(get(&format!("{URL}level?VALUE")), (200, json!({ "VALUE": [0.0] })));
        let mut socket = connect(URL, "", None).unwrap();
        socket.send(json!({ "COMMAND": "LISTEN", "DATA": "/echo" }).to_string().into()).unwrap();
        socket.send(b"/say\0\0\0\0,s\0\0hi\0\0"[..].into()).unwrap();
        assert_eq!(next_osc(&mut socket), ("/echo".into(), vec!["hi".into()]));

        assert!(connect(URL, "santoor/panel", None).is_none());
        assert!(connect(URL, &link.replace(URL, "santoor/panel"), None).is_some());
        assert!(connect(URL, "", Some("http://other.test")).is_none());
        for (name, value) in [("host", "other.test:8080"), ("accept", "text/html")] {
            assert_eq!(agent().get(URL).header(name, value).call().unwrap().status(), 403);
        }
        drop(open);

        let last = |flags| said(&stage, &format!("--allow-oscquery {flags}")).pop().unwrap();
        for flags in ["--panel 8080", "--osc-in 0"] {
            assert!(last(flags).starts_with("warning: --allow-oscquery has no effect"));
        }
        assert!(last("--panel 0.0.0.0:8080").contains("cannot send over UDP without --osc-in"));
        assert!(last("--panel 0.0.0.0:8080 --osc-in 0.0.0.0:9000").starts_with("panel at"));
    });
}
