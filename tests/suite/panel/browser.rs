//! A tab of a real browser, used as a person uses it.
//!
//! An uncaught error, an unhandled rejection or a native dialog in the page fails the test.

use super::driver::{Driver, viewport};
pub use super::driver::{is_firefox, is_phone};
use crate::live::wait_until;
use data_encoding::BASE64;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

/// A point of an element, as shares of its box from the left and from the top.
pub type Shares = [f64; 2];
pub const MIDDLE: Shares = [0.5, 0.5];

const DRAG_MOVES: i32 = 6;

/// What a user of this screen points with: `touch` or `mouse`.
pub fn pointer() -> &'static str {
    if is_phone() { "touch" } else { "mouse" }
}

fn move_to([x, y]: [i32; 2]) -> Value {
    json!({ "type": "pointerMove", "x": x, "y": y, "duration": 0 })
}

fn button(kind: &str) -> Value {
    json!({ "type": kind, "button": 0 })
}

pub struct Browser {
    driver: Arc<Driver>,
    tab: Value,
}

impl Browser {
    /// Starts a browser that shares nothing with any other.
    pub fn open(url: &str) -> Self {
        let driver = Arc::new(Driver::start());
        let tab =
            driver.call("browsingContext.getTree", json!({}))["contexts"][0]["context"].take();
        Self::load(driver, tab, url)
    }

    /// Opens another page of the same browser. It has a window of its own, since hidden tabs are not drawn.
    pub fn open_tab(&self, url: &str) -> Self {
        let tab = self.post("window/new", json!({ "type": "window" }))["handle"].take();
        Self::load(self.driver.clone(), tab, url)
    }

    fn load(driver: Arc<Driver>, tab: Value, url: &str) -> Self {
        // Chromium's emulation of a phone brings its own viewport.
        if is_firefox() || !is_phone() {
            let [width, height] = viewport();
            let size = json!({ "context": tab, "viewport": { "width": width, "height": height } });
            driver.call("browsingContext.setViewport", size);
        }
        let page = Self { driver, tab };
        page.visit(url);
        page
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.driver.focus(&self.tab);
        let answer = self.driver.post(path, body);
        self.driver.check_for_errors();
        answer
    }

    pub fn visit(&self, url: &str) {
        self.post("url", json!({ "url": url }));
    }

    pub fn reload(&self) {
        self.post("refresh", json!({}));
    }

    /// The value of an expression, in which `all(selector)` is an array of elements.
    pub fn eval(&self, expression: &str) -> Value {
        let script = format!(
            "const all = (selector) => [...document.querySelectorAll(selector)]; return {expression}"
        );
        self.post("execute/sync", json!({ "script": script, "args": [] }))
    }

    #[track_caller]
    pub fn wait(&self, condition: &str) {
        wait_until(condition, || {
            (self.eval(&format!("Boolean({condition})")) == true).then_some(())
        });
    }

    #[track_caller]
    pub fn wait_for_text(&self, selector: &str, text: &str) {
        self.wait(&format!(
            "all({selector:?}).some((it) => !it.hidden && it.textContent.includes({text:?}))"
        ));
    }

    /// Waits for the first element that matches, scrolls to it, and evaluates an expression of `it`.
    #[track_caller]
    fn with_element(&self, selector: &str, expression: &str) -> Value {
        let script = format!(
            "all({selector:?}).slice(0, 1).map((it) => \
            (it.scrollIntoView({{ block: 'center', inline: 'center', behavior: 'instant' }}), {expression}))[0]"
        );
        wait_until(&format!("{selector} is there"), || {
            Some(self.eval(&script)).filter(|it| !it.is_null())
        })
    }

    #[track_caller]
    fn point(&self, selector: &str, [x, y]: Shares) -> [i32; 2] {
        let point = format!(
            "[it.getBoundingClientRect()].flatMap((box) => \
            [box.left + {x} * box.width, box.top + {y} * box.height]).map(Math.floor)"
        );
        serde_json::from_value(self.with_element(selector, &point)).unwrap()
    }

