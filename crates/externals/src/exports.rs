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

/// The C library has this name too, so a host that has never heard of Pd may ask for it, and must get no other with it.
mod c_library {
    export! {
        crate::api::variadic: error;
    }
}

unsafe extern "C" {
    fn gensym();
    fn error();
}

/// A static link that takes this object file then takes the two functions that are apart from it.
#[used]
static COMPANIONS: [unsafe extern "C" fn(); 2] = [gensym, error];

/// It is here because a host may well have a variable of this name.
#[unsafe(no_mangle)]
static mut cos_table: *mut f32 = (&raw mut crate::api::globals::COSINES).cast();

export! {
    crate::dispatch: pd_bang, pd_float, pd_symbol, pd_pointer, pd_list, pd_anything, pd_typedmess, pd_forwardmess, obj_list;
    crate::loading: sys_load_lib;
    crate::api::arrays: garray_getfloatwords, garray_getfloatarray = garray_getfloatwords, garray_npoints, garray_vec,
        garray_usedindsp, garray_resize, garray_resize_long;
    crate::api::bindings: pd_bind, pd_unbind, pd_findbyclass, pd_pushsym, pd_popsym,
        canvas_setcurrent = pd_pushsym, canvas_unsetcurrent = pd_popsym;
    crate::api::boxes: pd_getcanvaslist, glist_getindex, glist_delete, gobj_displace, glob_evalfile;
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
        plus_perf8 = plus_perform, dsp_add_zero, dsp_add_copy, dsp_add_scalarcopy, dsp_add_plus,
        ugen_getsortno;
    crate::api::values: value_get, value_release, value_getfloat, value_setfloat;
    crate::api::variadic: class_new, class_addcreator, class_addmethod, dsp_add;
    crate::api::wires: linetraverser_start, linetraverser_next, obj_starttraverseoutlet, obj_nexttraverseoutlet;
}

export! {
    libc: freebytes = free, sys_open = open, sys_close = close, sys_closesocket = close, sys_fopen = fopen,
        sys_fclose = fclose, pd_snprintf = snprintf;
    crate::api::array_elements: garray_getarray, array_resize, array_resize_and_redraw, template_findbyname,
        template_find_field;
    crate::api::atoms: atom_getfloat, atom_getint, atom_getsymbol, atom_gensym, atom_getfloatarg, atom_getintarg,
        atom_getsymbolarg, atom_string, gpointer_init, gpointer_unset = gpointer_init, gpointer_copy, gpointer_check;
    crate::api::binbufs: binbuf_new, binbuf_free, binbuf_duplicate, binbuf_clear, binbuf_getnatom, binbuf_getvec,
        binbuf_resize, binbuf_add, binbuf_addsemi, binbuf_addbinbuf, binbuf_restore, binbuf_text, binbuf_gettext;
    crate::api::canvases: garray_getglist = canvas_getcurrent;
    crate::api::controls: iemgui_new, iemgui_free, iemgui_new_getnames, iemgui_verify_snd_ne_rcv, iemgui_send,
        iemgui_receive, iem_inttosymargs, iem_symargstoint, iem_inttofstyle, iem_fstyletoint;
    crate::api::drawing: gobj_getrect, text_xpix, text_ypix, glist_findrtext, rtext_new = glist_findrtext,
        rtext_getowner, rtext_gettext, rtext_getseltext = rtext_gettext, rtext_gettag = empty_text, pd_getparentwidget,
        canvas_makebindsym, glist_getfont, glist_fontwidth, glist_fontheight, glist_getzoom = one, sys_nearestfontsize,
        sys_hostfontsize, sys_fontwidth, sys_zoomfontwidth, sys_fontheight, sys_zoomfontheight, glist_getnextxy;
    crate::api::evaluation: binbuf_eval, binbuf_realizedollsym, canvas_realizedollar;
    crate::api::files: canvas_open, open_via_path, sys_trytoopenone, sys_trytoopenit = sys_trytoopenone,
        canvas_path_iterate, canvas_makefilename, sys_isabsolutepath, sys_bashfilename,
        sys_unbashfilename = sys_bashfilename, binbuf_read, binbuf_read_via_canvas, binbuf_read_via_path, binbuf_write;
    crate::api::fourier: mayer_fft, mayer_ifft, mayer_realfft, mayer_realifft, pd_fft;
    crate::api::globals: get_sys_sleepgrain, get_sys_dacsr, get_sys_schedblocksize, sys_getrealtime, sched_geteventno,
        sys_getfloatsize, sys_getfunbyname;
    crate::api::math: mtof, ftom, dbtorms, rmstodb, dbtopow, powtodb, ilog2, q8_sqrt, q8_rsqrt, qsqrt = q8_sqrt,
        qrsqrt = q8_rsqrt;
    crate::api::memory: getbytes, getzbytes = getbytes, copybytes, resizebytes;
    crate::api::midi: sys_putmidimess, sys_putmidibyte, outmidi_byte = sys_putmidibyte, outmidi_noteon,
        outmidi_polyaftertouch, outmidi_controlchange, outmidi_programchange, outmidi_aftertouch, outmidi_pitchbend,
        sys_alsa_putmidimess = sys_putmidimess, sys_alsa_putmidibyte = sys_putmidibyte;
    crate::api::name_lists: namelist_append, namelist_append_files, namelist_get, namelist_free;
    crate::api::printing: poststring, postfloat, postatom, endpost, binbuf_print, sys_sockerror;
    crate::api::resampling: resample_init, resample_free, resample_dsp, resamplefrom_dsp, resampleto_dsp;
    crate::api::unsupported: class_new64, mayer_fht, canvas_deletelinesforio, canvas_rminlet, canvas_rmoutlet,
        glist_select, glist_selectall, canvas_iemguis, iemgui_dialog;
    crate::api::variadic: binbuf_addv, pd_vmess, post, startpost, logpost, pd_error, bug, pd_vsnprintf;
}

