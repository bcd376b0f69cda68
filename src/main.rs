fn main() -> std::process::ExitCode {
    combat_lang::cli::main()
}
