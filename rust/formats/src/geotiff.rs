//! What GeoTIFF's and GDAL's tags say about a picture.

use std::io::{Read, Seek};

use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::crs::{GeoKeys, metres_in};
use crate::georeference::{Georeference, Transform};
use crate::text;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(crate) fn read(tiff: &mut Decoder<impl Read + Seek>) -> Georeference {
    let [matrix, spacing, tie, doubles] = [
        Tag::ModelTransformationTag,
        Tag::ModelPixelScaleTag,
        Tag::ModelTiepointTag,
        Tag::GeoDoubleParamsTag,
    ]
    .map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
    let [text, no_data, metadata] = [Tag::GeoAsciiParamsTag, Tag::GdalNodata, GDAL_METADATA]
        .map(|tag| tiff.get_tag_ascii_string(tag).unwrap_or_default());
    let directory = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag);
    let keys = GeoKeys {
        directory: directory.unwrap_or_default(),
        doubles,
        text,
    };

    let transform = match (&spacing[..], &tie[..], &matrix[..]) {
        (&[east, south, ..], &[column, row, _, x, y, ..], _) => {
            Some(Transform::north_up([x, y], [east, south]).tied_at([column, row]))
        }
        (&[east, south, ..], ..) => Some(Transform::north_up([0.0; 2], [east, south])),
        (_, _, &[a, b, _, x, d, e, _, y, ..]) => Some(Transform {
            corner: [x, y],
            steps: [[a, d], [b, e]],
        }),
        _ => None,
    };
    let inset = if keys.is_pixel_a_point() { 0.5 } else { 0.0 };
    let number = |role| item(&metadata, role).and_then(text::number);
    let mut found = Georeference {
        transform: transform.map(|it| it.tied_at([inset; 2])),
        crs: keys.crs(),
        scale: number("scale"),
        offset: number("offset"),
        unit: item(&metadata, "unittype").and_then(metres_in),
        no_data: text::number(no_data.trim()),
        has_control_points: !tie.is_empty(),
        warnings: Vec::new(),
    };
    if let (&[east, _, up, ..], &[_, _, sample, _, _, z, ..]) = (&spacing[..], &tie[..])
        && up != 0.0
        && !found.is_scaled()
    {
        // As GDAL does: without a vertical system, writers leave all sorts of things in Z.
        if keys.has_vertical_system() {
            (found.scale, found.offset) = (Some(up), Some(z - sample * up));
        } else if up != 1.0 && up != east {
            found.warnings.push(format!(
                "it has a vertical scale of {up} but no vertical coordinate system, so its values \
                 are left as stored. If the scale is meant, set height_scale to it"
            ));
        }
    }
    found
}

/// The first band's entry in GDAL's metadata: `<Item name="SCALE" sample="0" role="scale">2</Item>`.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("sample=\"0\" role=\"{role}\">"))?;
    Some(rest.split_once('<')?.0.trim())
}
