//! `file:` URIs and paths.

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::path::{Path, PathBuf};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for what is no file, such as `untitled:Untitled-1`.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    decode(&uri.0, cfg!(windows)).map(PathBuf::from)
}

pub fn of_path(path: &Path) -> Uri {
    Uri(encode(&path.to_string_lossy(), cfg!(windows)))
}

fn decode(uri: &str, is_windows: bool) -> Option<String> {
    let rest = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?.1;
    let (host, path) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_at(rest.find('/')?),
        None => ("", rest),
    };
    let path = percent_decode_str(path).decode_utf8_lossy();
    let path = match (host, path.as_bytes()) {
        ("" | "localhost", [b'/', _, b':', ..]) if is_windows => path[1..].to_owned(),
        ("" | "localhost", _) => path.into_owned(),
        _ => format!("//{host}{path}"),
    };
    Some(if is_windows { path.replace('/', "\\") } else { path })
}

fn encode(path: &str, is_windows: bool) -> String {
    // Windows' real paths start with `\\?\`.
    let path = match is_windows {
        true => path.replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "").replace('\\', "/"),
        false => path.into(),
    };
    let (start, rest) = match path.as_bytes() {
        [_, b':', ..] if is_windows => (format!("///{}", &path[..2]), &path[2..]),
        [b'/', b'/', ..] => (String::new(), &path[..]),
        _ => ("//".into(), &path[..]),
    };
    format!("file:{start}{}", utf8_percent_encode(rest, ESCAPED))
}

#[test]
fn drives_shares_and_escapes_go_both_ways() {
    for (uri, path, is_windows) in [
        ("file:///a%20b/%C3%A9%23/saw~.wire", "/a b/é#/saw~.wire", false),
        ("file:///C:/a%20b/main.wire", r"C:\a b\main.wire", true),
        ("file://server/share/main.pd", r"\\server\share\main.pd", true),
    ] {
        assert_eq!(decode(uri, is_windows).as_deref(), Some(path));
        assert_eq!(encode(path, is_windows), uri);
    }
    assert_eq!(decode("file:///c%3A/main.wire", true).as_deref(), Some(r"c:\main.wire"));
    assert_eq!(decode("file://localhost/main.wire", false).as_deref(), Some("/main.wire"));
    assert_eq!(encode(r"\\?\C:\main.wire", true), "file:///C:/main.wire");
    assert_eq!(encode(r"\\?\UNC\server\share\a.pd", true), "file://server/share/a.pd");
    assert_eq!([decode("untitled:Untitled-1", false), decode("file://", false)], [None, None]);
}
