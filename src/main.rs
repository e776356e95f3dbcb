fn main() -> std::process::ExitCode {
    mutarena::cli::main()
}
