//! A network that only one test can see.
//!
//! A panel that is not on loopback announces itself by mDNS, so no test may start one anywhere else.

use std::io::Write;
use std::process::Command;

const INSIDE: &str = "SANTOOR_IN_NAMESPACE";
/// If it is set, a test fails where it would be skipped.
const REQUIRED: &str = "SANTOOR_NEEDS_NAMESPACES";

/// Runs `ip` for each of the commands that semicolons divide, and returns what it prints.
pub fn ip(commands: &str) -> String {
    let run = |words: &str| {
        let output = Command::new("ip").args(words.split_whitespace()).output().unwrap();
        assert!(output.status.success(), "ip {words}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    commands.split(';').map(run).collect()
}

fn unshare(program: impl AsRef<std::ffi::OsStr>, needs_user_namespace: bool) -> Command {
    let mut command = Command::new("unshare");
    command.arg("--net").args(needs_user_namespace.then_some("--map-root-user")).arg(program);
    // Debian keeps `ip` where only root looks for programs.
    command.env("PATH", std::env::var("PATH").unwrap() + ":/usr/sbin:/sbin");
    command
}

/// Runs the calling test again in a new network namespace, which has only loopback, and there calls `test`.
pub fn in_own_network(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        assert_eq!(ip("-oneline link show up"), "", "this network is not new");
        ip("link set lo up");
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let is_permitted = |as_user: &bool| {
        let output = unshare("ip", *as_user).args(["link", "add", "type", "veth"]).output();
        output.is_ok_and(|output| output.status.success())
    };
    let Some(as_user) = [false, true].into_iter().find(is_permitted) else {
        let reason = "needs `unshare --net` and `ip link add type veth`, which fail here";
        assert!(std::env::var_os(REQUIRED).is_none(), "it {reason}");
        // Unlike `eprintln!`, this is shown for a test that passes.
        return std::io::stderr()
            .write_all(format!("SKIPPED: {name} {reason}\n").as_bytes())
            .unwrap();
    };
    let mut again = unshare(std::env::current_exe().unwrap(), as_user);
    let output = again.args([&name, "--exact"]).env(INSIDE, "1").output().unwrap();
    let [printed, said] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}{said}");
}
