//! The drawn clipmap: its layout, the tiles on their way to the GPU, and the uniforms that tie them.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};
use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::{
    Blocks, CellArea, CellPoint, HeightBlocks, HeightTile, Lamps, Layout, MAX_LEVELS, Pyramid,
    Samples, Shape, casters, spacing,
};
use terrain_core::field::Field;
use terrain_core::ground::Cover;
use terrain_core::math::Span;

use super::look::Look;
use super::rings::{Drawn, Rings};
use super::savings::Savings;
use super::shading::Shading;
use crate::platform::workers;
use crate::servers::pixels::Pixels;
use crate::servers::texture_array::{Texel, TextureArray};
use crate::servers::uniforms::Uniforms;
use crate::state::ground::Ground;
use crate::state::scatters::Canopy;

/// Ground textures repeat after this many metres, so the shader needs positions only modulo it.
pub const TEXTURE_PERIOD: f64 = 4096.0;

#[derive(Clone, Copy)]
pub struct Snapping {
    pub interval: f64,
    /// In metres.
    pub step: f64,
}

/// What the uniforms other than the viewer's were made from.
#[derive(Clone, Copy, PartialEq)]
struct Published {
    layout: Layout,
    casters: Option<Layout>,
    finest: Option<usize>,
    finest_normals: Option<usize>,
    origin: DVec3,
}

pub struct View {
    published: Option<Published>,
    layout: Layout,
    /// The layout of the shadow casters. They have less slack, and so snap by themselves.
    casters: Option<Layout>,
    viewer: CellPoint,
    /// Seconds, or `None` when a snap is due at once.
    since_snap: Option<f64>,
    /// Kept while tiles are being made.
    samples: Option<Arc<Samples>>,
    heights: Pyramid<(Pixels, Blocks)>,
    blocks: HeightBlocks,
    // Before the textures, so that it is dropped first.
    rings: Rings,
    height_texture: TextureArray,
    shading: Shading,
}

