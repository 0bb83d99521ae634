//! `santoor send`: one OSC message to a running patch.

use super::options;
use santoor_host::{osc, packet};
use santoor_patch::atom::number;
use santoor_patch::atom::value::Value;
use santoor_session::Error;
use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream};

/// Send one OSC message to a running patch
#[derive(clap::Args)]
pub struct Send {
    /// Where the patch listens; a bare port means this machine
    #[arg(long, value_name = "[HOST:]PORT", value_parser = options::address, default_value = "9000")]
    to: SocketAddr,
    /// Use TCP instead of UDP
    #[arg(long)]
    tcp: bool,
    /// Such as /note
    #[arg(value_parser = address)]
    address: String,
    /// Whole numbers go as integers, other numbers as floats, and the rest as strings
    #[arg(allow_negative_numbers = true)]
    arguments: Vec<String>,
}

fn address(text: &str) -> Result<String, &'static str> {
    text.starts_with('/').then(|| text.into()).ok_or("an OSC address starts with /")
}

impl Send {
    pub fn execute(&self) -> Result<(), Error> {
        let value =
            |word: &String| number::parse(word).map_or_else(|| word.as_str().into(), Value::Number);
        let bytes =
            packet::encode(&self.address, &Vec::from_iter(self.arguments.iter().map(value)), false);
        self.transmit(&bytes)
            .map_err(|error| Error::Host(format!("cannot send to {}: {error}", self.to)))
    }

    fn transmit(&self, bytes: &[u8]) -> io::Result<()> {
        if self.tcp {
            TcpStream::connect(self.to)?
                .write_all(&[&(bytes.len() as u32).to_be_bytes(), bytes].concat())
        } else {
            osc::socket_for(self.to)?.send_to(bytes, self.to).map(drop)
        }
    }
}
