//! The drawn clipmap: its layout, the tiles on their way to the GPU, and the uniforms that tie them.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, I64Vec2};
use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::{
    HeightBlocks, HeightTile, Lamps, Layout, MAX_LEVELS, Pyramid, Shape, TileKey, shading_tile,
    spacing,
};
use terrain_core::math::Area;

use super::rings::{Look, Rings};
use super::shading::Shading;
use crate::platform::workers::Jobs;
use crate::servers::texture_array::{Texel, TextureArray};
use crate::servers::uniforms::Uniforms;
use crate::state::ground::Ground;

/// Main-thread time for uploads in one frame: for each tile that is waiting, which spreads the few
/// that travel needs over several frames, and in all after a load or a teleport.
const TILE_BUDGET: Duration = Duration::from_micros(12);
const LOADING_BUDGET: Duration = Duration::from_millis(4);
/// More tiles on their way than this begin a load, which lasts until the last one has come.
const LOADING_TILES: usize = 48;

/// Ground textures repeat after this many metres, so the shader needs positions only modulo it.
pub const TEXTURE_PERIOD: f64 = 4096.0;

#[derive(Clone, Copy)]
pub struct Snapping {
    pub interval: f64,
    /// In metres.
    pub step: f64,
}

enum Tile {
    Heights(HeightTile),
    /// With so many groups of paint.
    Shading(Vec<[u8; 4]>, usize),
}

/// What the uniforms other than the viewer's were made from.
#[derive(Clone, Copy, PartialEq)]
struct Published {
    layout: Layout,
    finest: Option<usize>,
    finest_normals: Option<usize>,
    origin: DVec3,
    paint_groups: usize,
}

pub struct View {
    published: Option<Published>,
    layout: Layout,
    /// In cells.
    viewer: DVec2,
    /// Seconds, or `None` when a snap is due at once.
    since_snap: Option<f64>,
    loading: bool,
    heights: Pyramid,
    blocks: HeightBlocks,
    jobs: Jobs<(TileKey, Tile), (TileKey, bool)>,
    // Before the textures, so that it is dropped first.
    rings: Rings,
    height_texture: TextureArray,
    shading: Shading,
    /// Shown until `shading`, which has room for more paint, is as fine.
    outgrown: Option<Shading>,
}

fn paint_groups(ground: &Ground) -> usize {
    ground.field.painted_layers().div_ceil(4)
}