impl View {
    pub fn new(shape: Shape, material: &Gd<Material>, ground: &Ground, cover: &Cover) -> Self {
        let heights = Pyramid::new(&workers::streamer(), shape.levels, shape.half()).seen_in(shape);
        let layout = |shape| Layout {
            shape,
            snapped_at: CellPoint::default(),
        };
        let size = HeightTile::size(shape.half()).as_ivec2();
        Self {
            layout: layout(shape),
            casters: casters::shape(shape).map(layout),
            samples: None,
            viewer: CellPoint::default(),
            since_snap: None,
            published: None,
            blocks: HeightBlocks::new(heights.layers(), shape.half()),
            rings: Rings::new(material),
            height_texture: TextureArray::empty(
                Vector2i::new(size.x, size.y),
                heights.layers(),
                Texel::TwoFloats,
            ),
            shading: Shading::new(shape, &ground.field, cover),
            heights,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.heights.is_settled() && self.shading.is_settled()
    }

    /// Whether every level is drawn.
    pub fn is_whole(&self) -> bool {
        (self.published).is_some_and(|it| it.finest == Some(0) && it.finest_normals == Some(0))
    }

    /// Whether every level could be drawn.
    pub fn has_all_tiles(&self) -> bool {
        self.finest_heights() == Some(0) && self.shading.has_all_tiles(self.viewer)
    }

    fn finest_heights(&self) -> Option<usize> {
        let layout = self.layout;
        (self.heights).finest(self.viewer, |level| {
            let drawn = layout.vertices(level);
            let cast = self
                .casters
                .map_or(drawn, |it| casters::read_from(&it, level));
            let (min, max) = (drawn.min.min(cast.min), drawn.max.max(cast.max));
            Span { min, max }.groups(layout.shape.half())
        })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn set_lamps(&mut self, lamps: Lamps) {
        self.rings.set_lamps(lamps);
    }

    pub fn set_canopies(&mut self, canopies: &[Canopy], cell_size: f64) {
        self.shading.set_canopies(canopies, cell_size);
    }

    pub fn snap(&mut self) {
        self.since_snap = None;
    }

    pub fn invalidate(&mut self, cells: CellArea, field: &Field) {
        self.heights.invalidate(cells, HeightTile::MARGIN, false);
        self.shading.invalidate(cells, field);
    }

    /// Moves on by `delta` seconds, with the viewer at a position in the field.
    pub fn follow(
        &mut self,
        ground: &Ground,
        cover: &Arc<Cover>,
        viewer: DVec2,
        snapping: Snapping,
        delta: f64,
    ) {
        self.viewer = CellPoint::from_metres(viewer, ground.field.cell_size);
        let strayed = self.layout.strayed(self.viewer);
        self.since_snap = self.since_snap.map(|seconds| seconds + delta);
        let due = self.since_snap.is_none_or(|seconds| {
            seconds >= snapping.interval && strayed * ground.field.cell_size >= snapping.step
        });
        if due || strayed > self.layout.shape.slack() {
            self.layout.snapped_at = self.viewer;
            self.since_snap = Some(0.0);
        }
        if let Some(casters) =
            (self.casters.as_mut()).filter(|it| it.strayed(self.viewer) > it.shape.slack())
        {
            casters.snapped_at = self.viewer;
        }
        let samples = (self.samples.take()).filter(|it| Arc::ptr_eq(&it.field, &ground.field));
        let resolution = self.layout.shape.resolution as usize;
        let samples =
            samples.unwrap_or_else(|| Arc::new(Samples::new(ground.field.clone(), resolution)));
        self.stream_heights(&samples);
        self.shading.follow(&samples, cover, self.viewer);
        // Each job holds one too.
        self.samples = Some(samples).filter(|it| Arc::strong_count(it) > 1);
    }

    fn stream_heights(&mut self, samples: &Arc<Samples>) {
        let (layouts, size) = ((self.layout, self.casters), self.height_texture.size());
        self.heights.follow(
            self.viewer,
            |key, (pixels, blocks)| {
                self.height_texture.store(key.layer(), pixels);
                self.blocks.store(key, blocks);
                let vertices = Span::group(key.index, layouts.0.shape.half());
                self.rings.outdate(key.level, vertices, layouts);
            },
            |key| {
                let samples = samples.clone();
                move || {
                    let HeightTile { texels, blocks } = HeightTile::new(&samples, key);
                    (
                        Texel::TwoFloats.pixels(size, bytemuck::cast_slice(&texels)),
                        blocks,
                    )
                }
            },
        );
    }

    /// Whether its resolution leaves room for coarser shadow casters.
    pub fn can_have_casters(&self) -> bool {
        self.casters.is_some()
    }

    /// Hands the renderer what has arrived.
    pub fn show(
        &mut self,
        ground: &Ground,
        node: &Gd<MeshInstance3D>,
        look: Look,
        savings: &Savings,
        uniforms: &mut Uniforms,
    ) {
        let (layout, shape) = (self.layout, self.layout.shape);
        let finest_normals = self.shading.show(self.viewer, uniforms);
        let finest = finest_normals.and(self.finest_heights());
        let casters = self.casters.filter(|_| savings.has_casters);
        let drawn = Drawn {
            ground,
            layout,
            casters,
            finest,
            blocks: &self.blocks,
        };
        self.rings.show(node, look, drawn, savings);

        // The shader counts from here, so that its numbers stay small however far the field goes.
        let anchor = layout.center(0);
        let viewer = (self.viewer.0 - anchor.as_dvec2()).as_vec2();
        uniforms.set("_viewer", Vector2::new(viewer.x, viewer.y));
        let state = Some(Published {
            layout,
            casters,
            finest,
            finest_normals,
            origin: ground.origin,
        });
        if std::mem::replace(&mut self.published, state) == state {
            return;
        }
        let anchor_metres = ground.field.position(anchor);
        let pair =
            |a: DVec2, b: DVec2| Vector4::new(a.x as f32, a.y as f32, b.x as f32, b.y as f32);
        let per_level = |entry: &dyn Fn(&Layout, usize) -> Vector4| {
            let layouts = [layout, casters.unwrap_or(layout)];
            let entries = layouts
                .iter()
                .flat_map(|it| (0..MAX_LEVELS).map(move |level| entry(it, level)));
            PackedVector4Array::from(Vec::from_iter(entries))
        };
        uniforms.set("_heights", self.height_texture.rid());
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
        uniforms.set("_anchor", ground.to_world_at(anchor_metres, 0.0));
        let in_period = anchor_metres - (anchor_metres / TEXTURE_PERIOD).round() * TEXTURE_PERIOD;
        uniforms.set("_anchor_in_field", pair(in_period, anchor_metres));
        uniforms.set(
            "_level_places",
            per_level(&|layout, level| {
                let center = layout.center(level) * (1 << level) - anchor;
                pair(center.as_dvec2(), layout.hole_offset(level).as_dvec2())
            }),
        );
        uniforms.set(
            "_level_windows",
            per_level(&|layout, level| {
                // One more window on top keeps every texel coordinate positive.
                let window = I64Vec2::splat((4 * shape.resolution) << level);
                let texel = (anchor.rem_euclid(window) + window).as_dvec2() / spacing(level);
                let (start, end) = layout.shape.morph(level);
                pair(
                    texel,
                    DVec2::new(1.0 / spacing(level), -start) / (end - start),
                )
            }),
        );
    }
}
