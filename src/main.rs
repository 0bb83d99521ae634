//! The `santoor` command.

fn main() -> std::process::ExitCode {
    santoor::command_line()
}
