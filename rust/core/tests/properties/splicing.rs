//! The macros that are added to users' shaders.

use terrain_core::scatter::{drape_shader, splice_shader};

#[test]
fn a_shader_takes_the_macros_only_where_that_is_safe() {
    let splice = |body: &str| {
        splice_shader(
            &format!("// void vertex() {{\r\nshader_type spatial;{body}"),
            "res://own",
        )
    };
    let spliced =
        splice("void my_vertex() {} void vertex ( ) { if (true) { /* é } */ } // }\n}").unwrap();
    assert!(
        spliced.ends_with("// }\n\nSCATTER_VERTEX\n}\nvoid fragment() { SCATTER_FRAGMENT }\n"),
        "{spliced}"
    );
    assert_eq!(splice_shader(&spliced, "res://own"), Some(spliced));
    assert!(
        splice("render_mode skip_vertex_transform;")
            .unwrap()
            .contains("SCATTER_VIEW_VERTEX")
    );
    assert!(splice("#include \"res://own/blend.gdshaderinc\"").is_some());
    for body in [
        "void vertex() { POSITION = vec4(0.0); }",
        "#include \"res://wind.gdshaderinc\"",
        "#include \"a\"\nvoid vertex() {} void fragment() {}",
    ] {
        assert_eq!(splice(body), None, "{body}");
    }
}

#[test]
fn a_shader_is_draped_before_its_own_work_wherever_that_is_written() {
    let read = |path: &str| {
        let text = "#include \"own.gdshaderinc\"\nvoid vertex() { UV *= 2.0; }";
        (path == "res://a/own.gdshaderinc").then(|| text.to_owned())
    };
    let code = "shader_type spatial;\n// #include \"no\"\n#include \"own.gdshaderinc\"\n";
    let draped = drape_shader(code, "res://a/b.gdshader", &[], "res://x", &read).unwrap();
    assert_eq!(draped.matches("void vertex()").count(), 1);
    assert!(draped.contains("{\n_ROAD_VERTEX\n UV *= 2.0;"), "{draped}");
    assert_eq!(drape_shader("", "", &[], "res://x", &read), None);
}
