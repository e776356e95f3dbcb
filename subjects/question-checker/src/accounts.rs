//! Who may log in.

/// What an account may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Takes the quiz.
    User,
    /// Takes the quiz, and sees the solutions in its review.
    Admin,
}

/// The known accounts.
#[derive(Clone, Debug)]
pub struct Accounts {
    entries: Vec<Account>,
}

#[derive(Clone, Debug)]
struct Account {
    id: &'static str,
    password: &'static str,
    role: Role,
}

impl Accounts {
    /// The two classroom accounts, `user` and `admin`.
    pub fn new() -> Self {
        let user = Account { id: "user", password: "abacus", role: Role::User };
        let admin = Account { id: "admin", password: "chalk", role: Role::Admin };
        Self { entries: vec![user, admin] }
    }

    /// The account's role, or `None` if the id is unknown or the password is wrong.
    pub fn verify(&self, id: &str, password: &str) -> Option<Role> {
        for account in &self.entries {
            if account.id == id && account.password == password {
                return Some(account.role);
            }
        }
        None
    }

    /// Whether an account has this id.
    pub fn contains(&self, id: &str) -> bool {
        self.entries.iter().any(|account| account.id == id)
    }
}

impl Default for Accounts {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_account_has_its_role() {
        let accounts = Accounts::new();
        assert_eq!(accounts.verify("user", "abacus"), Some(Role::User));
        assert_eq!(accounts.verify("admin", "chalk"), Some(Role::Admin));
    }

    #[test]
    fn wrong_details_are_rejected() {
        let accounts = Accounts::new();
        assert_eq!(accounts.verify("user", "guess"), None);
        assert_eq!(accounts.verify("nobody", "abacus"), None);
    }
}
