//! What the classes on arrays share.

/// Copies what there is, and silence for the rest.
#[inline(always)]
pub fn copy_padded(from: &[f32], to: &mut [f32]) {
    let (filled, rest) = to.split_at_mut(from.len().min(to.len()));
    filled.copy_from_slice(&from[..filled.len()]);
    rest.fill(0.0);
}

/// The part of a kernel that gives each array a channel, and a reader one for each channel of its index too. The
/// fields are those of a new channel instance.
macro_rules! one_array_for_each_channel {
    ($prepare:ident $(, $field:ident: $start:expr)*) => {
        const REPEATS_CHANNELS: bool = true;

        fn channels(&self, cx: &NodeContext, widest_input: usize) -> usize {
            let has_sound_to_give = cx.node.shape().outlets.iter().any(|port| port.0.is_signal());
            let arrays = self.table.channels(cx);
            if has_sound_to_give { arrays.max(widest_input) } else { arrays.min(widest_input) }
        }

        fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
            Some(Box::new(Self { table: TableRef::new(Symbol::EMPTY) $(, $field: $start)* }))
        }

        fn prepare(&self, cx: &mut PrepareContext) {
            self.table.follow(cx, |primary: &Self| &primary.table).$prepare(cx);
        }
    };
}

/// Defines `new` for classes whose only field is `table`.
macro_rules! made_from_an_array_name {
    ($($type:ty),+) => {$(
        impl $type {
            fn new(cx: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
                Self { table: TableRef::for_channels(cx, array, further) }
            }
        }
    )+};
}

/// Defines the method for the `set` message.
macro_rules! set_to_an_array {
    ($($type:ty),+) => {$(
        impl $type {
            fn set(&self, cx: &mut MessageContext, array: Symbol, further: &[Atom]) {
                self.table.set_all(cx, array, further);
            }
        }
    )+};
}

pub(super) use {made_from_an_array_name, one_array_for_each_channel, set_to_an_array};
