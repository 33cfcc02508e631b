//! The SVG document and the marks that can be put on it.

use super::Axis;

/// For marks that are not the point of the picture.
pub const GREY: &str = "#8a8f98";
const INK: &str = "#22262b";

/// The colour of the `index`th series. The first eight suit colour-blind readers.
pub fn colour(index: usize) -> &'static str {
    const COLOURS: [&str; 12] = [
        "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#999933",
        "#882255", "#44aa99", "#8c564b", "#aa4499",
    ];
    COLOURS[index % COLOURS.len()]
}

/// A picture being drawn. Positions are in pixels from the top left.
pub struct Figure {
    svg: String,
}

impl Figure {
    /// A white page with `title` in its top 40 pixels.
    pub fn new(title: &str, width: f64, height: f64) -> Self {
        let svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"sans-serif\" font-size=\"12\" \
             fill=\"{INK}\" role=\"img\">\n<title>{}</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
            escape(title)
        );
        let mut figure = Self { svg };
        figure.text((16.0, 24.0), "font-size=\"16\" font-weight=\"bold\"", title);
        figure
    }

    /// A plotting area of `size` at `corner`. Its ticks and labels lie outside, left and below.
    pub fn panel(&mut self, corner: (f64, f64), size: (f64, f64), x: Axis, y: Axis) -> Panel<'_> {
        let ((left, top), bottom) = (corner, corner.1 + size.1);
        for (value, text) in &x.ticks {
            let at = left + size.0 * x.share(*value);
            self.path(&[(at, top), (at, bottom)], "#eceef1", 1.0);
            self.text((at, bottom + 14.0), "text-anchor=\"middle\"", text);
        }
        for (value, text) in &y.ticks {
            let at = bottom - size.1 * y.share(*value);
            self.path(&[(left, at), (left + size.0, at)], "#eceef1", 1.0);
            self.text((left - 6.0, at), "text-anchor=\"end\"", text);
        }
        self.path(&[corner, (left, bottom), (left + size.0, bottom)], GREY, 1.0);
        self.text((left + size.0 / 2.0, bottom + 34.0), "text-anchor=\"middle\"", &x.label);
        let turned = "text-anchor=\"middle\" transform=\"rotate(-90)\"";
        self.text((-(top + size.1 / 2.0), left - 58.0), turned, &y.label);
        Panel { figure: self, corner, size, x, y }
    }

    /// A bold line of text that starts at `at`.
    pub fn heading(&mut self, at: (f64, f64), text: &str) {
        self.text(at, "font-weight=\"bold\"", text);
    }

    /// One line of a legend.
    pub fn key(&mut self, at: (f64, f64), colour: &str, text: &str) {
        self.dot((at.0 + 5.0, at.1), 5.0, colour);
        self.text((at.0 + 16.0, at.1), "", text);
    }

    /// The SVG document.
    pub fn finish(self) -> String {
        self.svg + "</svg>\n"
    }

    fn text(&mut self, (x, y): (f64, f64), style: &str, text: &str) {
        if !text.is_empty() {
            let (y, text) = (y + 4.0, escape(text));
            self.svg += &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{text}</text>\n");
        }
    }

    fn path(&mut self, points: &[(f64, f64)], colour: &str, width: f64) {
        self.shape(points, &format!("fill=\"none\" stroke=\"{colour}\" stroke-width=\"{width}\""));
    }

    fn shape(&mut self, points: &[(f64, f64)], style: &str) {
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        self.svg += &format!("<polyline points=\"{}\" {style}/>\n", points.join(" "));
    }

    fn dot(&mut self, (x, y): (f64, f64), radius: f64, colour: &str) {
        self.svg += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{colour}\" \
             fill-opacity=\"0.8\"/>\n"
        );
    }
}

/// XML cannot hold control characters even when they are escaped.
fn escape(text: &str) -> String {
    let is_banned = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_text(&text.replace(is_banned, " ")).into_owned()
}

/// A plotting area. Positions are `(x, y)` on its axes.
pub struct Panel<'a> {
    figure: &'a mut Figure,
    corner: (f64, f64),
    size: (f64, f64),
    x: Axis,
    y: Axis,
}

impl Panel<'_> {
    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (across, up) = (self.x.share(x), self.y.share(y));
        (self.corner.0 + self.size.0 * across, self.corner.1 + self.size.1 * (1.0 - up))
    }

    fn place_all(&self, points: &[(f64, f64)]) -> Vec<(f64, f64)> {
        points.iter().map(|&point| self.place(point)).collect()
    }

    /// A line through `points`, `width` pixels wide.
    pub fn line(&mut self, points: &[(f64, f64)], colour: &str, width: f64) {
        self.figure.path(&self.place_all(points), colour, width);
    }

    /// The filled polygon with these corners.
    pub fn area(&mut self, corners: &[(f64, f64)], colour: &str) {
        self.figure.shape(&self.place_all(corners), &format!("fill=\"{colour}\""));
    }

    /// A disc of `radius` pixels.
    pub fn dot(&mut self, at: (f64, f64), radius: f64, colour: &str) {
        self.figure.dot(self.place(at), radius, colour);
    }

    /// Bold text centred on `at`, with a white edge that keeps it legible over other marks.
    pub fn mark(&mut self, at: (f64, f64), text: &str) {
        let style = "text-anchor=\"middle\" font-weight=\"bold\" stroke=\"white\" \
                     stroke-width=\"3\" paint-order=\"stroke\"";
        self.figure.text(self.place(at), style, text);
    }

    /// Text that starts just right of `at`.
    pub fn label(&mut self, at: (f64, f64), text: &str) {
        let (x, y) = self.place(at);
        self.figure.text((x + 6.0, y), "", text);
    }
}
