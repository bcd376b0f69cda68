#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| combat_lang::fuzzing::paste(input));
