//! How a tool looks in every plot.

/// Okabe and Ito's colours, which the colour-blind can tell apart.
const PALETTE: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"];
const DASHES: [&str; 4] = ["none", "6 3", "2 2", "8 2 2 2"];
/// Paths in SVG, around their middle: a circle, a square, two triangles and a diamond.
const MARKERS: [&str; 5] = [
    "m-3.5,0a3.5,3.5 0 1 0 7,0a3.5,3.5 0 1 0 -7,0",
    "m-3.2,-3.2h6.4v6.4h-6.4z",
    "m0,-4.5l4.3,7.5h-8.6z",
    "m0,4.5l4.3,-7.5h-8.6z",
    "m0,-4.6l4.6,4.6l-4.6,4.6l-4.6,-4.6z",
];

/// The first 28 tools differ in colour or dashes, the first 35 in colour or marker, and the first 140 in one of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub colour: &'static str,
    pub dashes: &'static str,
    pub marker: &'static str,
}

impl Style {
    /// By the tool's index in the leaderboard.
    pub fn of_tool(index: usize) -> Self {
        Self {
            colour: PALETTE[index % PALETTE.len()],
            dashes: DASHES[index / PALETTE.len() % DASHES.len()],
            marker: MARKERS[index % MARKERS.len()],
        }
    }

    pub const fn plain(colour: &'static str) -> Self {
        Self { colour, dashes: DASHES[0], marker: MARKERS[0] }
    }
}

#[test]
fn no_two_tools_look_alike() {
    use std::collections::HashSet;
    assert_eq!(HashSet::<Style>::from_iter((0..140).map(Style::of_tool)).len(), 140);
    let lines = (0..28).map(Style::of_tool).map(|style| (style.colour, style.dashes));
    assert_eq!(lines.collect::<HashSet<_>>().len(), 28);
}
