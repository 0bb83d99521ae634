//! The meters, the spectrum and the costs, in a real browser.

use super::browser::{Browser, pointer};
use super::start;
use crate::live::wait_until;

/// An expression for where a plot's curve is highest, as shares of the plot from the left and from the top.
pub fn summit_of(plot: &str) -> String {
    format!(
        "all('{plot} canvas').slice(-1).filter((it) => it.width).map((it) => {{
            const {{ data }} = it.getContext('2d').getImageData(0, 0, it.width, it.height);
            const first = Math.floor(data.findIndex((byte, at) => at % 4 == 3 && byte > 100) / 4);
            return [(first % it.width) / it.width, first / it.width / it.height];
        }})[0]"
    )
}

pub fn wait_for_axes(page: &Browser, plot: &str, labels: &str) {
    page.wait(&format!(
        "(all('{plot}')[0].scrollIntoView({{ block: 'nearest' }}), \
        all('{plot}')[0].getAttribute('aria-description')?.includes({labels:?}))"
    ));
}

#[test]
fn meters_give_levels_and_hold_a_peak_that_came_while_the_page_skipped_frames() {
    let (stage, live, url) = start(
        "[sig~ 1] -> fader = [*~ 0.5] -> music = [bus~ music] => [dac~]
        click = [r /click] -> {1, 0 0 2} -> [vline~] -> music
        click -> [t b] -> [delay 300] -> [print over]
        [sig~ 0.1] -> [bus~ quiet -20].1",
    );
    let page = Browser::open(&url);
    let reads = |meters: &str, numbers: &str| {
        page.wait(&format!(
            "all('{meters} .meter').map((it) => [...it.querySelectorAll('.name, output, .peak')] \
            .map((it) => it.textContent).join(' ')).join() == '{numbers}'"
        ));
    };
    reads("#meters", "Out 1 -6.0 -6.0,Out 2 -inf -inf");
    reads("#buses", "music -6.0 -6.0,quiet -40.0 -40.0");
    page.wait_for_text(".levels .scale", "dB-60-40-200");

    // The page gets no more updates until it says that it has drawn the last.
    page.eval(
        "((send) => WebSocket.prototype.send = function (text) {
            if (!text.includes('drawn')) return send.call(this, text);
            window.resume = () => (WebSocket.prototype.send = send).call(this, text);
        })(WebSocket.prototype.send), 0",
    );
    live.send("/bus/quiet", &[(-30).into()]);
    page.wait("window.resume");
    live.send("/click", &[]);
    assert_eq!(live.next_print(), "over: bang");
    page.eval("resume()");
    reads("#meters", "Out 1 -6.0 +3.5,Out 2 -inf -inf");
    assert_eq!(
        page.eval("all('.clipped .name').map((it) => it.textContent).join()"),
        "Out 1,music"
    );
    page.press(pointer(), "#meters .peak");
    reads("#meters", "Out 1 -6.0 -6.0,Out 2 -inf -inf");
    assert_eq!(page.eval("all('.clipped').length"), 1);

    stage.write("main.wire", "[sig~ 1] -> [bus~ other -12]");
    page.wait(
        "all('#buses :is(.name, output)').map((it) => it.textContent).join() == 'other,-12.0'",
    );
}

#[test]
fn the_spectrum_has_both_axes_and_a_tone_stands_at_its_pitch_and_level() {
    let (_stage, _live, url) = start("[osc~ 1000] -> [*~ 0.1] => [dac~]");
    let page = Browser::open(&url);
    let labels = "Up: 0 dB, -20, -40, -60, -80, -100. Across: 20, 100, 1k, 5k, 20k Hz.";
    wait_for_axes(&page, "#spectrum", labels);
    // The labels take some of the plot's left and foot.
    let summit = summit_of("#spectrum");
    page.wait(&format!(
        "(([x, y] = []) => Math.abs(x - 0.6) < 0.04 && Math.abs(y - 0.225) < 0.04)({summit})"
    ));
    wait_for_axes(&page, "#waveform", "Up: -1, 0, 1. Across: 0 ms, 5 ms, 10 ms, 15 ms, 20 ms.");
}

#[test]
fn the_work_of_an_osc_event_is_charged_to_the_subpatch_that_does_it() {
    let (_stage, live, url) = start(
        "sub before\n[inlet] -> [t b] -> [outlet]\nend
        sub heavy\n[inlet] -> {30000} -> [until] -> f = [f] -> [sin] -> f.1\nend
        sub sound\n[osc~ 440] -> [outlet~]\nend
        [r /work] -> before -> heavy\nsound => [dac~]",
    );
    let page = Browser::open(&url);
    page.wait_for_text("#costs h3", "By subpatch");
    page.wait_for_text("#costs h3", "By class");
    let is_first = "all('#by-subpatch li').slice(0, 1).some((it) => \
        it.title == '[pd heavy]' && parseInt(it.lastChild.textContent) > 60)";
    wait_until("the heavy subpatch leads", || {
        live.send("/work", &[]);
        (page.eval(is_first) == true).then_some(())
    });
    page.wait("['until', 'float', 'sin'].includes(all('#by-class li')[0].title)");
    page.wait_for_text("#cpu", "%");
}
