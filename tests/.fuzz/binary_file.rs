#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| santoor_fuzzing::binary_file(bytes));
