//! Finds the paths by which a file names other parts of its crate.
//!
//! It reads tokens and not a syntax tree, so that paths in macros and attributes count too.

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root.
type Path = Vec<String>;

/// Every path that starts with `crate`, `super` or `self` in the file of `module`.
pub fn in_file(text: &str, module: &[String]) -> Result<Vec<Path>> {
    let tokens = text.parse().map_err(|error| anyhow!("{error}"))?;
    let mut found = Vec::new();
    search(tokens, module, &mut found);
    Ok(found)
}

fn search(stream: TokenStream, module: &[String], found: &mut Vec<Path>) {
    use TokenTree::{Group, Ident};
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut rest = tokens.as_slice();
    loop {
        rest = match rest {
            [] => return,
            [Ident(word), Ident(name), Group(body), rest @ ..] if word == "mod" => {
                let inner = [module, &[name.to_string()]].concat();
                search(body.stream(), &inner, found);
                rest
            }
            [Ident(word), Group(scope), rest @ ..] if word == "pub" && is_visibility(scope) => rest,
            [Ident(word), after @ ..]
                if ["crate", "super", "self"].iter().any(|it| word == it)
                    && after_colons(after).is_some() =>
            {
                follow(rest, module.to_vec(), found)
            }
            [Group(group), rest @ ..] => {
                search(group.stream(), module, found);
                rest
            }
            [_, rest @ ..] => rest,
        }
    }
}

/// `pub(in crate::a)` imports nothing, unlike the type of a tuple's field, `pub (crate::A, u8)`.
fn is_visibility(scope: &proc_macro2::Group) -> bool {
    let first = scope.stream().into_iter().next();
    matches!(first, Some(TokenTree::Ident(word)) if word == "in")
}

/// Reads one path, or a tree of them, that goes on from `path`. Gives the tokens after it.
fn follow<'a>(tokens: &'a [TokenTree], mut path: Path, found: &mut Vec<Path>) -> &'a [TokenTree] {
    let rest = match tokens {
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Brace => {
            let inside: Vec<_> = group.stream().into_iter().collect();
            let branches = inside.split(|it| is_mark(it, ','));
            for branch in branches.filter(|it| !it.is_empty()) {
                follow(branch, path.clone(), found);
            }
            return rest;
        }
        [TokenTree::Ident(word), rest @ ..] => {
            match word.to_string().as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            if let Some(rest) = after_colons(rest) {
                return follow(rest, path, found);
            }
            rest
        }
        [star, rest @ ..] if is_mark(star, '*') => {
            path.push("*".into());
            rest
        }
        rest => rest,
    };
    found.push(path);
    rest
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let (colons, rest) = tokens.split_at_checked(2)?;
    colons.iter().all(|it| is_mark(it, ':')).then_some(rest)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(it) if it.as_char() == mark)
}
