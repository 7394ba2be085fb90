//! Fits the textures of a standard material, and the ground's, into the samplers that a shader has.
//!
//! Compatibility gives each declared sampler a texture unit, counting from 0, and keeps the top
//! nine for itself. Of the 16 units that macOS and ANGLE have, that leaves seven.

use std::fmt::Write;

use godot::classes::{BaseMaterial3D, Texture2D};
use godot::prelude::*;

use crate::servers::pixels::is_live;
use crate::servers::renderer::Renderer;

const BUDGET: usize = 7;
/// Heights, normals with paint, the ground's textures, and noise.
const GROUND: usize = 4;
/// The first two of those, which a road reads.
const CLIPMAP: usize = 2;

const WHITE: &str = "vec4(1.0)";
const BLACK: &str = "vec4(0.0)";
const LEVEL: &str = "vec4(0.5, 0.5, 1.0, 1.0)";

/// A map, the switch that it needs, its texel when absent, and whether it is sRGB. The last ones
/// are the first to be packed.
const MAPS: [(&str, Option<&str>, &str, bool); 10] = [
    ("albedo", None, WHITE, true),
    ("normal", Some("normal_enabled"), LEVEL, false),
    ("emission", Some("emission_enabled"), BLACK, true),
    ("orm", None, WHITE, false),
    ("roughness", None, WHITE, false),
    ("metallic", None, WHITE, false),
    ("ao", Some("ao_enabled"), WHITE, false),
    ("rim", Some("rim_enabled"), WHITE, false),
    ("clearcoat", Some("clearcoat_enabled"), WHITE, false),
    ("backlight", Some("backlight_enabled"), BLACK, false),
];

/// The optional textures of the terrain and of the fade.
#[derive(Clone, Default, PartialEq)]
pub struct Extras {
    pub has_splat_map: bool,
    pub has_color_map: bool,
    pub mask: Option<Gd<Texture2D>>,
}

/// A texture, and the first map that has it. The transition mask has no map.
struct Source {
    texture: Gd<Texture2D>,
    map: Option<&'static str>,
    is_color: bool,
}

/// The macros that tell `standard_blend.gdshaderinc` where each map is, and the textures that must
/// become the layers of its `_packed_maps`.
pub fn assign(
    material: &Gd<BaseMaterial3D>,
    extras: &Extras,
    blends: bool,
    drapes: bool,
) -> (String, Vec<Gd<Texture2D>>) {
    let is_orm = material.is_class("ORMMaterial3D");
    let texture_of = |map: &str, switch: Option<&str>| {
        let is_used = match map {
            "orm" => is_orm,
            "roughness" | "metallic" | "ao" => !is_orm,
            _ => true,
        };
        let texture = material.get(&format!("{map}_texture")).try_to().ok();
        texture.filter(|_| is_used && switch.is_none_or(|it| material.get(it).booleanize()))
    };
    let textures = MAPS.map(|(map, switch, ..)| texture_of(map, switch));
    let find = |sources: &[Source], texture: &Gd<Texture2D>, is_color| {
        let is_it = |it: &Source| it.texture == *texture && it.is_color == is_color;
        sources.iter().position(|it| it.map.is_some() && is_it(it))
    };
    let mut sources = Vec::new();
    for (texture, (map, _, _, is_color)) in textures.iter().zip(MAPS) {
        if let Some(texture) = texture.clone()
            && find(&sources, &texture, is_color).is_none()
        {
            sources.push(Source {
                texture,
                map: Some(map),
                is_color,
            });
        }
    }
    sources.extend(
        extras
            .mask
            .clone()
            .filter(|_| blends)
            .map(|texture| Source {
                texture,
                map: None,
                is_color: false,
            }),
    );
    // A copy of a live one would stand still.
    sources.sort_by_key(|it| !is_live(&it.texture));
    let is_tight = Renderer::current() == Renderer::Compatibility;
    let maps = usize::from(extras.has_splat_map) + usize::from(extras.has_color_map);
    let room = BUDGET - usize::from(blends) * (GROUND + maps) - usize::from(drapes) * CLIPMAP;
    let packs = blends || drapes;
    // Far light goes without, if the material's own textures would have no sampler left.
    let live = sources.iter().filter(|it| is_live(&it.texture)).count();
    let needed = if packs {
        sources.len().min(live + 1)
    } else {
        sources.len()
    };
    let has_light = !is_tight || needed < room;
    let room = room - usize::from(has_light);
    let fits = !packs || sources.len() <= room || !is_tight;
    let direct = if fits { sources.len() } else { room - 1 };

    let mut code = String::new();
    let mut define = |text: &str| writeln!(code, "#define {text}").expect("a string takes text");
    for (texture, (map, _, absent, is_color)) in textures.iter().zip(MAPS) {
        let texel = match texture.as_ref().and_then(|it| find(&sources, it, is_color)) {
            None => absent.to_owned(),
            Some(index) if index >= direct => {
                format!("(_is_packed ? _LAYER({}.0) : {absent})", index - direct)
            }
            Some(index) => match sources[index].map {
                Some(first) if first != map => format!("_READ({first}_texture)"),
                _ => continue,
            },
        };
        define(&format!("_{}_TEXEL {texel}", map.to_uppercase()));
    }
    if let Some(layer) = sources[direct..].iter().position(|it| it.map.is_none()) {
        define(&format!(
            "_MASK_TEXEL(at, along_x, along_y) textureGrad(_packed_maps, vec3(fract(at), {layer}.0), along_x, along_y)"
        ));
    }
    let switches = [
        (!fits, "_USE_PACKED_MAPS"),
        (!has_light, "_WITHOUT_FAR_LIGHT"),
        (!extras.has_splat_map, "WITHOUT_SPLAT_MAP"),
        (!extras.has_color_map, "WITHOUT_COLOR_MAP"),
        (extras.mask.is_none(), "WITHOUT_TRANSITION_MASK"),
    ];
    for (_, name) in switches.iter().filter(|(on, _)| *on) {
        define(name);
    }
    (code, sources.drain(direct..).map(|it| it.texture).collect())
}
