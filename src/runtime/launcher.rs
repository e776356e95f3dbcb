//! The server for tests that are programs of their own.

fn main() {
    __mutarena::commands::main()
}
