#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| santoor::fuzzing::whole_patch(bytes));
