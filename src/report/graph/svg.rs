//! A drawing as an SVG file.

use super::VertexRole;
use super::layout::{Curve, Drawing, Frame, TextLine};

const HEAD: &str = r#"<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8" orient="auto-start-reverse"><path d="M0 0L8 4L0 8z" fill="dimgray"/></marker>"#;

pub fn render(Drawing { width, height, boxes, arrows, lines }: &Drawing) -> String {
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="monospace" font-size="13" text-anchor="middle">"#
        ),
        HEAD.to_owned(),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
    ];
    parts.extend(arrows.iter().map(arrow));
    parts.extend(boxes.iter().map(frame));
    parts.extend(lines.iter().map(line));
    parts.join("\n") + "\n</svg>\n"
}

fn arrow(Curve { path, reversed }: &Curve) -> String {
    let end = if *reversed { "start" } else { "end" };
    format!(r#"<path d="{path}" fill="none" stroke="dimgray" marker-{end}="url(#head)"/>"#)
}

fn frame(Frame { x, y, width, height, role }: &Frame) -> String {
    let look = match role {
        VertexRole::Plain => r#"fill="aliceblue""#,
        VertexRole::Initial => r#"fill="aliceblue" stroke-width="3""#,
        VertexRole::Environment => r#"fill="white" stroke-dasharray="4 3""#,
    };
    format!(
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="4" stroke="steelblue" {look}/>"#
    )
}

/// The pale outline keeps it legible where an arrow crosses.
fn line(TextLine { x, y, text, free }: &TextLine) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let outline = if *free { 8 } else { 0 };
    // XML has no way to write these two.
    let text = text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    format!(
        r#"<text x="{x}" y="{y}" dy="4" stroke="white" stroke-width="{outline}" stroke-linejoin="round" paint-order="stroke">{text}</text>"#
    )
}
