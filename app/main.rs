//! The `laglab` program.

fn main() -> std::process::ExitCode {
    laglab::cli::main()
}
