#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| combat_lang::fuzzing::run(input));
