//! The compiler's wrapper, and the server for tests that are programs of their own.

use __mutarena::protocol::Role;

fn main() {
    match Role::ALL.into_iter().find(|role| std::env::var(Role::VARIABLE).is_ok_and(|it| it == role.name())) {
        Some(role) => __mutarena::wrapper::main(role),
        None => __mutarena::commands::main(),
    }
}
