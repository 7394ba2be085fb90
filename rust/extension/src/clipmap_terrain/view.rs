//! The drawn clipmap: its layout, the tiles on their way to the GPU, and the uniforms that tie them.

use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, I64Vec2};
use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::{
    HeightBlocks, HeightTile, Layout, MAX_LEVELS, NORMAL_REACH, Pyramid, Shape, TileKey,
    normal_tile, paint_tile, spacing,
};
use terrain_core::space::Area;

use super::paint_array::PaintArray;
use super::rings::{Look, Rings};
use crate::ground::Ground;
use crate::texture_array::{Texel, TextureArray};
use crate::uniforms::Uniforms;
use crate::workers::Jobs;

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
    Shading {
        normals: Vec<[u8; 4]>,
        paint: Option<Vec<[u8; 4]>>,
    },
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
    normals: Pyramid,
    blocks: HeightBlocks,
    jobs: Jobs<(TileKey, Tile)>,
    // Before the textures, so that it is dropped first.
    rings: Rings,
    height_texture: TextureArray,
    normal_texture: TextureArray,
    /// Its tiles are those of `normals`.
    paint: Option<PaintArray>,
}

impl View {
    pub fn new(shape: Shape, material: &Gd<Material>) -> Self {
        let heights = Pyramid::new(shape.levels, shape.half());
        let normals = Pyramid::new(shape.normal_levels(), shape.resolution);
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
            height_texture: TextureArray::blank(
                Vector2i::splat(shape.half() as i32),
                heights.layers(),
                Texel::TwoFloats,
            ),
            normal_texture: TextureArray::blank(
                Vector2i::splat(shape.resolution as i32 + 1),
                normals.layers(),
                Texel::FourBytes,
            ),
            paint: None,
            heights,
            normals,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.jobs.outstanding() == 0
    }

    pub fn snap(&mut self) {
        self.since_snap = None;
    }

    pub fn invalidate(&mut self, cells: Area) {
        self.heights.invalidate(cells, HeightTile::MARGIN as i64);
        self.normals.invalidate(cells, 2);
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
        self.make_room_for_paint(ground.field.painted_layers().div_ceil(4));
        self.upload();
        self.request(ground);
    }

    fn paint_groups(&self) -> usize {
        self.paint.as_ref().map_or(0, PaintArray::groups)
    }

    fn make_room_for_paint(&mut self, groups: usize) {
        if groups > self.paint_groups() {
            let side = self.layout.shape.resolution + 1;
            if self
                .paint
                .replace(PaintArray::new(side, self.normals.layers(), groups))
                .is_some()
            {
                self.normals.invalidate_all();
            }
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
                Tile::Shading { normals, paint } if self.normals.accept(key, self.viewer) => {
                    self.normal_texture
                        .store(key.layer(), normals.as_flattened());
                    if let Some(array) = &mut self.paint {
                        array.store(key.layer(), paint);
                    }
                }
                _ => {}
            }
            if Instant::now() > deadline {
                break;
            }
        }
    }

    fn request(&mut self, ground: &Ground) {
        let mut wanted = Vec::new();
        self.heights
            .request(self.viewer, |key| wanted.push((key, true)));
        self.normals
            .request(self.viewer, |key| wanted.push((key, false)));
        // Coarse first, so that there is soon something to show everywhere.
        wanted.sort_by_key(|&(key, heights)| std::cmp::Reverse(key.level + usize::from(!heights)));
        let (cells, groups) = (self.layout.shape.resolution as usize, self.paint_groups());
        for (key, heights) in wanted {
            let field = ground.field.clone();
            self.jobs.spawn(move || match heights {
                true => (key, Tile::Heights(HeightTile::new(&field, key, cells / 2))),
                false => (
                    key,
                    Tile::Shading {
                        normals: normal_tile(&field, key, cells),
                        paint: paint_tile(&field, key, cells, groups),
                    },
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
        let finest_normals = self
            .normals
            .finest(|level| self.normals.tiles_near(level, self.viewer, NORMAL_REACH));
        let finest_heights = self
            .heights
            .finest(|level| layout.vertices(level).groups(shape.half()));
        let finest = finest_normals.and(finest_heights);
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
            paint_groups: self.paint_groups(),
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
        uniforms.set("_normals", self.normal_texture.rid());
        uniforms.set(
            "_paint",
            self.paint.as_ref().map_or(Rid::Invalid, PaintArray::rid),
        );
        uniforms.set("_paint_groups", self.paint_groups() as i64);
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
