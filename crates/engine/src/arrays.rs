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
        let (points, count) = (&table.samples, self.samples.len());
        let (size, capacity) = (points.length(&host), points.capacity(&host));
        match &mut self.operation {
            ArrayOp::Read { length } => {
                *length = Some(size);
                if size <= self.samples.capacity() {
                    points.read_in_parts(&host, 0..size, |_, part| {
                        self.samples.extend_from_slice(part)
                    });
                }
            }
            &mut ArrayOp::Write { offset } if offset.saturating_add(count) <= size => {
                points.edit_in_parts(&host, offset..offset + count, |first, part| {
                    part.copy_from_slice(&self.samples[first - offset..][..part.len()]);
                });
            }
            ArrayOp::Write { offset } => refuse(format_args!(
                "{count} values from {offset} on do not fit the {size} of the array {name}"
            )),
            ArrayOp::Replace if host.may_resize_shared(capacity, self.samples.capacity()) => {
                table.swap(&host, &mut self.samples)
            }
            ArrayOp::Replace => {}
        }
    }
}
