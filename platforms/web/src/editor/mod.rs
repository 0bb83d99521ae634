//! The playground's functions, by which the panel's page edits the patch that is open.
//!
//! `platforms/playground/js/worklet/editor.ts` is the other side. Requests and updates are JSON in UTF-8.

mod panel;
mod store;

use crate::{Player, records, with_player};
use panel::Panel;
use santoor_runtime::report::Report;
use santoor_runtime::report::host_protocol::MIDI_OUT;
use std::cell::RefCell;

// SAFETY: the page gives a function of this type, which reads only the memory that it is given.
#[link(wasm_import_module = "editor")]
unsafe extern "C" {
    fn put_update(bytes: *const u8, length: usize);
}

thread_local! {
    static PANEL: RefCell<Option<Panel>> = const { RefCell::new(None) };
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn with_panel(work: impl FnOnce(&mut Panel, &mut Player)) {
    with_player(|player| {
        PANEL.with_borrow_mut(|panel| _ = panel.as_mut().map(|it| work(it, player)))
    });
}

/// Call it once the patch is open.
#[unsafe(no_mangle)]
extern "C" fn open_panel(rate_hz: f64) {
    with_player(|Player { engine, controller, .. }| {
        let [_, outputs] = engine.channels();
        PANEL.set(Some(Panel::new(controller, rate_hz, outputs)));
    });
}

/// Starts over with a page that knows nothing.
#[unsafe(no_mangle)]
extern "C" fn open_page() {
    with_panel(|panel, _| panel.open_page());
}

/// The place where the page is to write the bytes for [`handle_request`].
#[unsafe(no_mangle)]
extern "C" fn reserve_request(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn handle_request() {
    if let Ok(request) = REQUEST.with_borrow(|bytes| serde_json::from_slice(bytes)) {
        with_panel(|panel, _| panel.handle(&request));
    }
}

/// Takes the place of `poll`, after each block. Only MIDI is passed on as records, and the rest goes to the log.
#[unsafe(no_mangle)]
extern "C" fn poll_panel() {
    with_panel(|panel, Player { engine, controller, .. }| {
        engine.flush_reports();
        while let Some(report) = controller.poll() {
            if matches!(&report, Report::Sent(event) if event.receiver == MIDI_OUT) {
                records::report(&report, true);
            }
            panel.on_report(report);
        }
        if let Some(update) = panel.poll(controller) {
            // SAFETY: the length is that of the text.
            unsafe { put_update(update.as_ptr(), update.len()) }
        }
    });
}
