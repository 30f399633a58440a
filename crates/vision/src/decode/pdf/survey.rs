//! Goes through a page without drawing it, to find whether it is a scan, and how much work it is. Lengths are in points.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::pattern::Pattern;
use hayro::hayro_interpret::{
    BlendMode, CacheKey, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt, interpret_page,
};
use hayro::hayro_syntax::object::Stream;
use hayro::hayro_syntax::object::dict::keys::{HEIGHT, MASK, SMASK, WIDTH};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, BezPath, Rect, Shape, Vec2};

use super::endless;
use super::streams::check_stream;
use crate::DecodeError;
use crate::decode::check_size;

// Stored corners are in pixels of the drawn page, so these four cannot change without breaking the runs that have them.
/// Pixels to a point: 200 to an inch, at which an answer grid of 3 cm has 26 to a cell.
const USUAL_SCALE: f64 = 200.0 / 72.0;
/// A page is a scan if pictures cover this share of it, counting those that cover the second share each.
const SCAN: f64 = 0.5;
const PART_OF_SCAN: f64 = 0.02;
/// Text or lines on a coarse scan raise its resolution, up to this many pixels.
const ENOUGH_PIXELS: f64 = 8e6;

/// An A0 poster has 62 million.
const MAX_PAGE_PIXELS: f64 = 100e6;
/// Pieces of outlines, and what takes as long as a number of them. A page of a newspaper has a few tens of thousands.
const MAX_STEPS: f64 = 4e6;
const STEPS_OF_A_LAYER: f64 = 20.0;
const STEPS_OF_A_NESTED_DRAWING: f64 = 100.0;
/// Pixels that are painted, and those of pictures that are decoded.
const MAX_PAINTED: f64 = 5e9;
const MAX_IMAGE_PIXELS: u64 = 500_000_000;

#[derive(Default)]
pub(super) struct Survey {
    page: Rect,
    steps: f64,
    painted: f64,
    pub image_pixels: u64,
    /// The area of the large pictures, and the most pixels to a point that any of them has.
    pictured: f64,
    finest: f64,
    has_other_marks: bool,
    /// Inside patterns, masks and glyphs.
    depth: usize,
    masks: HashSet<u128>,
}

impl Survey {
    pub(super) fn of(page: &Page) -> Result<Self, DecodeError> {
        let (width, height) = page.render_dimensions();
        let mut survey = Self { page: Rect::new(0.0, 0.0, width.into(), height.into()), ..Self::default() };
        let (upright, cache) = (page.initial_transform(true).to_kurbo(), InterpreterCache::new());
        let mut context = Context::new(upright, survey.page, &cache, page.xref(), InterpreterSettings::default());
        match catch_unwind(AssertUnwindSafe(|| interpret_page(page, &mut context, &mut survey))) {
            Ok(()) => Ok(survey),
            Err(stop) => Err(*stop.downcast().unwrap_or_else(|panic| resume_unwind(panic))),
        }
    }

    /// The width and height to draw it at, in pixels.
    pub(super) fn size(&self) -> Result<[u16; 2], DecodeError> {
        let (page, scale_for) = (self.page, |pixels: f64| (pixels / self.page.area()).sqrt());
        let most = scale_for(MAX_PAGE_PIXELS).min(f64::from(u16::MAX - 1) / page.width().max(page.height()));
        let scale = match (self.pictured >= SCAN * page.area(), self.has_other_marks) {
            (true, false) => self.finest.min(most),
            (true, true) => self.finest.max(USUAL_SCALE.min(scale_for(ENOUGH_PIXELS))).min(most),
            (false, _) => USUAL_SCALE,
        };
        if scale > most {
            let [width, height] = [page.width(), page.height()].map(|points| points / 72.0 * 2.54);
            let limit = MAX_PAGE_PIXELS / 1e6;
            return Err(DecodeError::TooLarge(format!(
                "the page is {width:.0} by {height:.0} cm, and the limit is {limit} megapixels at 200 dpi, or 8 m on a side"
            )));
        } else if self.painted * scale * scale > MAX_PAINTED {
            return Err(endless());
        }
        Ok([page.width(), page.height()].map(|points| (points * scale).round().max(1.0) as u16))
    }

    fn spend(&mut self, steps: f64) {
        self.steps += steps;
        if self.steps > MAX_STEPS || self.image_pixels > MAX_IMAGE_PIXELS {
            stop(endless());
        }
    }

