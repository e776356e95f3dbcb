//! Parses a source file of any edition, keeping byte offsets.

use cargo_metadata::Edition;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

pub fn file(text: &str, edition: Edition) -> syn::Result<syn::File> {
    let tokens = tokens(text)?;
    match edition {
        Edition::E2015 | Edition::E2018 => syn::parse2(tokens.clone())
            .or_else(|_| syn::parse2(modernize(tokens, edition == Edition::E2015, false))),
        _ => syn::parse2(tokens),
    }
}

fn tokens(text: &str) -> syn::Result<TokenStream> {
    // syn drops a shebang, which would shift every offset. Two slashes are as long as its mark.
    match text.strip_prefix("#!").filter(|rest| !rest.trim_start().starts_with('[')) {
        Some(rest) => Ok(format!("//{rest}").parse()?),
        None => Ok(text.parse()?),
    }
}

/// Rewrites what syn no longer reads: words that became keywords, bare `Fn` objects, and unnamed parameters.
fn modernize(stream: TokenStream, is_2015: bool, in_trait: bool) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut modern: Vec<TokenTree> = Vec::with_capacity(tokens.len());
    let (mut opens_trait, mut opens_parameters, mut depth) = (false, false, 0);
    for (at, token) in tokens.iter().enumerate() {
        depth += angle_step(&tokens, at);
        match token {
            TokenTree::Ident(word) if is_2015 && is_later_keyword(word, tokens.get(at + 1)) => {
                modern.push(Ident::new_raw(&word.to_string(), word.span()).into());
            }
            TokenTree::Ident(word) => {
                if word == "trait" {
                    opens_trait = true;
                } else if word == "fn" && in_trait && matches!(tokens.get(at + 1), Some(TokenTree::Ident(_)))
                {
                    (opens_parameters, depth) = (true, 0);
                } else if ["Fn", "FnMut", "FnOnce"].iter().any(|name| word == name)
                    && is_group(tokens.get(at + 1), Delimiter::Parenthesis)
                    && starts_type(&tokens[..at])
                {
                    modern.push(Ident::new("dyn", word.span()).into());
                }
                modern.push(token.clone());
            }
            TokenTree::Group(group) => {
                let is_trait = group.delimiter() == Delimiter::Brace && std::mem::take(&mut opens_trait);
                let mut inner = modernize(group.stream(), is_2015, is_trait);
                if depth == 0 && std::mem::take(&mut opens_parameters) {
                    inner = name_parameters(inner);
                }
                let mut rebuilt = Group::new(group.delimiter(), inner);
                rebuilt.set_span(group.span());
                modern.push(rebuilt.into());
            }
            _ => modern.push(token.clone()),
        }
    }
    modern.into_iter().collect()
}

fn is_later_keyword(word: &Ident, next: Option<&TokenTree>) -> bool {
    if word == "dyn" {
        return !matches!(next, Some(TokenTree::Ident(next)) if next != "as" && next != "in");
    }
    word == "async" || word == "await" || word == "try"
}

/// Whether what follows these tokens is a type, and not a bound.
fn starts_type(before: &[TokenTree]) -> bool {
    match before {
        [] => true,
        [.., TokenTree::Punct(mark)] => matches!(mark.as_char(), '<' | '&' | ',' | '='),
        [.., TokenTree::Punct(mark), TokenTree::Ident(_)] if mark.as_char() == '\'' => true,
        [.., TokenTree::Ident(word)] => word == "mut" || word == "const" || word == "for",
        _ => false,
    }
}

fn name_parameters(stream: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut named = TokenStream::new();
    let (mut start, mut depth) = (0, 0);
    for at in 0..tokens.len() {
        depth += angle_step(&tokens, at);
        if at + 1 < tokens.len() && !(depth == 0 && is_punct(&tokens[at], ',')) {
            continue;
        }
        let parameter = &tokens[start..=at];
        let colons = parameter.chunk_by(|a, b| is_punct(a, ':') && is_punct(b, ':'));
        let has_name = colons.into_iter().any(|run| is_punct(&run[0], ':') && run.len() % 2 == 1);
        let is_receiver =
            parameter.iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "self"));
        if !has_name && !is_receiver {
            let name = Ident::new("_", parameter[0].span());
            named.extend([TokenTree::from(name), Punct::new(':', Spacing::Alone).into()]);
        }
        named.extend(parameter.iter().cloned());
        start = at + 1;
    }
    named
}

/// How the token changes the depth of angle brackets, in a signature.
fn angle_step(tokens: &[TokenTree], at: usize) -> i32 {
    let ends_arrow = at > 0 && is_punct(&tokens[at - 1], '-');
    i32::from(is_punct(&tokens[at], '<')) - i32::from(is_punct(&tokens[at], '>') && !ends_arrow)
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_of_edition_2015_is_read() {
        let text = "
            trait Sink { fn put<F: Fn(u8) -> u8>(&self, u8, ::std::Map<A, B>, last: &F); }
            fn async(dyn: Box<Fn(u8) + Send>, f: &'a mut FnMut(), g: &dyn Sink) -> R {
                match try!(dyn(await)) { 1...5 => dyn.try(), _ => async }
            }";
        assert_eq!(file(text, Edition::E2015).unwrap().items.len(), 2);
        assert!(file(text, Edition::E2021).is_err());
    }
}
