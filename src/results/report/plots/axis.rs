//! The scale of a plot.

/// Maps values to positions. It holds zero, and ends at round numbers.
pub struct Axis {
    /// The lowest and the highest tick, in steps.
    ends: [i32; 2],
    step: f64,
    positions: [f64; 2],
}

impl Axis {
    pub fn new(values: impl IntoIterator<Item = f64>, positions: [f64; 2]) -> Self {
        let (low, high) =
            values.into_iter().fold((0.0_f64, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let high = if high - low < 1e-6 { 1.0 } else { high };
        let least = (high - low) / 6.0;
        let power = 10_f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power;
        Self { ends: [(low / step).floor() as i32, (high / step - 1e-9).ceil() as i32], step, positions }
    }

    pub fn at(&self, value: f64) -> f64 {
        let share = (value / self.step - f64::from(self.ends[0])) / f64::from(self.ends[1] - self.ends[0]);
        self.positions[0] + share * (self.positions[1] - self.positions[0])
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let values = (self.ends[0]..=self.ends[1]).map(|steps| f64::from(steps) * self.step);
        values.map(|value| (self.at(value), (value as f32).to_string()))
    }
}

#[test]
fn an_axis_holds_zero_and_ends_at_round_numbers() {
    let ticks = |values: &[f64]| {
        Axis::new(values.iter().copied(), [0.0, 1.0]).ticks().map(|(_, text)| text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(ticks(&[-2.0, 11.0]), "-5 0 5 10 15");
    assert_eq!(ticks(&[0.3]), "0 0.05 0.1 0.15 0.2 0.25 0.3");
    assert_eq!(ticks(&[0.0]), "0 0.2 0.4 0.6 0.8 1");
}
