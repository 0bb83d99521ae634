//! The secret in the panel's address. It is kept in the user's own folder, so that a bookmark outlasts a restart.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const DIGITS: usize = 32;

pub fn random() -> io::Result<String> {
    let mut bytes = [0; DIGITS / 2];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:0DIGITS$x}", u128::from_le_bytes(bytes)))
}

/// The stored token, which is made if there is none. If it cannot be stored, it serves for this run.
pub fn lasting(warnings: &mut Vec<String>) -> io::Result<String> {
    let fresh = random()?;
    let stored = match state_folder().map(|folder| folder.join("santoor").join("panel-token")) {
        Some(file) => read_or_store(&file, &fresh, warnings)
            .map_err(|error| format!("cannot keep the token in {}: {error}", file.display())),
        None => Err("cannot keep the token: there is no home folder".into()),
    };
    Ok(stored.unwrap_or_else(|cause| {
        warnings.push(format!("{cause}; the panel's link will change at the next start"));
        fresh
    }))
}

fn state_folder() -> Option<PathBuf> {
    // A relative path would lead to the working folder, where the patch may be.
    let named = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let in_home = |path| Some(std::env::home_dir().filter(|it| it.is_absolute())?.join(path));
    if cfg!(windows) {
        named("LOCALAPPDATA")
    } else if cfg!(target_os = "macos") {
        in_home("Library/Application Support")
    } else {
        named("XDG_STATE_HOME").or_else(|| in_home(".local/state"))
    }
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o077 == 0
}

/// A file inherits the rights of the user's own folder.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

/// The inner error says why the file will not do.
fn read(file: &Path) -> io::Result<Result<String, &'static str>> {
    const DAMAGED: &str = "held no token";
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    } else if metadata.len() > 2 * DIGITS as u64 {
        return Ok(Err(DAMAGED));
    } else if !is_private(&metadata) {
        return Ok(Err("was open to other users"));
    }
    let token = String::from_utf8_lossy(&fs::read(file)?).trim().to_owned();
    let is_whole = token.len() == DIGITS && token.bytes().all(|it| it.is_ascii_hexdigit());
    Ok(if is_whole { Ok(token) } else { Err(DAMAGED) })
}

fn read_or_store(file: &Path, fresh: &str, warnings: &mut Vec<String>) -> io::Result<String> {
    let flaw = match read(file) {
        Ok(Ok(token)) => return Ok(token),
        Ok(Err(flaw)) => Some(flaw),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    // Only its owner can read a temporary file, and it takes its name once it is whole.
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{fresh}")?;
    if let Some(flaw) = flaw {
        draft.persist(file)?;
        warnings.push(format!("{} {flaw}, so the panel has a new link", file.display()));
    } else if let Err(failure) = draft.persist_noclobber(file) {
        // Another run may have stored one meanwhile.
        return read(file).ok().and_then(Result::ok).ok_or(failure.error);
    }
    Ok(fresh.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(file: &Path) -> (String, String) {
        let mut warnings = Vec::new();
        (read_or_store(file, &random().unwrap(), &mut warnings).unwrap(), warnings.concat())
    }

    #[test]
    fn runs_that_start_together_get_one_token() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/token");
        let all = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(|| start(&file))).map(|run| run.join().unwrap())
        });
        assert!(all.iter().all(|run| *run == (start(&file).0, String::new())), "{all:?}");
        assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);
    }

    #[test]
    fn a_damaged_or_exposed_token_is_replaced_with_a_warning() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("token");
        start(&file);
        for damage in [&b""[..], b"1234", &[b'&'; DIGITS], &[0xff; DIGITS], &[b'a'; 5000]] {
            fs::write(&file, damage).unwrap();
            let (token, warning) = start(&file);
            assert!(warning.contains("held no token"), "{warning}");
            assert_eq!(start(&file), (token, String::new()));
        }
        #[cfg(unix)]
        {
            let (exposed, _) = start(&file);
            fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o644))
                .unwrap();
            let (token, warning) = start(&file);
            assert!(token != exposed && warning.contains("open to other users"), "{warning}");
        }
    }
}