/// `module, f: a, b;` exports `module::f` as `a` and as `b`.
macro_rules! export_alike {
    ($($module:path, $target:ident: $($name:ident),*;)*) => {
        $(export! { $module: $($name = $target),*; })*
    };
}

export_alike! {
    // These draw, or serve the editor.
    crate::api::objects, nullfn: sys_gui, sys_vgui, pdgui_vmess, pdgui_stub_vnew, pdgui_stub_deleteforkey, gfxstub_new,
        gfxstub_deleteforkey, sys_queuegui, sys_unqueuegui, sys_pretendguibytes, garray_redraw, canvas_redraw,
        canvas_fixlinesfor, canvas_deletelinesfor, canvas_setcursor, canvas_vis, canvas_editmode, canvas_create_editor,
        canvas_destroy_editor, canvas_updatewindowlist, canvas_dataproperties, glist_redraw, glist_retext, glist_grab,
        glist_drawiofor, glist_eraseiofor, glist_deselect, glist_noselect, gobj_vis, gobj_select, gobj_activate,
        text_drawborder, text_eraseborder, rtext_draw, rtext_erase, rtext_displace, rtext_select, rtext_activate,
        rtext_retext, rtext_free, rtext_key, rtext_mouse, open_via_helppath, array_redraw, guiconnect_notarget;
    crate::api::objects, nullfn: iemgui_setdrawfunctions, iemgui_all_loadcolors, iemgui_all_colfromload, iemgui_color,
        iemgui_label, iemgui_label_pos, iemgui_label_font, iemgui_size, iemgui_pos, iemgui_delta, iemgui_zoom,
        iemgui_newzoom, iemgui_displace, iemgui_select, iemgui_delete, iemgui_vis, iemgui_properties;
    // These serve saving and undoing.
    crate::api::objects, nullfn: canvas_dirty, obj_saveformat, garray_setsaveit, canvas_setundo, canvas_noundo,
        pd_undo_set_objectstate, iemgui_save;
    // Pd shows the first only when it is asked to. No class is ever freed, and the runtime bounds the depth of messages.
    crate::api::objects, nullfn: verbose, class_free, outlet_setstacklim;
    crate::api::drawing, zero: sys_havegui, sys_havetkproc, glist_isvisible, glist_istoplevel, glist_isselected,
        gobj_shouldvis, gobj_click, canvas_hitbox, canvas_showtext, rtext_width, rtext_height, guiconnect_new;
}
