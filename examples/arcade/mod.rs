//! What the example games share: OSC both ways, a terminal screen, and a loop of 60 frames a second.

use clap::Parser;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, terminal};
use rosc::{OscMessage, OscPacket, OscType};
use std::io::{self, IsTerminal, Write};
use std::net::UdpSocket;
use std::time::{Duration, Instant};

pub const FRAMES_PER_SECOND: u32 = 60;

#[derive(Parser)]
struct Options {
    /// The port of `santoor run`
    #[arg(long, default_value_t = 9000)]
    to: u16,
    /// The port that its --osc-out names
    #[arg(long, default_value_t = 9001)]
    listen: u16,
    /// Let the game play itself for this many seconds
    #[arg(long, value_name = "S")]
    auto: Option<u32>,
}

/// The game's end of the OSC connection, and its random numbers.
pub struct Sound {
    socket: UdpSocket,
    port: u16,
    seed: u32,
}

impl Sound {
    /// A game goes on whether or not anything listens.
    pub fn send(&self, address: &str, arguments: &[OscType]) {
        let message =
            OscPacket::Message(OscMessage { addr: address.into(), args: arguments.into() });
        if let Ok(bytes) = rosc::encoder::encode(&message) {
            let _ = self.socket.send_to(&bytes, ("127.0.0.1", self.port));
        }
    }

    /// A number below `count`, the same in every run.
    pub fn roll(&mut self, count: usize) -> usize {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.seed >> 8) as usize % count
    }
}

pub trait Game {
    const KEYS: &str;

    fn start(sound: &mut Sound) -> Self;

    fn press(&mut self, key: char, sound: &mut Sound);

    fn on_message(&mut self, _address: &str, _words: &[OscType]) {}

    fn advance(&mut self, sound: &mut Sound);

    /// Ends the sounds that would otherwise outlast the game.
    fn stop(&mut self, _sound: &mut Sound) {}

    /// The keys that it presses in this frame when it plays itself.
    fn play_itself(&mut self, frame: u32, sound: &mut Sound) -> &'static str;

    fn draw(&self) -> Vec<String>;
}

/// OSC arguments as text.
#[allow(dead_code, reason = "not every game shows what it hears")]
pub fn spelled(words: &[OscType]) -> String {
    let word = |word: &OscType| {
        word.clone().string().or(word.clone().int().map(|number| number.to_string()))
    };
    Vec::from_iter(words.iter().filter_map(word)).join(" ")
}

/// Has the terminal for as long as it lives.
struct Screen;

impl Screen {
    fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide).map(|()| Self)
    }

    fn show(&self, lines: &[String]) -> io::Result<()> {
        let clear = terminal::Clear(terminal::ClearType::UntilNewLine);
        let text = String::from_iter(lines.iter().map(|line| format!("{line}{clear}\r\n")));
        write!(io::stdout(), "{}{text}", cursor::MoveTo(0, 0))
    }

    /// Ctrl-C and Escape read as `q`.
    fn key(&self) -> io::Result<Option<char>> {
        let pressed = event::poll(Duration::ZERO)?.then(event::read).transpose()?;
        let Some(Event::Key(key)) = pressed else { return Ok(None) };
        let quits = key.code == KeyCode::Esc || key.modifiers.contains(KeyModifiers::CONTROL);
        Ok(if quits {
            Some('q')
        } else {
            key.code.as_char().filter(|_| key.kind == KeyEventKind::Press)
        })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

pub fn play<G: Game>() -> io::Result<()> {
    let Options { to, listen, auto } = Options::parse();
    let socket = UdpSocket::bind(("127.0.0.1", listen))?;
    socket.set_nonblocking(true)?;
    let screen = io::stdout().is_terminal().then(Screen::open).transpose()?;
    let (mut sound, mut bytes) = (Sound { socket, port: to, seed: 1 }, [0; 1024]);
    let (mut game, start) = (G::start(&mut sound), Instant::now());
    for frame in 0..auto.map_or(u32::MAX, |seconds| seconds.saturating_mul(FRAMES_PER_SECOND)) {
        while let Ok(length) = sound.socket.recv(&mut bytes) {
            if let Ok((_, OscPacket::Message(message))) =
                rosc::decoder::decode_udp(&bytes[..length])
            {
                game.on_message(&message.addr, &message.args);
            }
        }
        let key = screen.as_ref().map(Screen::key).transpose()?.flatten();
        if key == Some('q') {
            break;
        }
        let own_keys = if auto.is_some() { game.play_itself(frame, &mut sound) } else { "" };
        own_keys.chars().chain(key).for_each(|key| game.press(key, &mut sound));
        game.advance(&mut sound);
        if let Some(screen) = &screen {
            screen.show(
                &[game.draw(), vec![String::new(), format!("{}, q quit", G::KEYS)]].concat(),
            )?;
        }
        let next = Duration::from_secs(1) * (frame + 1) / FRAMES_PER_SECOND;
        std::thread::sleep(next.saturating_sub(start.elapsed()));
    }
    let last_picture = game.draw().join("\n");
    game.stop(&mut sound);
    drop(screen);
    writeln!(io::stdout(), "{last_picture}")
}