    #[track_caller]
    pub fn type_into(&self, selector: &str, keys: &str) {
        let element = self.with_element(selector, "it");
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("element/{id}/value"), json!({ "text": keys }));
    }

    fn act_with_key(&self, kind: &str, key: &str) {
        let steps = [json!({ "type": kind, "value": key })];
        self.post(
            "actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }),
        );
    }

    /// To the focused element. The key is a letter, or WebDriver's code such as `\u{e008}` for Shift.
    pub fn key_down(&self, key: &str) {
        self.act_with_key("keyDown", key);
    }

    pub fn key_up(&self, key: &str) {
        self.act_with_key("keyUp", key);
    }

    pub fn hit(&self, key: &str) {
        self.key_down(key);
        self.key_up(key);
    }

    /// Holds each key down in turn, and then lets them all go.
    pub fn chord(&self, keys: &str) {
        keys.chars().for_each(|key| self.key_down(&key.to_string()));
        keys.chars().rev().for_each(|key| self.key_up(&key.to_string()));
    }

    /// To whatever has the focus, with no pause between the keys.
    pub fn type_keys(&self, keys: &str) {
        let steps = |key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key }));
        let steps = Value::from_iter(keys.chars().flat_map(steps));
        self.post(
            "actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }),
        );
    }

    /// Waits until no scroll is under way, since a touch would only stop that.
    pub fn wait_until_still(&self) {
        let script = "const done = arguments[0]; let timer; const wait = () => (clearTimeout(timer), timer = setTimeout(done, 200));
            addEventListener('scroll', wait, true); wait();";
        self.post("execute/async", json!({ "script": script, "args": [] }));
    }

    fn act(&self, pointer: &str, steps: &[Value]) {
        let source = json!({ "type": "pointer", "id": pointer, "parameters": { "pointerType": pointer }, "actions": steps });
        self.post("actions", json!({ "actions": [source] }));
    }

    /// Presses the middle of an element with a `mouse` or by `touch`.
    #[track_caller]
    pub fn press(&self, pointer: &str, selector: &str) {
        self.press_at(pointer, selector, MIDDLE);
    }

    #[track_caller]
    pub fn press_at(&self, pointer: &str, selector: &str, at: Shares) {
        let there = move_to(self.point(selector, at));
        self.act(pointer, &[there, button("pointerDown"), button("pointerUp")]);
    }

    /// A double tap, if by `touch`.
    #[track_caller]
    pub fn double_click(&self, pointer: &str, selector: &str) {
        let [down, up] = ["pointerDown", "pointerUp"].map(button);
        let there = move_to(self.point(selector, MIDDLE));
        self.act(pointer, &[there, down.clone(), up.clone(), down, up]);
    }

    /// Drags by so many pixels to the right and down, in several moves.
    #[track_caller]
    pub fn drag(&self, pointer: &str, selector: &str, from: Shares, [right, down]: [i32; 2]) {
        let [x, y] = self.point(selector, from);
        let mut steps = vec![move_to([x, y]), button("pointerDown")];
        for step in 1..=DRAG_MOVES {
            steps.push(move_to([x + right * step / DRAG_MOVES, y + down * step / DRAG_MOVES]));
            // A browser merges the moves of one frame.
            steps.push(json!({ "type": "pause", "duration": 20 }));
        }
        steps.push(button("pointerUp"));
        self.act(pointer, &steps);
    }

    /// Drags from the middle of one element to that of another.
    #[track_caller]
    pub fn drag_onto(&self, pointer: &str, from: &str, to: &str) {
        self.point(from, MIDDLE);
        let middle = |selector: &str| {
            format!(
                "[all({selector:?})[0].getBoundingClientRect()].map((it) => [it.x + it.width / 2, it.y + it.height / 2])[0]"
            )
        };
        let (from_middle, to_middle) = (middle(from), middle(to));
        let by = self
            .eval(&format!("{to_middle}.map((at, axis) => Math.round(at - {from_middle}[axis]))"));
        self.drag(pointer, from, MIDDLE, serde_json::from_value(by).unwrap());
    }

    /// Drags with the mouse, whose button is down during `meanwhile`.
    #[track_caller]
    pub fn drag_with_a_stop(
        &self,
        selector: &str,
        from: Shares,
        to: Shares,
        meanwhile: impl FnOnce(),
    ) {
        let [from, to] = [from, to].map(|at| move_to(self.point(selector, at)));
        self.act("mouse", &[from, button("pointerDown")]);
        meanwhile();
        self.act("mouse", &[to, button("pointerUp")]);
    }

    /// Moves two fingers from near the middle of an element, each so many pixels outwards.
    #[track_caller]
    pub fn spread(&self, selector: &str, pixels: i32) {
        let [x, y] = self.point(selector, [0.5, 0.3]);
        let finger = |side: i32| {
            let at = |step| move_to([x + side * (20 + pixels * step / DRAG_MOVES), y]);
            let moves = (1..=DRAG_MOVES)
                .flat_map(|step| [at(step), json!({ "type": "pause", "duration": 20 })]);
            let steps = [at(0), button("pointerDown")]
                .into_iter()
                .chain(moves)
                .chain([button("pointerUp")]);
            json!({ "type": "pointer", "id": format!("finger{side}"), "parameters": { "pointerType": "touch" }, "actions": Value::from_iter(steps) })
        };
        self.post("actions", json!({ "actions": [finger(-1), finger(1)] }));
    }

    /// Saves the viewport as a PNG file.
    pub fn screenshot(&self, file: impl AsRef<Path>) {
        let taken =
            self.driver.call("browsingContext.captureScreenshot", json!({ "context": self.tab }));
        let picture = BASE64.decode(taken["data"].as_str().unwrap().as_bytes()).unwrap();
        std::fs::write(file, picture).unwrap();
    }

    /// Makes the page so many times slower. False in Firefox, which cannot do it.
    pub fn throttle_cpu(&self, times: u32) -> bool {
        if !is_firefox() {
            let command =
                json!({ "cmd": "Emulation.setCPUThrottlingRate", "params": { "rate": times } });
            self.post("goog/cdp/execute", command);
        }
        !is_firefox()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.driver.check_for_errors();
        }
    }
}
