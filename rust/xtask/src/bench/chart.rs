//! The manual's bar chart: what each job costs as a share of Terrain3D's cost.

use serde_json::Value;

/// In pixels: a row's height, where bars start, and the length of Terrain3D's cost.
const ROW: usize = 22;
const LEFT: f64 = 470.0;
const WHOLE: f64 = 300.0;

/// `None` when nothing was measured beside Terrain3D.
pub fn svg(figures: &[Value]) -> Option<String> {
    let bars: Vec<(String, f64)> = figures.iter().filter_map(bar).collect();
    let bottom = ROW * (bars.len() + 2);
    let (peer, height) = (LEFT + WHOLE, bottom + ROW / 2);
    let mut text = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 940 {height}" font-family="sans-serif" font-size="13">
<rect width="940" height="{height}" fill="#fff"/>
<text x="{LEFT}" y="{ROW}" font-weight="bold">Cost, shorter is better</text>
<text x="{peer}" y="{ROW}" text-anchor="middle" fill="#b4451f">Terrain3D = 1</text>
<path d="M{peer} 30V{bottom}" stroke="#b4451f"/>
"##
    );
    for (row, (name, share)) in bars.iter().enumerate() {
        let (top, length) = (ROW * (row + 2) - 8, share * WHOLE);
        let (line, name_end, bar_end) = (top + 12, LEFT - 8.0, LEFT + length + 6.0);
        text += &format!(
            r##"<text x="{name_end}" y="{line}" text-anchor="end">{name}</text>
<rect x="{LEFT}" y="{top}" width="{length:.1}" height="15" fill="#3d7a4a"/>
<text x="{bar_end:.1}" y="{line}">{share:.2}</text>
"##
        );
    }
    (!bars.is_empty()).then_some(text + "</svg>\n")
}

fn bar(figure: &Value) -> Option<(String, f64)> {
    let name = figure["name"].as_str()?;
    let is_cost = !name.contains("lightweight") && !name.contains("depth error");
    let shown = is_cost && name.contains("Terrain3D") && figure["target"] != "";
    let title = name.replace("ours / Terrain3D, ", "");
    let title = format!(
        "{} ({})",
        title.split(" / ").next()?,
        figure["run"].as_str()?
    );
    shown.then_some((title, figure["value"].as_f64()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_ratios_to_terrain3d_become_bars() {
        let figure = |name| json!({ "run": "jolt", "name": name, "value": 0.5, "target": "< 1" });
        let figures = ["rays / Terrain3D rays", "noise / FastNoise2"].map(figure);
        let text = svg(&figures).unwrap();
        assert!(text.contains(">rays (jolt)<") && text.contains(r#"width="150.0""#));
        assert!(!text.contains("noise") && svg(&figures[1..]).is_none());
    }
}
