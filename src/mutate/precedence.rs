//! Where a replacement needs parentheses to keep the shape of the tree.

use syn::{BinOp, Expr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Loosest,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Prefix,
    Postfix,
}

impl Precedence {
    pub fn of(expr: &Expr) -> Self {
        match expr {
            Expr::Binary(binary) => Self::of_operator(symbol(&binary.op)),
            Expr::Cast(_) => Self::Cast,
            Expr::Unary(_) | Expr::Reference(_) | Expr::RawAddr(_) => Self::Prefix,
            Expr::Lit(_) | Expr::Path(_) | Expr::Paren(_) | Expr::Tuple(_) | Expr::Array(_) => Self::Postfix,
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Field(_) | Expr::Index(_) => Self::Postfix,
            Expr::Try(_) | Expr::Await(_) | Expr::Macro(_) | Expr::Struct(_) => Self::Postfix,
            _ => Self::Loosest,
        }
    }

    pub fn of_operator(symbol: &str) -> Self {
        match symbol {
            "||" => Self::Or,
            "&&" => Self::And,
            "==" | "!=" | "<" | "<=" | ">" | ">=" => Self::Comparison,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "&" => Self::BitAnd,
            "<<" | ">>" => Self::Shift,
            "+" | "-" => Self::Sum,
            "*" | "/" | "%" => Self::Product,
            _ => Self::Loosest,
        }
    }

    /// Whether something of this precedence can stand where `child` stands in `parent`.
    pub fn fits(self, child: &Expr, parent: &Expr) -> bool {
        let is = |other: &Expr| std::ptr::eq(other, child);
        match parent {
            Expr::Binary(binary) => self.fits_beside(symbol(&binary.op), is(&binary.left)),
            Expr::Cast(_) => self >= Self::Cast,
            Expr::Unary(_) | Expr::Reference(_) => self >= Self::Prefix,
            Expr::MethodCall(syn::ExprMethodCall { receiver: base, .. })
            | Expr::Call(syn::ExprCall { func: base, .. })
            | Expr::Field(syn::ExprField { base, .. })
            | Expr::Index(syn::ExprIndex { expr: base, .. })
            | Expr::Await(syn::ExprAwait { base, .. })
            | Expr::Try(syn::ExprTry { expr: base, .. }) => !is(base) || self == Self::Postfix,
            Expr::Let(_) => self > Self::And,
            _ => true,
        }
    }

    /// Whether something of this precedence can be an operand of the operator.
    pub fn fits_beside(self, operator: &str, is_left: bool) -> bool {
        match Self::of_operator(operator) {
            Self::Loosest => true,
            own => self > own || (self == own && is_left && own != Self::Comparison),
        }
    }
}

pub fn parenthesized(text: &str, is_needed: bool) -> String {
    if is_needed { format!("({text})") } else { text.to_owned() }
}

pub fn symbol(operator: &BinOp) -> &'static str {
    macro_rules! symbols {
        ($($variant:ident $symbol:literal)*) => {
            match operator {
                $(BinOp::$variant(_) => $symbol,)*
                _ => "",
            }
        };
    }
    symbols!(Add "+" Sub "-" Mul "*" Div "/" Rem "%" And "&&" Or "||" BitXor "^" BitAnd "&" BitOr "|" Shl "<<" Shr ">>"
        Eq "==" Lt "<" Le "<=" Ne "!=" Ge ">=" Gt ">" AddAssign "+=" SubAssign "-=" MulAssign "*=" DivAssign "/="
        RemAssign "%=" BitXorAssign "^=" BitAndAssign "&=" BitOrAssign "|=" ShlAssign "<<=" ShrAssign ">>=")
}
