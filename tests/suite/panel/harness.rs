//! The browser of the other tests has the screen that they ask for, and lets no error pass.

use super::browser::{Browser, is_firefox, is_phone, pointer};
use super::driver::viewport;
use serde_json::json;
use std::panic::{AssertUnwindSafe, catch_unwind};

const PAGE: &str = "<meta name=viewport content='width=device-width'><body style='margin: 0'>
<p style='margin: 0; width: 200px; height: 100px; touch-action: none'></p><div style='height: 3000px'></div>
<script>
    const seen = [];
    for (const kind of ['pointerdown', 'pointerup', 'keydown', 'keyup'])
        addEventListener(kind, (it) => seen.push(it.key ?? `${it.pointerType} ${it.x} ${it.y}`));
    window.seen = seen;
</script>";

fn open() -> (tempfile::TempDir, String, Browser) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    std::fs::write(&file, PAGE).unwrap();
    let url = format!("file://{}", file.display());
    let page = Browser::open(&url);
    (folder, url, page)
}

#[test]
fn each_tab_has_the_chosen_screen_and_gets_its_own_input() {
    let (folder, url, page) = open();
    let other = page.open_tab(&url);
    for tab in [&page, &other] {
        assert_eq!(tab.eval("[innerWidth, innerHeight]"), json!(viewport()));
        assert_eq!(tab.eval("matchMedia('(pointer: coarse)').matches"), is_phone());
        assert_eq!(tab.eval("navigator.userAgent.includes('Firefox')"), is_firefox());
    }
    let at = |place| format!("{} {place}", pointer());
    page.drag(pointer(), "p", [0.25, 0.5], [60, -30]);
    page.key_down("a");
    page.key_up("a");
    other.double_click(pointer(), "p");
    assert_eq!(page.eval("seen"), json!([at("50 50"), at("110 20"), "a", "a"]));
    assert_eq!(other.eval("seen"), json!(vec![at("100 50"); 4]));

    // In Firefox, WebDriver's touches reach the page but do not scroll it.
    if is_phone() && !is_firefox() {
        page.eval("all('div')[0].scrollIntoView = () => {}");
        page.drag("touch", "div", [0.5, 0.2], [0, -300]);
        page.wait("scrollY > 100");
    }

    assert_eq!(page.throttle_cpu(2), !is_firefox());
    page.reload();
    assert_eq!(page.eval("seen"), json!([]));
    page.screenshot(folder.path().join("page.png"));
    assert!(std::fs::read(folder.path().join("page.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn an_error_a_rejection_or_a_dialog_fails_the_test() {
    for fault in ["throw Error('oops')", "Promise.reject(Error('oops'))", "confirm('oops')"] {
        let (_folder, _, page) = open();
        let failure = catch_unwind(AssertUnwindSafe(move || {
            let script = format!("setTimeout(() => {{ {fault} }})");
            page.eval(&format!(
                "document.body.append(Object.assign(document.createElement('script'), {{ text: {script:?} }}))"
            ));
            page.wait("false");
        }));
        let said = failure.unwrap_err().downcast::<String>().unwrap();
        assert!(said.starts_with("the page failed") && said.contains("oops"), "{said}");
    }
}
