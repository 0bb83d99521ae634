//! The options of `run` for the panel and OSCQuery.

use super::options;
use santoor_host::panel::Links;
use santoor_session::Console;
use santoor_session::services::panel::say_links;
use std::net::SocketAddr;

#[derive(clap::Args)]
pub struct PanelArgs {
    /// Serve a page that shows and controls the patch, and OSCQuery; a bare port means loopback
    #[arg(id = "panel", long, value_name = "[ADDR:]PORT", value_parser = options::address)]
    pub address: Option<SocketAddr>,
    /// Let anyone on the network use OSCQuery without the panel's token
    #[arg(long)]
    pub allow_oscquery: bool,
}

fn is_on_loopback(address: SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

impl PanelArgs {
    /// Says where the panel is, and what stands in the way of an OSCQuery app.
    pub fn explain(
        &self,
        links: Option<&Links>,
        osc_in: Option<SocketAddr>,
        console: &mut Console,
    ) {
        links.inspect(|links| say_links(links, console));
        match (self.address.is_none_or(is_on_loopback), self.allow_oscquery) {
            (true, true) => console.warn(
                "--allow-oscquery has no effect without a panel on the network, such as --panel 0.0.0.0:8080",
            ),
            (false, true) if osc_in.is_none_or(is_on_loopback) => console.warn(
                "OSCQuery apps on other devices cannot send over UDP without --osc-in 0.0.0.0:9000",
            ),
            (false, false) => {
                console.say("OSCQuery apps that have no place for the token need --allow-oscquery")
            }
            _ => {}
        }
    }
}

pub fn open_browser(links: &Links, console: &mut Console) {
    if let Err(error) = open::that_detached(links.one_time_url.as_ref().unwrap_or(&links.url)) {
        console.warn(format_args!("cannot open a browser: {error}; open that address yourself"));
    }
}
