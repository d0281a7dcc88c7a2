//! Fills egui's triangles as its OpenGL painter does: sampled at pixel centres, with premultiplied
//! colours blended in gamma space. egui feathers its own edges, so nothing here anti-aliases.

use std::ops::Range;

use egui::epaint::{Mesh, Vertex};
use egui::{Pos2, Rect};
use glam::{I64Vec2, Vec2, Vec4};
use image::{Rgba, RgbaImage};

/// Corners snap to this many steps a pixel, so that coverage is decided in exact integers.
const SUBPIXELS: i64 = 256;
/// Keeps the products of snapped coordinates within an `i64`.
const FARTHEST_PX: f32 = 2e6;

/// Blends `mesh` over `canvas`, inside `clip`. Both are in points, of `scale` pixels each.
pub(super) fn draw_mesh(
    canvas: &mut RgbaImage,
    mesh: &Mesh,
    texture: &RgbaImage,
    clip: Rect,
    scale: f32,
) {
    let pixels = |span: egui::Rangef, limit: u32| {
        let edge = |points: f32| ((points * scale).round() as i64).clamp(0, limit.into());
        edge(span.min)..edge(span.max)
    };
    let clip = [
        pixels(clip.x_range(), canvas.width()),
        pixels(clip.y_range(), canvas.height()),
    ];
    for indices in mesh.triangles() {
        let corners = indices.map(|index| Corner::new(&mesh.vertices[index as usize], scale));
        draw_triangle(canvas, corners, texture, &clip);
    }
}

#[derive(Clone, Copy)]
struct Corner {
    at: I64Vec2,
    uv: Vec2,
    colour: Vec4,
}

impl Corner {
    fn new(vertex: &Vertex, scale: f32) -> Self {
        let Pos2 { x, y } = vertex.pos * scale;
        let snap = |px: f32| (px.clamp(-FARTHEST_PX, FARTHEST_PX) * SUBPIXELS as f32).round();
        Self {
            at: I64Vec2::new(snap(x) as i64, snap(y) as i64),
            uv: Vec2::new(vertex.uv.x, vertex.uv.y),
            colour: channels(vertex.color.to_array()),
        }
    }
}

/// Twice the area that a pixel's centre makes with one side: positive inside the triangle.
struct Edge {
    at_origin: i64,
    per_column: i64,
    per_row: i64,
    /// A centre exactly on a shared side belongs to one triangle only: that whose top or left it is.
    least_inside: i64,
}

impl Edge {
    fn new(from: I64Vec2, to: I64Vec2) -> Self {
        let along = to - from;
        let top_or_left = along.y < 0 || (along.y == 0 && along.x > 0);
        Self {
            at_origin: along.perp_dot(I64Vec2::splat(SUBPIXELS / 2) - from),
            per_column: -along.y * SUBPIXELS,
            per_row: along.x * SUBPIXELS,
            least_inside: i64::from(!top_or_left),
        }
    }

    fn value(&self, x: i64, y: i64) -> i64 {
        self.at_origin + x * self.per_column + y * self.per_row
    }

    /// The part of `columns` that is inside this edge on row `y`.
    fn narrow(&self, columns: Range<i64>, y: i64) -> Range<i64> {
        let margin = self.value(0, y) - self.least_inside;
        match self.per_column {
            0 if margin < 0 => 0..0,
            0 => columns,
            step @ 1.. => columns.start.max(-margin.div_euclid(step))..columns.end,
            step => columns.start..columns.end.min(margin.div_euclid(-step) + 1),
        }
    }
}

fn draw_triangle(
    canvas: &mut RgbaImage,
    [a, mut b, mut c]: [Corner; 3],
    texture: &RgbaImage,
    [columns, rows]: &[Range<i64>; 2],
) {
    let area = (b.at - a.at).perp_dot(c.at - a.at);
    if area < 0 {
        std::mem::swap(&mut b, &mut c);
    }
    let edges = [(b, c), (c, a), (a, b)].map(|(from, to)| Edge::new(from.at, to.at));
    // Most of a window's area is in plain opaque panels, which need no arithmetic per pixel.
    let plain = [b, c].iter().all(|v| v.uv == a.uv && v.colour == a.colour);
    let opaque = Some(a.colour * sample(texture, a.uv))
        .filter(|colour| plain && colour.w >= 255.0)
        .map(to_pixel);
    let top = a.at.y.min(b.at.y).min(c.at.y).div_euclid(SUBPIXELS);
    let bottom = a.at.y.max(b.at.y).max(c.at.y).div_euclid(SUBPIXELS) + 1;
    for y in top.max(rows.start)..bottom.min(rows.end) {
        let inside = |span, edge: &Edge| edge.narrow(span, y);
        for x in edges.iter().fold(columns.clone(), inside) {
            let pixel = canvas.get_pixel_mut(x as u32, y as u32);
            *pixel = opaque.unwrap_or_else(|| {
                let weight = |side: usize| edges[side].value(x, y) as f32 / area.abs() as f32;
                let (wa, wb, wc) = (weight(0), weight(1), weight(2));
                let texel = sample(texture, a.uv * wa + b.uv * wb + c.uv * wc);
                let colour = (a.colour * wa + b.colour * wb + c.colour * wc) * texel;
                to_pixel(colour + channels(pixel.0) * (1.0 - colour.w / 255.0))
            });
        }
    }
}

