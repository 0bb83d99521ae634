//! Every function of Pd's that a binary can link to.
//!
//! Each is a jump to its implementation. That exports the C ones too, which Rust would hide. It also keeps names such as
//! `mtof` and `post` in an object file of their own, which a static link takes only if the host asks for one of them.

#[cfg(any(target_arch = "x86_64", target_arch = "x86"))]
macro_rules! jump {
    () => {
        "jmp {}"
    };
}
#[cfg(any(target_arch = "aarch64", target_arch = "arm"))]
macro_rules! jump {
    () => {
        "b {}"
    };
}
#[cfg(target_arch = "riscv64")]
macro_rules! jump {
    () => {
        "tail {}"
    };
}

/// `module: a, b = c;` exports `module::a` as `a`, and `module::c` as `b`.
macro_rules! export {
    ($($module:path: $($name:ident $(= $target:ident)?),*;)*) => {$(
        const _: () = {
            use $module as module;
            $(export!(@one $name $($target)? $name);)*
        };
    )*};
    (@one $name:ident $target:ident $($unused:ident)?) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        extern "C" fn $name() {
            std::arch::naked_asm!(jump!(), sym module::$target)
        }
    };
}

export! {
    crate::symbols: gensym;
    crate::dispatch: pd_bang, pd_float, pd_symbol, pd_pointer, pd_list, pd_anything, pd_typedmess, pd_forwardmess, obj_list;
    crate::loading: sys_load_lib;
    crate::api::arrays: garray_getfloatwords, garray_getfloatarray = garray_getfloatwords, garray_npoints, garray_vec,
        garray_usedindsp, garray_resize, garray_resize_long;
    crate::api::bindings: pd_bind, pd_unbind, pd_findbyclass, pd_pushsym, pd_popsym,
        canvas_setcurrent = pd_pushsym, canvas_unsetcurrent = pd_popsym;
    crate::api::canvases: canvas_getcurrent, canvas_getdir, canvas_getcurrentdir, canvas_getargs, canvas_getrootfor,
        canvas_isabstraction, canvas_getenv, glist_getcanvas, pd_checkglist;
    crate::api::classes: class_addbang, class_addpointer, class_doaddfloat, class_addsymbol, class_addlist,
        class_addanything, class_domainsignalin, class_set_extern_dir, class_sethelpsymbol, class_setwidget,
        class_setparentwidget, class_setsavefn, class_setpropertiesfn, class_setfreefn, class_getname, class_gethelpname,
        class_gethelpdir, class_getsavefn, class_getpropertiesfn, sys_register_loader;
    crate::api::clocks: clock_new, clock_free, clock_delay, clock_set, clock_unset, clock_setunit, clock_getlogicaltime,
        clock_getsystime = clock_getlogicaltime, clock_gettimesince, clock_gettimesincewithunits, clock_getsystimeafter;
    crate::api::inlets: inlet_new, signalinlet_new, floatinlet_new, symbolinlet_new, pointerinlet_new, inlet_free,
        obj_ninlets, obj_nsiginlets, obj_issignalinlet, obj_findsignalscalar;
    crate::api::objects: pd_new, pd_free, pd_checkobject, nullfn, zgetfn, getfn, pd_newest;
    crate::api::outlets: outlet_new, outlet_free, outlet_getsymbol, outlet_bang, outlet_float, outlet_symbol,
        outlet_pointer, outlet_list, outlet_anything, obj_noutlets, obj_nsigoutlets, obj_issignaloutlet;
    crate::api::polling: sys_addpollfn, sys_rmpollfn, sys_lock, sys_unlock, sys_trylock;
    crate::api::signals: dsp_addv, signal_new, signal_setmultiout, canvas_getsr, canvas_getsignallength, sys_getsr,
        sys_getblksize, sys_get_inchannels, sys_get_outchannels, pd_getdspstate, canvas_suspend_dsp = pd_getdspstate,
        canvas_update_dsp, canvas_resume_dsp, zero_perform, zero_perf8 = zero_perform, copy_perform,
        copy_perf8 = copy_perform, scalarcopy_perform, scalarcopy_perf8 = scalarcopy_perform, plus_perform,
        plus_perf8 = plus_perform, dsp_add_zero, dsp_add_copy, dsp_add_scalarcopy, dsp_add_plus;
    crate::api::values: value_get, value_release, value_getfloat, value_setfloat;
    crate::api::variadic: class_new, class_addcreator, class_addmethod, dsp_add;
    crate::api::wires: linetraverser_start, linetraverser_next, obj_starttraverseoutlet, obj_nexttraverseoutlet;
}
