//! Blocks, branches, loops and the macros that steer them.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Stmt, Token};

use super::{Flow, Path, Paths, Value, Walker, merge, source, then};

/// How often a `loop` is followed round before its outcome counts as unknown.
const MAX_ROUNDS: usize = 4;

impl Walker<'_> {
    pub(super) fn control(self, expr: &Expr, path: Path) -> Paths {
        let leave = |path: Path, flow| vec![(Path { flow, ..path }, Value::Unknown)];
        match expr {
            Expr::Block(block) => self.block(&block.block, path),
            Expr::Unsafe(block) => self.block(&block.block, path),
            Expr::If(choice) => scoped(path, |path| {
                either(self.branch(&choice.cond, path), |path, holds| match &choice.else_branch {
                    _ if holds => self.block(&choice.then_branch, path),
                    Some((_, otherwise)) => self.expr(otherwise, path),
                    None => vec![(path, Value::Unknown)],
                })
            }),
            Expr::Match(choice) => {
                merge(then(self.value(&choice.expr, path), |path, value| self.arms(choice, path, &value)))
            }
            Expr::Return(exit) => self.all(exit.expr.as_deref(), path, |path, mut values| {
                leave(path, Flow::Return(values.pop().unwrap_or_default()))
            }),
            Expr::Try(attempt) => then(self.expr(&attempt.expr, path), |path, value| match value {
                Value::Wrapped("Ok" | "Some", content) => vec![(path, *content)],
                Value::Wrapped(..) => leave(path, Flow::Return(value)),
                // A lock that is taken.
                Value::Reference { .. } | Value::Object(..) => vec![(path, value)],
                _ => either(
                    path.fork(&Value::Unknown, || format!("{} succeeds", source(&attempt.expr))),
                    |path, holds| {
                        leave(
                            path,
                            if holds {
                                Flow::On
                            } else {
                                Flow::Return(Value::wrapped("Err", Value::Unknown))
                            },
                        )
                    },
                ),
            }),
            Expr::Break(_) => leave(path, Flow::Break),
            Expr::Continue(_) => leave(path, Flow::Continue),
            Expr::Loop(endless) => self.rounds(path, |path| self.block(&endless.body, path)),
            Expr::While(repeated) => self.perhaps(path, &repeated.cond, |path| {
                either(self.branch(&repeated.cond, path), |path, holds| {
                    if holds { self.block(&repeated.body, path) } else { vec![(path, Value::Unknown)] }
                })
            }),
            Expr::ForLoop(each) => self.perhaps(path, &each.expr, |path| {
                either(self.matches(&each.pat, &Value::Unknown, "an item", path), |path, _| {
                    self.block(&each.body, path)
                })
            }),
            Expr::Closure(closure) => self.perhaps(path, &closure.body, |mut path| {
                for input in &closure.inputs {
                    path = self.matches(input, &Value::Unknown, "an argument", path).swap_remove(0).0;
                }
                returned(self.expr(&closure.body, path))
            }),
            _ => vec![(path, Value::Unknown)],
        }
    }

    pub(super) fn block(self, block: &syn::Block, path: Path) -> Paths {
        scoped(path, |path| {
            let start = vec![(path, Value::Unknown)];
            block
                .stmts
                .iter()
                .fold(start, |paths, statement| merge(then(paths, |path, _| self.statement(statement, path))))
        })
    }

    /// Each way through a condition, with whether it holds.
    pub(super) fn branch(self, condition: &Expr, path: Path) -> Vec<(Path, bool)> {
        let fork = |paths: Paths, each: &dyn Fn(Path, Value) -> Vec<(Path, bool)>| {
            let next = |(path, value): (Path, _)| {
                if path.flow == Flow::On { each(path, value) } else { vec![(path, false)] }
            };
            paths.into_iter().flat_map(next).collect()
        };
        match condition {
            Expr::Paren(inner) => self.branch(&inner.expr, path),
            Expr::Unary(not) if matches!(not.op, syn::UnOp::Not(_)) => {
                self.branch(&not.expr, path).into_iter().map(|(path, holds)| (path, !holds)).collect()
            }
            Expr::Binary(both) if matches!(both.op, syn::BinOp::And(_) | syn::BinOp::Or(_)) => {
                let goes_on = matches!(both.op, syn::BinOp::And(_));
                let next = |(path, holds): (Path, bool)| match holds == goes_on && path.flow == Flow::On {
                    true => self.branch(&both.right, path),
                    false => vec![(path, holds)],
                };
                self.branch(&both.left, path).into_iter().flat_map(next).collect()
            }
            Expr::Let(test) => fork(self.value(&test.expr, path), &|path, value| {
                self.matches(&test.pat, &value, &source(&test.expr), path)
            }),
            _ => fork(self.value(condition, path), &|path, value| path.fork(&value, || source(condition))),
        }
    }

    pub(super) fn macro_call(self, call: &syn::Macro, mut path: Path) -> Paths {
        let name = call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        let arguments =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default();
        let failure = Flow::Return(Value::wrapped("Err", Value::Unknown));
        let require = |condition: &Expr, path, otherwise: Flow| {
            either(self.branch(condition, path), |path, holds| {
                vec![(
                    Path { flow: if holds { Flow::On } else { otherwise.clone() }, ..path },
                    Value::Unknown,
                )]
            })
        };
        match (name.trim_start_matches("debug_"), &Vec::from_iter(&arguments)[..]) {
            ("panic" | "unreachable" | "unimplemented" | "todo", _) => path.flow = Flow::Panic,
            ("bail", _) => path.flow = failure,
            ("ensure", [condition, ..]) => return require(condition, path, failure),
            ("assert", [condition, ..]) => return require(condition, path, Flow::Panic),
            ("assert_eq", [a, b, ..]) => return require(&syn::parse_quote!((#a) == (#b)), path, Flow::Panic),
            ("assert_ne", [a, b, ..]) => return require(&syn::parse_quote!((#a) != (#b)), path, Flow::Panic),
            ("matches", _) => {
                if let Ok(choice) = call.parse_body_with(matches_as_match) {
                    return self.expr(&choice, path);
                }
            }
            // The crate's own macro may well set the state that it is given.
            _ if arguments.iter().any(|it| matches!(it, Expr::Path(name) if self.is_state(&name.path))) => {
                let is_text = matches!(arguments.first(), Some(Expr::Lit(_))) || name.starts_with("write");
                if !is_text {
                    path.store.insert(self.machine.state_key.clone(), Value::Unknown);
                }
            }
            _ => {}
        }
        vec![(path, Value::Unknown)]
    }

    fn is_state(self, name: &syn::Path) -> bool {
        matches!(self.resolve(name), Some(crate::code::Definition::Variant(ty, _)) if ty == self.machine.states)
    }

    fn statement(self, statement: &Stmt, path: Path) -> Paths {
        let paths = match statement {
            Stmt::Expr(expr, None) => {
                return then(self.expr(expr, path), |path, value| vec![(path.clone(), path.copy(value))]);
            }
            Stmt::Macro(call) if call.semi_token.is_none() => return self.macro_call(&call.mac, path),
            Stmt::Macro(call) => self.macro_call(&call.mac, path),
            Stmt::Expr(expr, Some(_)) => {
                let is_busy = path.is_busy
                    || matches!(expr, Expr::MethodCall(call) if matches!(*call.receiver, Expr::Field(_)));
                self.expr(expr, Path { is_busy, ..path })
            }
            Stmt::Local(local) => {
                self.all(local.init.as_ref().map(|init| &*init.expr), path, |mut path, mut values| {
                    let mut value = values.pop().unwrap_or_default();
                    // A constructor may go on to change what it has made.
                    if matches!(value, Value::Record(ty, _) if ty == self.machine.holder) {
                        let made = std::mem::replace(&mut value, self.machine.this());
                        self.write(&mut path, &value, made);
                    }
                    let subject = local.init.as_ref().map(|init| source(&init.expr)).unwrap_or_default();
                    either(self.matches(&local.pat, &value, &subject, path), |path, holds| {
                        match local.init.as_ref().and_then(|init| init.diverge.as_ref()) {
                            _ if holds => vec![(path, Value::Unknown)],
                            Some((_, otherwise)) => self.expr(otherwise, path),
                            None => Vec::new(),
                        }
                    })
                })
            }
            Stmt::Item(_) => vec![(path, Value::Unknown)],
        };
        paths.into_iter().map(|(path, _)| (path, Value::Unknown)).collect()
    }

    fn arms(self, choice: &syn::ExprMatch, path: Path, value: &Value) -> Paths {
        let (subject, known) = (source(&choice.expr), path.locals.len());
        let (mut waiting, mut done) = (vec![path], Vec::new());
        for (arm, following) in choice.arms.iter().zip((0..choice.arms.len()).rev()) {
            for path in std::mem::take(&mut waiting) {
                let before = path.clauses.clone();
                let mut ways = self.matches(&arm.pat, value, &subject, path);
                // A match is exhaustive, so its last arm needs no condition.
                if following == 0 {
                    ways.retain(|(_, holds)| *holds);
                    if let [(only, _)] = &mut ways[..] {
                        only.clauses = before;
                    }
                }
                for (mut path, holds) in ways {
                    if holds {
                        done.extend(then(self.expr(&arm.body, path), |path, value| {
                            vec![(path.clone(), path.copy(value))]
                        }));
                    } else {
                        path.locals.truncate(known);
                        if path.flow == Flow::On {
                            waiting.push(path)
                        } else {
                            done.push((path, Value::Unknown))
                        }
                    }
                }
            }
        }
        done.iter_mut().for_each(|(path, _)| path.locals.truncate(known));
        done
    }

    fn rounds(self, path: Path, body: impl Fn(Path) -> Paths) -> Paths {
        let (mut waiting, mut done) = (vec![path], Vec::new());
        for _ in 0..MAX_ROUNDS {
            for (path, _) in std::mem::take(&mut waiting).into_iter().flat_map(&body) {
                match path.flow {
                    Flow::On | Flow::Continue => waiting.push(Path { flow: Flow::On, ..path }),
                    Flow::Break => done.push((Path { flow: Flow::On, ..path }, Value::Unknown)),
                    _ => done.push((path, Value::Unknown)),
                }
            }
        }
        done.extend(waiting.into_iter().flat_map(|path| self.lost(path)));
        done
    }

    /// Code that may run any number of times. Whatever it changes is then unknown.
    fn perhaps(self, path: Path, what: &Expr, body: impl Fn(Path) -> Paths) -> Paths {
        let (mut after, mut exits) = (path, Vec::new());
        // The second round sees what hangs on the changes of the first.
        for _ in 0..2 {
            exits.clear();
            for (once, _) in scoped(after.clone(), &body) {
                if let Flow::Return(_) = once.flow {
                    exits.push(once);
                } else if once.flow != Flow::Panic {
                    let locals =
                        after.locals.iter_mut().zip(&once.locals).map(|(old, new)| (&mut old.1, &new.1));
                    let changed = after.store.values_mut().zip(once.store.values()).chain(locals);
                    changed.filter(|(old, new)| old != new).for_each(|(old, _)| *old = Value::Unknown);
                    after.is_busy |= once.is_busy;
                }
            }
        }
        if exits.is_empty() {
            return vec![(after, Value::Unknown)];
        }
        let ways = after.fork(&Value::Unknown, || format!("the loop over {} returns", source(what)));
        either(ways, |path, returns| match returns {
            true => exits
                .iter()
                .map(|exit| (Path { clauses: path.clauses.clone(), ..exit.clone() }, Value::Unknown))
                .collect(),
            false => vec![(path, Value::Unknown)],
        })
    }
}

/// Ends the paths that return, with what they return.
pub fn returned(paths: Paths) -> Paths {
    let each = |(mut path, value): (Path, Value)| match std::mem::take(&mut path.flow) {
        Flow::Return(value) => (path, value),
        flow => (Path { flow, ..path }, value),
    };
    paths.into_iter().map(each).collect()
}

pub fn either(ways: Vec<(Path, bool)>, next: impl Fn(Path, bool) -> Paths) -> Paths {
    let paths = ways.into_iter().map(|(path, holds)| (path, Value::Bool(holds))).collect();
    then(paths, |path, holds| next(path, holds == Value::Bool(true)))
}

fn scoped(path: Path, inside: impl FnOnce(Path) -> Paths) -> Paths {
    let known = path.locals.len();
    let mut paths = inside(path);
    paths.iter_mut().for_each(|(path, _)| path.locals.truncate(known));
    merge(paths)
}

fn matches_as_match(input: ParseStream) -> syn::Result<Expr> {
    let subject: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard: Option<Expr> = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter();
    syn::parse2(quote::quote!(match #subject { #pattern #(if #guard)* => true, _ => false }))
}