impl View {
    pub fn new(shape: Shape, material: &Gd<Material>, ground: &Ground) -> Self {
        let heights = Pyramid::new(shape.levels, shape.half());
        Self {
            layout: Layout {
                shape,
                snapped_at: DVec2::ZERO,
            },
            viewer: DVec2::ZERO,
            since_snap: None,
            loading: false,
            published: None,
            blocks: HeightBlocks::new(heights.layers(), shape.half()),
            jobs: Jobs::default(),
            rings: Rings::new(material),
            height_texture: TextureArray::empty(
                Vector2i::splat(shape.half() as i32),
                heights.layers(),
                Texel::TwoFloats,
            ),
            shading: Shading::new(shape, paint_groups(ground)),
            outgrown: None,
            heights,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.jobs.outstanding() == 0
    }

    /// Whether every level is drawn.
    pub fn is_whole(&self) -> bool {
        (self.published).is_some_and(|it| it.finest == Some(0) && it.finest_normals == Some(0))
    }

    /// Whether every level could be drawn.
    pub fn has_all_tiles(&self) -> bool {
        self.finest_heights() == Some(0) && self.shading.finest(self.viewer) == Some(0)
    }

    fn finest_heights(&self) -> Option<usize> {
        let layout = self.layout;
        (self.heights).finest(|level| layout.vertices(level).groups(layout.shape.half()))
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn set_lamps(&mut self, lamps: Lamps) {
        self.rings.set_lamps(lamps);
    }

    pub fn snap(&mut self) {
        self.since_snap = None;
    }

    pub fn invalidate(&mut self, cells: Area) {
        self.heights.invalidate(cells, HeightTile::MARGIN as i64);
        self.shading.tiles.invalidate(cells, 2);
    }

    /// Moves on by `delta` seconds, with the viewer at a position in the field.
    pub fn follow(&mut self, ground: &Ground, viewer: DVec2, snapping: Snapping, delta: f64) {
        self.viewer = viewer / ground.field.cell_size;
        let strayed = self.layout.strayed(self.viewer);
        self.since_snap = self.since_snap.map(|seconds| seconds + delta);
        let due = self.since_snap.is_none_or(|seconds| {
            seconds >= snapping.interval && strayed * ground.field.cell_size >= snapping.step
        });
        if due || strayed > self.layout.shape.slack() {
            self.layout.snapped_at = self.viewer;
            self.since_snap = Some(0.0);
        }
        self.make_room_for_paint(paint_groups(ground));
        self.upload();
        self.request(ground);
    }

    fn make_room_for_paint(&mut self, groups: usize) {
        if groups > self.shading.groups {
            let wider = Shading::new(self.layout.shape, groups);
            let old = std::mem::replace(&mut self.shading, wider);
            self.outgrown.get_or_insert(old);
        }
    }

    fn upload(&mut self) {
        let waiting = self.jobs.outstanding();
        self.loading = waiting > if self.loading { 0 } else { LOADING_TILES };
        let deadline = Instant::now()
            + if self.loading {
                LOADING_BUDGET
            } else {
                TILE_BUDGET * waiting as u32
            };
        while let Some((key, tile)) = self.jobs.take() {
            match tile {
                Tile::Heights(tile) if self.heights.accept(key, self.viewer) => {
                    self.height_texture
                        .store(key.layer(), bytemuck::cast_slice(&tile.texels));
                    self.blocks.store(key, &tile);
                    self.rings.outdate(key.level);
                }
                Tile::Shading(texels, groups)
                    if groups == self.shading.groups
                        && self.shading.tiles.accept(key, self.viewer) =>
                {
                    (self.shading.texture).store(key.layer(), texels.as_flattened());
                }
                _ => {}
            }
            if Instant::now() > deadline {
                break;
            }
        }
    }

    fn request(&mut self, ground: &Ground) {
        for (key, heights) in self.jobs.take_failed() {
            match heights {
                true => self.heights.abandon(key),
                false => self.shading.tiles.abandon(key),
            }
        }
        let mut wanted = Vec::new();
        self.heights
            .request(self.viewer, |key| wanted.push((key, true)));
        (self.shading.tiles).request(self.viewer, |key| wanted.push((key, false)));
        // Coarse first, so that there is soon something to show everywhere.
        wanted.sort_by_key(|&(key, heights)| Reverse(key.level + usize::from(!heights)));
        let (cells, groups) = (self.layout.shape.resolution as usize, self.shading.groups);
        for (key, heights) in wanted {
            let field = ground.field.clone();
            self.jobs.spawn_for((key, heights), move || match heights {
                true => (key, Tile::Heights(HeightTile::new(&field, key, cells / 2))),
                false => (
                    key,
                    Tile::Shading(shading_tile(&field, key, cells, groups), groups),
                ),
            });
        }
    }

    /// Hands the renderer what has arrived.
    pub fn show(
        &mut self,
        ground: &Ground,
        node: &Gd<MeshInstance3D>,
        look: Look,
        uniforms: &mut Uniforms,
    ) {
        let (layout, shape) = (self.layout, self.layout.shape);
        let fineness = |it: &Shading| it.finest(self.viewer).map(Reverse);
        self.outgrown
            .take_if(|old| fineness(old) <= fineness(&self.shading));
        let shading = self.outgrown.as_ref().unwrap_or(&self.shading);
        let finest_normals = shading.finest(self.viewer);
        let finest = finest_normals.and(self.finest_heights());
        self.rings
            .show(node, look, ground, layout, finest, &self.blocks);

        // The shader counts from here, so that its numbers stay small however far the field goes.
        let anchor = layout.center(0);
        let viewer = (self.viewer - anchor.as_dvec2()).as_vec2();
        uniforms.set("_viewer", Vector2::new(viewer.x, viewer.y));
        let state = Some(Published {
            layout,
            finest,
            finest_normals,
            origin: ground.origin,
            paint_groups: shading.groups,
        });
        if std::mem::replace(&mut self.published, state) == state {
            return;
        }
        let anchor_metres = ground.field.position(anchor);
        let pair =
            |a: DVec2, b: DVec2| Vector4::new(a.x as f32, a.y as f32, b.x as f32, b.y as f32);
        let per_level = |entry: &dyn Fn(usize) -> Vector4| {
            (0..MAX_LEVELS).map(entry).collect::<PackedVector4Array>()
        };
        uniforms.set("_heights", self.height_texture.rid());
        uniforms.set("_normals", shading.texture.rid());
        uniforms.set("_paint_groups", shading.groups as i64);
        uniforms.set("_cell_size", ground.field.cell_size);
        uniforms.set("_resolution", shape.resolution as f64);
        let level_number = |level: Option<usize>| level.map_or(-1.0, |level| level as f32);
        let shown = [
            finest,
            Some(shape.levels - 1),
            finest_normals,
            Some(shape.normal_levels() - 1),
        ];
        uniforms.set("_shown", Vector4::from_array(shown.map(level_number)));
        uniforms.set(
            "_anchor",
            ground.to_world(DVec3::new(anchor_metres.x, 0.0, anchor_metres.y)),
        );
        let in_period = anchor_metres - (anchor_metres / TEXTURE_PERIOD).round() * TEXTURE_PERIOD;
        uniforms.set("_anchor_in_field", pair(in_period, anchor_metres));
        uniforms.set(
            "_level_places",
            per_level(&|level| {
                let center = layout.center(level) * (1 << level) - anchor;
                pair(center.as_dvec2(), layout.hole_offset(level).as_dvec2())
            }),
        );
        uniforms.set(
            "_level_windows",
            per_level(&|level| {
                // One more window on top keeps every texel coordinate positive.
                let window = I64Vec2::splat((4 * shape.resolution) << level);
                let texel = (anchor.rem_euclid(window) + window).as_dvec2() / spacing(level);
                let (start, end) = shape.morph(level);
                pair(
                    texel,
                    DVec2::new(1.0 / spacing(level), -start) / (end - start),
                )
            }),
        );
    }
}
