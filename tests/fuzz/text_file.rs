#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| santoor::fuzzing::text_file(bytes));
