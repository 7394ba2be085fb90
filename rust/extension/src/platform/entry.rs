//! The function that Godot calls first. It turns a double-precision Godot away before the binding
//! starts, which would panic, so it has only the engine's C interface to work with.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;

use godot::sys;

const REFUSAL: &CStr = c"Wandering Terrain was not loaded: it needs a single-precision build of Godot, and this one is double-precision. Use a standard build, with an OriginShifter for a large world.";

/// Names the signature of `OS.has_feature`.
const HAS_FEATURE_HASH: i64 = 3_927_539_163;

/// A `String` or a `StringName`, each of which is one pointer in either precision.
type Text = *mut c_void;

#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    interface: sys::GDExtensionInterfaceGetProcAddress,
    library: sys::GDExtensionClassLibraryPtr,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    // SAFETY: Godot passes its own arguments, on the main thread.
    unsafe {
        match refuse_double_precision(interface) {
            Some(()) => 0,
            None => crate::start_binding(interface, library, initialization),
        }
    }
}

/// `Some` when Godot is double-precision, and has been told so.
unsafe fn refuse_double_precision(
    interface: sys::GDExtensionInterfaceGetProcAddress,
) -> Option<()> {
    let interface = interface?;
    // SAFETY: each function gets the signature that `gdextension_interface.h` gives it, and each
    // text is made before its use and destroyed once.
    unsafe {
        macro_rules! function {
            ($name:literal, fn($($argument:ty),*) $(-> $result:ty)?) => {
                transmute::<unsafe extern "C" fn(), unsafe extern "C" fn($($argument),*) $(-> $result)?>(
                    interface($name.as_ptr())?,
                )
            };
        }
        type Pointer = *const c_void;
        type Chars = *const c_char;
        let new_name = function!(c"string_name_new_with_utf8_chars", fn(&mut Text, Chars));
        let new_string = function!(c"string_new_with_utf8_chars", fn(&mut Text, Chars));
        let destructor = function!(
            c"variant_get_ptr_destructor",
            fn(sys::GDExtensionVariantType) -> unsafe extern "C" fn(&mut Text)
        );
        let singleton = function!(c"global_get_singleton", fn(&Text) -> Pointer);
        let method = function!(c"classdb_get_method_bind", fn(&Text, &Text, i64) -> Pointer);
        let call = function!(
            c"object_method_bind_ptrcall",
            fn(Pointer, Pointer, &&Text, &mut u8)
        );
        let print_error = function!(c"print_error", fn(Chars, Chars, Chars, i32, u8));

        let [mut class, mut name, mut feature]: [Text; 3] = [std::ptr::null_mut(); 3];
        new_name(&mut class, c"OS".as_ptr());
        new_name(&mut name, c"has_feature".as_ptr());
        new_string(&mut feature, c"double".as_ptr());
        let (os, has_feature) = (singleton(&class), method(&class, &name, HAS_FEATURE_HASH));
        let mut is_double = 0;
        if !os.is_null() && !has_feature.is_null() {
            call(has_feature, os, &&feature, &mut is_double);
        }
        destructor(sys::GDEXTENSION_VARIANT_TYPE_STRING_NAME)(&mut class);
        destructor(sys::GDEXTENSION_VARIANT_TYPE_STRING_NAME)(&mut name);
        destructor(sys::GDEXTENSION_VARIANT_TYPE_STRING)(&mut feature);
        let (function, file) = (c"gdext_rust_init".as_ptr(), c"wandering_terrain".as_ptr());
        (is_double != 0).then(|| print_error(REFUSAL.as_ptr(), function, file, 0, 1))
    }
}
