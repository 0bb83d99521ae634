//! What a box shows while it plays.

use super::appearance::Appearance;
use super::atoms::AtomBox;
use super::buttons::{Bng, Radio, Toggle};
use super::displays::{Cnv, Vu};
use super::numbers::{Nbx, Slider};
use super::parameter::control_of;
use super::parameter_range::ParameterRange;
use crate::array::ArrayDefine;
use crate::message_box::MessageBox;
use santoor_runtime::Serial;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

pub enum ShownValue<'a> {
    None,
    Number(f64, ParameterRange),
    /// When a button last sent.
    Press(Serial),
    /// RMS and peak, in dB.
    Levels([f32; 2]),
    Atoms(&'a StateCell<Vec<Atom>>),
    Points(&'a Table),
}

pub fn shown_value(cx: NodeContext<'_>) -> ShownValue<'_> {
    let node = cx.node;
    let number = || {
        let control = control_of(cx)?;
        Some(match control.range()? {
            ParameterRange::Button => ShownValue::Press(node.last_sent(0)?.get().serial),
            range => ShownValue::Number(control.get(&cx), node.get().map_or(range, Nbx::limits)),
        })
    };
    (node.get::<MessageBox>().map(|it| ShownValue::Atoms(&it.text)))
        .or_else(number)
        .or_else(|| Some(ShownValue::Atoms(&node.get::<AtomBox>()?.contents)))
        .or_else(|| Some(ShownValue::Levels(node.get::<Vu>()?.levels_db.get())))
        .or_else(|| Some(ShownValue::Points(&node.get::<ArrayDefine>()?.table)))
        .unwrap_or(ShownValue::None)
}

pub fn appearance_of(cx: NodeContext<'_>) -> Option<&StateCell<Appearance>> {
    let node = cx.node;
    let names = (node.get::<Slider>().map(|it| &it.names))
        .or_else(|| Some(&node.get::<Nbx>()?.names))
        .or_else(|| Some(&node.get::<Toggle>()?.names))
        .or_else(|| Some(&node.get::<Radio>()?.names))
        .or_else(|| Some(&node.get::<Bng>()?.names))
        .or_else(|| Some(&node.get::<Vu>()?.names))
        .or_else(|| Some(&node.get::<Cnv>()?.names));
    names.map(|it| &it.appearance).or_else(|| Some(&node.get::<ArrayDefine>()?.appearance))
}
