//! Tells the user where the panel is.

use crate::console::Console;
use console::Style;
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use santoor_host::panel::Links;
use std::io::{self, IsTerminal};

/// Of the 256 colours, since a terminal's theme changes the first sixteen.
const BLACK: u8 = 16;
const WHITE: u8 = 231;

/// Most fonts leave a gap above a block, so the background gives the upper of a letter's two modules.
fn in_colours(block: char) -> String {
    let (upper, lower) = match block {
        '█' => (BLACK, BLACK),
        '▀' => (BLACK, WHITE),
        '▄' => (WHITE, BLACK),
        ' ' => (WHITE, WHITE),
        other => return other.into(),
    };
    Style::new().for_stderr().color256(lower).on_color256(upper).apply_to('▄').to_string()
}

fn qr_code(text: &str) -> Option<String> {
    let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
    let mut blocks = code.render::<Dense1x2>();
    Some(match console::colors_enabled_stderr() {
        true => blocks.build().chars().map(in_colours).collect(),
        // Most terminals are dark.
        false => blocks.dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build(),
    })
}

pub fn say_links(links: &Links, console: &mut Console) {
    console.say(format_args!("panel at {}", links.url));
    if links.is_on_network && io::stderr().is_terminal() {
        qr_code(&links.url).into_iter().for_each(|code| console.say(code));
    }
    links.other_urls.iter().for_each(|url| console.say(format_args!("also at {url}")));
    links.warnings.iter().for_each(|warning| console.warn(warning));
}
