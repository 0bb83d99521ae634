//! The functions of `variadic.c`. Only their addresses are used here.

macro_rules! declare {
    ($($name:ident)*) => {
        unsafe extern "C" {
            $(#[link_name = concat!("santoor_pd_", stringify!($name))] pub fn $name();)*
        }
    };
}

declare!(class_new class_addcreator class_addmethod dsp_add);
declare!(binbuf_addv pd_vmess post startpost logpost pd_error bug error pd_vsnprintf);
