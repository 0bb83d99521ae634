//! Walks the canvases of one version of a patch, each with the text that it was made from.

use rustc_hash::FxHashMap;
use santoor_engine::listing::{BoxId, CanvasKey, ListedBox, ListedFile, Listing};
use santoor_engine::patch_index::PatchIndex;
use santoor_messages::checksum;
use santoor_patch::atom::Symbol;
use santoor_patch::{Canvas, Item, PortInfo, PortSignature, Side};
use santoor_runtime::NodeId;
use std::collections::VecDeque;
use std::sync::Arc;

/// Into a box, and one of the copies in it.
pub type Step = (BoxId, usize);

/// A box, or one of the wires that leave it.
#[derive(Clone)]
pub struct Place {
    pub path: Vec<Step>,
    pub id: BoxId,
}

#[derive(Clone)]
pub struct Version {
    pub index: Arc<PatchIndex>,
    /// The canvases that messages have changed or made since it was loaded.
    pub relisted: FxHashMap<CanvasKey, Arc<Listing>>,
}

/// One canvas of a version.
pub struct Located<'a> {
    pub version: &'a Version,
    pub path: Vec<Step>,
    pub listing: &'a Listing,
    pub file: &'a ListedFile,
    pub written: Option<&'a Canvas>,
    /// The index of each subpatch on the way to it from the top of its file.
    pub subpatches: Vec<usize>,
    /// For each box, the index of the item that it was made from, unless a message has made it.
    pub sources: Vec<Option<usize>>,
}

impl Version {
    pub fn new(index: Arc<PatchIndex>) -> Self {
        Self { index, relisted: FxHashMap::default() }
    }

    pub fn listing(&self, key: CanvasKey) -> Option<&Listing> {
        self.relisted.get(&key).or(self.index.listings.canvases.get(&key)).map(|it| &**it)
    }

    pub fn node_of(&self, id: BoxId) -> Option<NodeId> {
        self.index.listings.node_of(id)
    }

    /// The same canvas in this version, by the box that it is in.
    pub fn key_of(&self, step: Option<Step>) -> Option<CanvasKey> {
        let key = |(id, copy)| Some(CanvasKey { owner: self.node_of(id)?, copy });
        step.map_or(Some(CanvasKey::ROOT), key)
    }

    pub(super) fn root(&self) -> Option<Located<'_>> {
        let listing = self.listing(CanvasKey::ROOT)?;
        let file = listing.file.as_ref()?;
        Some(Located::new(self, Vec::new(), listing, file, None))
    }

    pub(super) fn locate(&self, path: &[Step]) -> Option<Located<'_>> {
        path.iter().try_fold(self.root()?, |at, &(id, copy)| at.inside(at.index_of(id)?, copy))
    }

    /// The same way in a later version. A box that has never played has a new id in each, and is known by its place and text.
    pub fn path_in(&self, later: &Self, path: &[Step]) -> Vec<Step> {
        let (mut path, mut canvases) = (path.to_vec(), self.root().zip(later.root()));
        for (id, copy) in &mut path {
            canvases = canvases.and_then(|(old, new)| {
                let before = old.index_of(*id)?;
                let label = |at: &Located| Some(at.listing.boxes.get(before)?.label.clone());
                let after = new.index_of(*id).or((label(&old) == label(&new)).then_some(before))?;
                *id = new.id(after);
                old.inside(before, *copy).zip(new.inside(after, *copy))
            });
        }
        path
    }

    /// The words by which the patch's `santoor-gui` finds a box.
    pub fn route(&self, Place { path, id }: &Place) -> Option<Vec<f64>> {
        let (mut route, mut key) = (Vec::new(), CanvasKey::ROOT);
        let find = |key, id| {
            let node = self.node_of(id)?;
            self.listing(key)?.boxes.iter().enumerate().find(|(_, it)| it.node == node)
        };
        for &(id, copy) in path {
            let (index, listed) = find(key, id)?;
            route.extend([index as f64, copy as f64]);
            key = CanvasKey { owner: listed.node, copy };
        }
        let (index, listed) = find(key, *id)?;
        route.extend([index as f64, checksum(Symbol::of(&listed.label)).into()]);
        Some(route)
    }

    /// Visits each canvas before those inside it. Of a clone it visits the first copy, and those in `further`.
    pub(super) fn visit(&self, further: &[CanvasKey], mut visit: impl FnMut(&Located)) {
        let mut waiting = VecDeque::from_iter(self.root());
        while let Some(canvas) = waiting.pop_front() {
            visit(&canvas);
            for (index, listed) in
                canvas.listing.boxes.iter().enumerate().filter(|(_, it)| it.copies > 0)
            {
                let others = further.iter().filter(|key| key.owner == listed.node && key.copy > 0);
                let copies = std::iter::once(0).chain(others.map(|key| key.copy));
                waiting.extend(copies.filter_map(|copy| canvas.inside(index, copy)));
            }
        }
    }
}

