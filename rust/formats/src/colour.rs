//! Heights from the pixels of 8-bit pictures: grey, or elevation encoded in colours.

use terrain_core::raster::Samples;

use crate::error::{Result, refuse};
use crate::grid::Grid;
use crate::memory::reserved;
use crate::options::Encoding;

/// Refuses an elevation encoding for a picture that cannot hold one.
pub(crate) fn require_plain(encoding: Encoding) -> Result<()> {
    if encoding.is_elevation() {
        refuse!(
            "the encoding option needs a picture with 8-bit red, green and blue, which this is \
             not. Leave the option out"
        );
    }
    Ok(())
}

/// Collects the rows of an 8-bit picture.
pub(crate) struct Rows {
    channels: usize,
    encoding: Encoding,
    levels: Vec<u8>,
    metres: Vec<f32>,
    transparent: Vec<bool>,
    clues: Clues,
}

impl Rows {
    pub fn new(count: usize, channels: usize, encoding: Encoding) -> Result<Self> {
        if channels < 3 {
            require_plain(encoding)?;
        }
        let plain = !encoding.is_elevation();
        Ok(Self {
            channels,
            encoding,
            levels: reserved(if plain { count } else { 0 })?,
            metres: reserved(if plain { 0 } else { count })?,
            transparent: reserved(if plain && channels.is_multiple_of(2) {
                count
            } else {
                0
            })?,
            clues: Clues::default(),
        })
    }

    pub fn push(&mut self, row: &[u8]) {
        let pixels = row.chunks_exact(self.channels);
        let mut decode = |metres: fn(f64) -> f64| {
            self.metres.extend(pixels.clone().map(|pixel| {
                let code = u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]);
                let transparent = pixel.get(3) == Some(&0);
                if transparent {
                    f32::NAN
                } else {
                    metres(code.into()) as f32
                }
            }));
        };
        match self.encoding {
            Encoding::TerrainRgb => decode(|code| (code - 100_000.0) / 10.0),
            Encoding::Terrarium => decode(|code| code / 256.0 - 32768.0),
            _ if self.channels == 1 => self.levels.extend_from_slice(row),
            _ => self.levels.extend(pixels.map(|pixel| pixel[0])),
        }
        if self.channels.is_multiple_of(2) && !self.encoding.is_elevation() {
            let pixels = row.chunks_exact(self.channels);
            self.transparent
                .extend(pixels.map(|it| it[it.len() - 1] == 0));
        }
        if self.encoding == Encoding::Auto && self.channels >= 3 {
            self.clues.gather(row, self.channels);
        }
    }

    pub fn finish(self, width: usize, height: usize) -> Grid {
        let samples = if self.metres.is_empty() {
            Samples::Unit8(self.levels)
        } else {
            Samples::F32(self.metres)
        };
        let mut grid = Grid::new(width, height, samples);
        grid.hide_transparent(self.transparent);
        grid.likely_encoding = self.clues.encoding();
        if let Some(name) = grid.likely_encoding {
            grid.warnings.push(format!(
                "its colours look like encoded elevation. Set the encoding option to \"{name}\", \
                 or to \"grey\" to keep reading the red channel"
            ));
        }
        grid
    }
}

/// In encoded elevation red is the leading digit: it keeps to the heights found on Earth, and
/// changes only where green wraps round.
#[derive(Default)]
struct Clues {
    pairs: usize,
    terrain_rgb_reds: usize,
    terrarium_reds: usize,
    red_steps: usize,
    carries: usize,
    lower_steps: usize,
}

impl Clues {
    fn gather(&mut self, row: &[u8], channels: usize) {
        let pixels = row.chunks_exact(channels);
        for (left, right) in pixels.clone().zip(pixels.skip(1)) {
            if left.get(3) == Some(&0) || right.get(3) == Some(&0) {
                continue;
            }
            let step = |channel: usize| i32::from(right[channel]) - i32::from(left[channel]);
            self.pairs += 1;
            self.terrain_rgb_reds += usize::from(left[0] <= 2);
            self.terrarium_reds += usize::from((85..=163).contains(&left[0]));
            self.red_steps += usize::from(step(0) != 0);
            self.carries += usize::from(step(0) * step(1) < -32);
            self.lower_steps += usize::from(step(0) == 0 && (step(1) != 0 || step(2) != 0));
        }
    }

    fn encoding(&self) -> Option<&'static str> {
        if self.lower_steps <= self.red_steps || self.carries * 2 < self.red_steps {
            None
        } else if self.terrain_rgb_reds == self.pairs {
            Some("terrain_rgb")
        } else if self.terrarium_reds == self.pairs {
            Some("terrarium")
        } else {
            None
        }
    }
}
