//! Adds the macros of `copy.gdshaderinc` to a user's shader, so that its copies fade on the GPU.

/// `folder` has the add-on's shaders. `None` if the code cannot take the macros: it sets `POSITION`,
/// or includes a file that may have its functions or that is found from the shader's own path.
pub fn splice_shader(code: &str, folder: &str) -> Option<String> {
    let plain = without_comments(code);
    if words(&plain, "SCATTER_VERTEX").next().is_some() {
        return Some(code.into());
    }
    let includes = plain.split("#include").skip(1);
    let paths = Vec::from_iter(includes.filter_map(|it| it.split('"').nth(1)));
    let is_relative = |path: &&str| !path.contains("://");
    let has = |word| words(&plain, word).next().is_some();
    if has("POSITION") || paths.iter().any(is_relative) {
        return None;
    }
    let vertex = match () {
        _ if has("skip_vertex_transform") => "SCATTER_VIEW_VERTEX",
        _ if has("world_vertex_coords") => "SCATTER_WORLD_VERTEX",
        _ => "SCATTER_VERTEX",
    };
    let start = words(&plain, "shader_type").next()?;
    let header = start + plain[start..].find(';')? + 1;
    let mut insertions = vec![(
        header,
        format!("\n#include \"{folder}/copy.gdshaderinc\"\n"),
    )];
    for (function, text) in [("vertex", vertex), ("fragment", "SCATTER_FRAGMENT")] {
        let ends = Vec::from_iter(ends_of(&plain, function));
        if ends.is_empty() && paths.iter().any(|it| !it.starts_with(folder)) {
            return None;
        } else if ends.is_empty() {
            // Before `fragment` and `light`, as Godot reads a varying's uses in order.
            let at = if function == "vertex" {
                header
            } else {
                code.len()
            };
            insertions.push((at, format!("\nvoid {function}() {{ {text} }}\n")));
        }
        insertions.extend(ends.into_iter().map(|at| (at, format!("\n{text}\n"))));
    }
    insertions.sort_by_key(|it| it.0);
    let mut code = code.to_owned();
    insertions
        .iter()
        .rev()
        .for_each(|(at, text)| code.insert_str(*at, text));
    Some(code)
}

/// With spaces in their place, so that offsets hold.
fn without_comments(code: &str) -> String {
    let (mut plain, mut rest) = (String::new(), code);
    while let Some(next) = rest.chars().next() {
        let until = |skip: usize, end: &str| {
            (rest[skip..].find(end)).map_or(rest.len(), |at| skip + at + end.len())
        };
        let (length, is_comment) = match rest.as_bytes() {
            [b'/', b'/', ..] => (until(2, "\n"), true),
            [b'/', b'*', ..] => (until(2, "*/"), true),
            [b'"', ..] => (until(1, "\""), false),
            _ => (next.len_utf8(), false),
        };
        match is_comment {
            true => plain.extend(std::iter::repeat_n(' ', length)),
            false => plain.push_str(&rest[..length]),
        }
        rest = &rest[length..];
    }
    plain
}

/// Where `word` stands by itself.
fn words<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let stands_alone = move |&at: &usize| {
        !code[..at].ends_with(is_letter) && !code[at + word.len()..].starts_with(is_letter)
    };
    code.match_indices(word).map(|it| it.0).filter(stands_alone)
}

/// The closing brace of each definition of a processor function.
fn ends_of<'a>(code: &'a str, function: &'a str) -> impl Iterator<Item = usize> + 'a {
    let starts = words(code, function).filter(|&at| code[..at].trim_end().ends_with("void"));
    starts.filter_map(|start| {
        let mut depth = 0;
        let closes = |it: char| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            it == '}' && depth == 0
        };
        Some(start + code[start..].find(closes)?)
    })
}