    /// Returns the area of the page that it covers.
    fn cover(&mut self, transform: Affine, bounds: Rect) -> f64 {
        let area = transform.transform_rect_bbox(bounds).intersect(self.page).area();
        self.painted += area;
        area
    }

    fn nested(&mut self, draw: impl FnOnce(&mut Self)) {
        self.spend(STEPS_OF_A_NESTED_DRAWING);
        self.depth += 1;
        draw(self);
        self.depth -= 1;
    }

    fn mask(&mut self, mask: Option<&SoftMask>) {
        if let Some(mask) = mask.filter(|mask| self.masks.insert(mask.cache_key())) {
            self.painted += self.page.area();
            self.nested(|survey| mask.interpret(survey));
        }
    }

    fn paint(&mut self, paint: &Paint) {
        if let Paint::Pattern(pattern) = paint
            && let Pattern::Tiling(tile) = &**pattern
        {
            self.nested(|survey| _ = tile.interpret(survey, tile.matrix));
        }
    }

    fn mark(&mut self, props: &DrawProps, steps: f64) {
        self.has_other_marks = true;
        self.spend(steps);
        self.mask(props.soft_mask.as_ref());
        self.paint(&props.paint);
    }

    fn decode(&mut self, picture: &Stream, [width, height]: [u32; 2]) {
        let pixels = check_size(width.max(1), height.max(1)).unwrap_or_else(|error| stop(error));
        self.image_pixels += pixels;
        self.spend(STEPS_OF_A_LAYER);
        check_stream(picture, 8 * pixels + (1 << 20)).unwrap_or_else(|error| stop(error));
    }
}

/// The interpreter cannot be told to stop, so this unwinds to [`Survey::of`]. It prints nothing, as a panic would.
fn stop(error: DecodeError) -> ! {
    resume_unwind(Box::new(error))
}

impl<'a> Device<'a> for Survey {
    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let dashes = match mode {
            DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) => {
                let period = f64::from(stroke.dash_array.iter().sum::<f32>());
                if period > 0.0 { path.perimeter(1.0) / period * stroke.dash_array.len() as f64 } else { 0.0 }
            }
            _ => 0.0,
        };
        if !matches!(mode, DrawMode::Stroke(_)) {
            self.cover(props.transform, path.control_box());
        }
        self.mark(&props, 1.0 + path.elements().len() as f64 + dashes);
    }

    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        // Such as the text that has been recognised on a scan.
        if matches!(mode, DrawMode::Invisible) {
            return self.spend(1.0);
        }
        self.mark(&props, run.glyphs().len() as f64);
        for glyph in run.glyphs() {
            if let Glyph::Type3(drawing) = &**glyph {
                self.nested(|survey| drawing.interpret(survey, props.transform, glyph.transform(), &props.paint));
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let (size, [a, b, c, d, ..]) = ([image.width(), image.height()], props.transform.as_coeffs());
        let stream = match &image {
            Image::Stencil(stencil) => stencil.stream(),
            Image::Raster(raster) => raster.stream(),
        };
        self.decode(stream, size);
        // Scanners keep the sharp text in a mask, and its colours in a coarse picture.
        let mut finest = size;
        for mask in [SMASK, MASK].into_iter().filter_map(|key| stream.dict().get::<Stream>(key)) {
            let size = [WIDTH, HEIGHT].map(|key| mask.dict().get::<u32>(key).unwrap_or(0));
            self.decode(&mask, size);
            finest = finest.max(size);
        }
        let area = self.cover(props.transform, Rect::new(0.0, 0.0, size[0].into(), size[1].into()));
        if self.depth == 0 && area >= PART_OF_SCAN * self.page.area() {
            let scale = |axis: usize, pixel: Vec2| f64::from(finest[axis]) / f64::from(size[axis]) / pixel.length();
            self.finest = self.finest.max(scale(0, Vec2::new(a, b))).max(scale(1, Vec2::new(c, d)));
            self.pictured += area;
        } else {
            self.has_other_marks = true;
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.spend(STEPS_OF_A_LAYER + clip.path.elements().len() as f64);
    }

    fn push_transparency_group(&mut self, _: f32, mask: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {
        self.spend(STEPS_OF_A_LAYER);
        self.mask(mask.as_ref());
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
