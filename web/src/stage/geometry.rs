//! Rectangles in CSS pixels, and ways to share one out.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn contains(self, x: f64, y: f64) -> bool {
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn inset(self, x: f64, y: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, width: self.width - 2.0 * x, height: self.height - 2.0 * y }
    }

    /// The top `height`, and the rest.
    pub fn cut_top(self, height: f64) -> (Self, Self) {
        (Self { height, ..self }, Self { y: self.y + height, height: self.height - height, ..self })
    }

    /// The leftmost `width`, and the rest.
    pub fn cut_left(self, width: f64) -> (Self, Self) {
        (Self { width, ..self }, Self { x: self.x + width, width: self.width - width, ..self })
    }

    /// A rectangle of the same width, `gap` below this one.
    pub fn below(self, gap: f64, height: f64) -> Self {
        Self { y: self.bottom() + gap, height, ..self }
    }

    pub fn centred(self, Size { width, height }: Size) -> Self {
        Self { x: self.x + (self.width - width) / 2.0, y: self.y + (self.height - height) / 2.0, width, height }
    }
}

/// Equal rectangles in reading order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub first: Rect,
    pub columns: usize,
    /// From one rectangle's corner to the next one's.
    pub pitch: Size,
}

impl Grid {
    /// `columns` by `lines` rectangles that fill `area`, with `gap` between them.
    pub fn filling(area: Rect, columns: usize, lines: usize, gap: f64) -> Self {
        let (columns, lines) = (columns.max(1), lines.max(1));
        let pitch = Size { width: (area.width + gap) / columns as f64, height: (area.height + gap) / lines as f64 };
        Self { first: Rect { width: pitch.width - gap, height: pitch.height - gap, ..area }, columns, pitch }
    }

    /// `count` nearly square rectangles that fill `area`. A power of two fills it exactly.
    pub fn mosaic(area: Rect, count: usize, gap: f64) -> Self {
        let lines = 1 << (count as f64 * area.height / area.width).sqrt().log2().round().max(0.0) as u32;
        let lines = count.clamp(1, lines);
        Self::filling(area, count.div_ceil(lines), lines, gap)
    }

    /// Room for `count` chips from the corner of `area`: at full size if they fit, else smaller, and at last as dots.
    pub fn packed(area: Rect, count: usize, chip: Size) -> Self {
        let scaled = [1.0, 0.85, 0.72].map(|scale| (chip.width * scale, chip.height * scale, 2.0));
        let dots = [(10.0, 2.0), (7.0, 1.0), (5.0, 1.0), (3.0, 1.0), (2.0, 0.0)].map(|(side, gap)| (side, side, gap));
        let fitting = scaled.into_iter().chain(dots).find_map(|(width, height, gap)| {
            let pitch = Size { width: width + gap, height: height + gap };
            let columns = ((area.width + gap) / pitch.width) as usize;
            let lines = ((area.height + gap) / pitch.height) as usize;
            (columns * lines >= count.max(1)).then_some(Self { first: Rect { width, height, ..area }, columns, pitch })
        });
        fitting.unwrap_or_else(|| Self::mosaic(area, count, 0.0))
    }

    pub fn at(self, index: usize) -> Rect {
        let x = self.first.x + (index % self.columns) as f64 * self.pitch.width;
        let y = self.first.y + (index / self.columns) as f64 * self.pitch.height;
        Rect { x, y, ..self.first }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_chips_stays_inside_its_area() {
        let area = Rect { x: 10.0, y: 20.0, width: 90.0, height: 24.0 };
        let chip = Size { width: 28.0, height: 22.0 };
        assert_eq!(Grid::packed(area, 3, chip).first.width, chip.width);
        for count in 1..3000 {
            let grid = Grid::packed(area, count, chip);
            assert!(grid.at(count.min(grid.columns) - 1).right() <= area.right() + 0.01, "{count} chips");
            assert!(grid.at(count - 1).bottom() <= area.bottom() + 0.01, "{count} chips");
        }
    }
}
