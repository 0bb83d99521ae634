//! What the main thread keeps current for the pages. A plug-in's outlasts its engines.

use super::liveness::Liveness;
use super::parts::ServedPage;
use super::{patch, picker};
use crate::services::editing::EditorPages;
use santoor_editor::canvas::{CanvasSection, Patch, SearchSection};
use santoor_editor::page::Latest;
use santoor_editor::page::Mailboxes;
use santoor_editor::page::PacedPage;
use santoor_editor::page::Section;
use santoor_editor::parts::sending::Sending;
use santoor_editor::parts::{Subscribers, log, meters, parameters, wires};
use santoor_host::panel::{Page, PanelState};
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Model {
    pub latest: Latest,
    pub parameters: parameters::Parameters,
    pub(super) editor: Option<EditorPages>,
    pub(super) liveness: Liveness,
    pub(super) log: log::History,
    pub(super) mailboxes: Mailboxes,
    pub(super) patch: Patch,
    pub(super) peaks: Subscribers<meters::Peaks>,
    pub(super) wires: Subscribers<wires::Followed>,
}

impl Model {
    pub fn has_pages(&self) -> bool {
        self.mailboxes.has_pages()
    }

    pub(super) fn new_page(&self, state: Arc<PanelState>) -> Box<dyn Page> {
        let player = Arc::new(patch::PanelPlayer(state.clone()));
        let mut sections: Vec<Box<dyn Section>> = vec![
            Box::new(self.mailboxes.section(Sending::REQUESTS)),
            Box::new(self.parameters.section(player.clone())),
            Box::new(picker::PickerSection::new(state)),
            Box::new(self.liveness.clone()),
            Box::new(self.latest.section()),
            Box::new(CanvasSection::new(self.patch.clone(), player)),
        ];
        sections.extend(self.editor.iter().flat_map(EditorPages::sections));
        sections.extend([
            Box::new(SearchSection::new(self.patch.clone())) as Box<dyn Section>,
            Box::new(meters::MeterSection::new(&self.peaks)),
            Box::new(wires::WireSection::new(self.wires.clone())),
            Box::new(log::Cursor::new(self.log.clone())),
        ]);
        Box::new(ServedPage(PacedPage::new(sections)))
    }
}
