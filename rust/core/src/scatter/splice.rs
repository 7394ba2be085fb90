//! Adds macros to a user's shader: those of `copy.gdshaderinc`, so that its copies fade on the GPU, or
//! those of `road.gdshaderinc`.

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
    let header = header_of(&plain)?;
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
    Some(inserted(code, insertions))
}

/// `code`, which is at `path` and has these `uniforms`, with its vertices put on the ground before it
/// does anything with them. `read` gives a file that it includes. `None` if it is no whole shader.
pub fn drape_shader(
    code: &str,
    path: &str,
    uniforms: &[String],
    folder: &str,
    read: &dyn Fn(&str) -> Option<String>,
) -> Option<String> {
    let code = inlined(code, folder, read, &mut vec![path.into()]);
    let plain = without_comments(&code);
    let text = match words(&plain, "world_vertex_coords").next() {
        Some(_) => "_ROAD_WORLD_VERTEX",
        None => "_ROAD_VERTEX",
    };
    // Godot reads a uniform in place of a local of its name, so the included locals get others.
    let is_swizzle = |name: &str| name.chars().all(|it| "xyzw".contains(it));
    let clashes = (uniforms.iter()).filter(|it| !it.starts_with('_') && !is_swizzle(it));
    let (defines, undefines): (String, String) = clashes
        .map(|it| {
            (
                format!("#define {it} _road_own_{it}\n"),
                format!("#undef {it}\n"),
            )
        })
        .unzip();
    let include = format!("\n{defines}#include \"{folder}/road.gdshaderinc\"\n{undefines}");
    let header = header_of(&plain)?;
    let starts =
        definitions(&plain, "vertex").filter_map(|at| Some(at + plain[at..].find('{')? + 1));
    let mut insertions = Vec::from_iter(starts.map(|at| (at, format!("\n{text}\n"))));
    let whole = match insertions.is_empty() {
        true => format!("void vertex() {{ {text} }}\n"),
        false => String::new(),
    };
    insertions.push((header, include + &whole));
    Some(inserted(&code, insertions))
}

/// With the text of the user's own files in place of the lines that include them, as one may hold
/// `vertex()`. `open` has the path of `code`, after those of the files that include it.
fn inlined(
    code: &str,
    folder: &str,
    read: &dyn Fn(&str) -> Option<String>,
    open: &mut Vec<String>,
) -> String {
    /// Godot's own limit.
    const DEEPEST: usize = 25;
    let (plain, mut whole, mut done) = (without_comments(code), String::new(), 0);
    for (start, _) in plain.match_indices("#include") {
        let mut parts = plain[start..].splitn(3, '"');
        let (Some(before), Some(file), true) = (parts.next(), parts.next(), start >= done) else {
            continue;
        };
        let own = open
            .last()
            .and_then(|it| it.split("::").next()?.rsplit_once('/'));
        let path = match own {
            Some((base, _)) if !file.contains("://") => format!("{base}/{file}"),
            _ => file.into(),
        };
        whole += &code[done..start];
        done = code.len().min(start + before.len() + file.len() + 2);
        let is_wanted = !path.starts_with(folder) && !open.contains(&path) && open.len() < DEEPEST;
        if let Some(text) = is_wanted.then(|| read(&path)).flatten() {
            open.push(path);
            whole += &(inlined(&text, folder, read, open) + "\n");
            open.pop();
        } else {
            whole += &format!("#include \"{path}\"");
        }
    }
    whole + &code[done..]
}

/// The offset just after the `shader_type` statement.
fn header_of(plain: &str) -> Option<usize> {
    let start = words(plain, "shader_type").next()?;
    Some(start + plain[start..].find(';')? + 1)
}

fn inserted(code: &str, mut insertions: Vec<(usize, String)>) -> String {
    insertions.sort_by_key(|it| it.0);
    let mut code = code.to_owned();
    insertions
        .iter()
        .rev()
        .for_each(|(at, text)| code.insert_str(*at, text));
    code
}

/// `code` with spaces in place of its comments, so that offsets hold.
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

/// The name in each definition of a processor function.
fn definitions<'a>(code: &'a str, function: &'a str) -> impl Iterator<Item = usize> + 'a {
    words(code, function).filter(|&at| code[..at].trim_end().ends_with("void"))
}

/// The closing brace of each definition of a processor function.
fn ends_of<'a>(code: &'a str, function: &'a str) -> impl Iterator<Item = usize> + 'a {
    definitions(code, function).filter_map(|start| {
        let mut depth = 0;
        let closes = |it: char| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            it == '}' && depth == 0
        };
        Some(start + code[start..].find(closes)?)
    })
}
