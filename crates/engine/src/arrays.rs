//! Reads and writes arrays for the controller, between two blocks and in buffers that it brings.

use santoor_patch::atom::Symbol;
use santoor_runtime::World;
use santoor_runtime::shared::table::Table;

pub enum ArrayOp {
    /// Once it has been run, `length` is the array's. The copy is made only if the buffer had room.
    Read {
        length: Option<usize>,
    },
    Write {
        offset: usize,
    },
    Replace,
}

pub struct ArrayJob {
    pub name: String,
    pub samples: Vec<f32>,
    pub operation: ArrayOp,
}

impl ArrayJob {
    pub fn run(&mut self, world: &World) {
        let (host, name) = (world.host(), &self.name);
        let refuse = |diagnostic: std::fmt::Arguments| {
            world.report(santoor_patch::Severity::Error, host.node.origin, diagnostic);
        };
        let Some((_, table)) = host.find::<Table>(Symbol::of(name)) else {
            return refuse(format_args!("there is no array named {name}"));
        };
        let mut values = table.samples.edit(&host);
        let (size, count) = (values.len(), self.samples.len());
        match &mut self.operation {
            ArrayOp::Read { length } => {
                *length = Some(size);
                if size <= self.samples.capacity() {
                    self.samples.extend_from_slice(&values);
                }
            }
            ArrayOp::Write { offset } => {
                match values.get_mut(*offset..).and_then(|rest| rest.get_mut(..count)) {
                    Some(part) => part.copy_from_slice(&self.samples),
                    None => refuse(format_args!(
                        "{count} values from {offset} on do not fit the {size} of the array {name}"
                    )),
                }
            }
            ArrayOp::Replace if host.may_resize(values.capacity(), self.samples.capacity()) => {
                std::mem::swap(&mut *values, &mut self.samples);
                if size != count && table.feeds_signals.get() {
                    world.reprepare();
                }
            }
            ArrayOp::Replace => {}
        }
    }
}