/// The bilinear blend of the four texels around `uv`, with each channel from 0 to 1.
fn sample(texture: &RgbaImage, uv: Vec2) -> Vec4 {
    let size = Vec2::new(texture.width() as f32, texture.height() as f32);
    let at = uv * size - 0.5;
    let (corner, share) = (at.floor(), at - at.floor());
    let texel = |right: f32, down: f32| {
        let at = (corner + Vec2::new(right, down)).clamp(Vec2::ZERO, size - 1.0);
        channels(texture.get_pixel(at.x as u32, at.y as u32).0)
    };
    let row = |down: f32| texel(0.0, down).lerp(texel(1.0, down), share.x);
    row(0.0).lerp(row(1.0), share.y) / 255.0
}

fn channels([red, green, blue, alpha]: [u8; 4]) -> Vec4 {
    Vec4::new(red.into(), green.into(), blue.into(), alpha.into())
}

fn to_pixel(colour: Vec4) -> Rgba<u8> {
    Rgba(colour.to_array().map(|channel| (channel + 0.5) as u8))
}

#[cfg(test)]
mod tests {
    use egui::{Color32, pos2};

    use super::*;

    const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

    fn drawn(mesh: &Mesh, texture: &RgbaImage, clip: Rect) -> RgbaImage {
        let mut canvas = RgbaImage::from_pixel(16, 16, BLACK);
        draw_mesh(&mut canvas, mesh, texture, clip, 1.0);
        canvas
    }

    fn white() -> RgbaImage {
        RgbaImage::from_pixel(1, 1, Rgba([255; 4]))
    }

    #[test]
    fn a_fan_of_either_winding_covers_each_pixel_exactly_once() {
        let rim = [
            (0.0, 0.0),
            (8.5, 0.0),
            (16.0, 0.0),
            (16.0, 8.5),
            (16.0, 16.0),
            (0.0, 16.0),
        ];
        for hub in [(8.5, 8.5), (8.0, 8.0), (3.3, 12.71), (0.5, 0.5), (0.0, 0.0)] {
            let mut mesh = Mesh::default();
            for point in rim.into_iter().chain([hub]) {
                mesh.colored_vertex(point.into(), Color32::from_white_alpha(100));
            }
            for side in 0..6 {
                let ends = [side, (side + 1) % 6];
                mesh.add_triangle(6, ends[side as usize % 2], ends[1 - side as usize % 2]);
            }
            let canvas = drawn(&mesh, &white(), Rect::EVERYTHING);
            let once = Rgba([100, 100, 100, 255]);
            assert!(canvas.pixels().all(|&pixel| pixel == once), "hub {hub:?}");
        }
    }

    #[test]
    fn a_shape_far_larger_than_the_canvas_fills_only_its_clip() {
        let mut mesh = Mesh::default();
        let huge = Rect::from_min_max(pos2(-1e12, -1e12), pos2(1e12, 1e12));
        mesh.add_colored_rect(huge, Color32::WHITE);
        let clip = Rect::from_min_max(pos2(2.0, -5.0), pos2(6.0, 3.0));
        for (x, y, &pixel) in drawn(&mesh, &white(), clip).enumerate_pixels() {
            assert_eq!(pixel != BLACK, (2..6).contains(&x) && y < 3, "{x}, {y}");
        }
    }

    #[test]
    fn a_texture_at_its_own_size_is_copied_exactly() {
        let texture = RgbaImage::from_fn(16, 16, |x, y| Rgba([x as u8 * 16, y as u8 * 9, 7, 255]));
        let square = |side| Rect::from_min_max(Pos2::ZERO, pos2(side, side));
        let mut mesh = Mesh::default();
        mesh.add_rect_with_uv(square(16.0), square(1.0), Color32::WHITE);
        assert_eq!(drawn(&mesh, &texture, Rect::EVERYTHING), texture);
    }

    #[test]
    fn colours_blend_between_corners() {
        let mut mesh = Mesh::default();
        mesh.colored_vertex(pos2(0.0, 0.0), Color32::BLACK);
        mesh.colored_vertex(pos2(25.5, 0.0), Color32::RED);
        mesh.colored_vertex(pos2(0.0, 25.5), Color32::GREEN);
        mesh.add_triangle(0, 1, 2);
        let canvas = drawn(&mesh, &white(), Rect::EVERYTHING);
        assert_eq!(canvas.get_pixel(3, 10).0, [35, 105, 0, 255]);
    }
}
