fn main() -> std::process::ExitCode {
    alala::cli::main()
}