impl<'a> Located<'a> {
    fn new(
        version: &'a Version,
        path: Vec<Step>,
        listing: &'a Listing,
        outer_file: &'a ListedFile,
        subpatch: Option<&'a Canvas>,
    ) -> Self {
        let own = listing.file.as_ref();
        let written = own.map_or(subpatch, |file| Some(&file.document.as_ref()?.root));
        let mut items = FxHashMap::<_, VecDeque<_>>::default();
        for (index, item) in written.iter().flat_map(|it| it.items.iter().enumerate()) {
            items.entry((item.span.line, Symbol::of(&item.label()))).or_default().push_back(index);
        }
        let source = |it: &ListedBox| items.get_mut(&(it.line, Symbol::of(&it.label)))?.pop_front();
        let sources = listing.boxes.iter().map(source).collect();
        let (file, subpatches) = (own.unwrap_or(outer_file), Vec::new());
        Self { version, path, listing, file, written, subpatches, sources }
    }

    pub fn id(&self, index: usize) -> BoxId {
        self.version.index.listings.id_of(self.listing.boxes[index].node)
    }

    pub fn place(&self, index: usize) -> Place {
        Place { path: self.path.clone(), id: self.id(index) }
    }

    pub fn item(&self, index: usize) -> Option<&'a Item> {
        self.written?.items.get(self.sources[index]?)
    }

    /// `None` too for a canvas that a message has made, until it has been listed.
    pub fn inside(&self, index: usize, copy: usize) -> Option<Self> {
        let listed = Some(&self.listing.boxes[index]).filter(|it| copy < it.copies)?;
        let key = CanvasKey { owner: listed.node, copy };
        let path = [&self.path[..], &[(self.id(index), copy)]].concat();
        let subpatch = self.item(index).and_then(Item::inside);
        let mut inside =
            Self::new(self.version, path, self.version.listing(key)?, self.file, subpatch);
        if subpatch.is_some() {
            inside.subpatches = [&self.subpatches[..], &[self.sources[index]?]].concat();
        }
        Some(inside)
    }

    /// Those of a box with this text, under the names that a `.wire` file knows them by.
    pub fn ports(&self, index: usize, item: &Item) -> PortSignature {
        let listed = &self.listing.boxes[index];
        let mut ports: [Vec<PortInfo>; 2] =
            listed.ports.each_ref().map(|ports| ports.iter().map(|&port| port.into()).collect());
        let listing = self.version.listing(CanvasKey { owner: listed.node, copy: 0 });
        let abstraction = listing.and_then(|it| it.file.as_ref()?.document.as_ref());
        if let Some(inside) = abstraction.map(|it| &it.root).or_else(|| self.item(index)?.inside())
        {
            for (ports, side) in ports.iter_mut().zip([Side::Inlet, Side::Outlet]) {
                let mut names = inside.ports(side).into_iter().map(|at| &inside.items[at].name);
                ports.iter_mut().for_each(|port| port.name = names.next().cloned().flatten());
            }
        }
        let [inlets, outlets] = ports;
        PortSignature::of(item, inlets, outlets)
    }

    pub fn index_of(&self, id: BoxId) -> Option<usize> {
        (0..self.listing.boxes.len()).find(|&at| self.id(at) == id)
    }

    /// The index of each box, by that of the item that it was made from.
    pub fn indices(&self) -> FxHashMap<usize, usize> {
        self.sources.iter().enumerate().filter_map(|(at, source)| Some(((*source)?, at))).collect()
    }

    /// The wires of the file that could not be made, or that messages have removed, with their lines.
    pub fn missing_wires(&self) -> Vec<([usize; 4], u32)> {
        let (indices, mut made) = (self.indices(), FxHashMap::<_, Vec<_>>::default());
        for wire in &self.listing.wires {
            made.entry((wire.from, wire.to)).or_default().push((wire.outlet, wire.inlet));
        }
        let (mut missing, mut by_name) = (Vec::new(), Vec::new());
        for wire in self.written.iter().flat_map(|it| &it.wires) {
            let Some((&from, &to)) = indices.get(&wire.from).zip(indices.get(&wire.to)) else {
                continue;
            };
            let Some(ports) = wire.numbers() else {
                by_name.push((from, to, wire.span.line));
                continue;
            };
            let between = made.entry((from, to)).or_default();
            match between.iter().position(|it| *it == ports) {
                Some(at) => _ = between.remove(at),
                None => missing.push(([from, ports.0, to, ports.1], wire.span.line)),
            }
        }
        by_name.retain(|&(from, to, _)| made.get_mut(&(from, to)).and_then(Vec::pop).is_none());
        missing.extend(by_name.into_iter().map(|(from, to, line)| ([from, 0, to, 0], line)));
        missing
    }
}
