//! Conditional logistic regression, by Newton's method. With two options it is plain logistic regression.

const STEPS: usize = 10;

/// Several options, of which at least one is right.
pub struct Choice {
    pub options: Vec<(Vec<f64>, bool)>,
    pub weight: f64,
}

/// The weights under which the right options are most likely. `penalty` shrinks each weight in
/// proportion to the variance of its feature, so that units do not matter.
pub fn fit(choices: &[Choice], penalties: &[f64]) -> Vec<f64> {
    let size = penalties.len();
    let total: f64 = choices.iter().map(|choice| choice.weight).sum();
    let mut weights = vec![0.0; size];
    for _ in 0..STEPS {
        // Each row holds the Hessian's, and then the gradient's entry.
        let mut system = vec![vec![0.0; size + 1]; size];
        for (at, row) in system.iter_mut().enumerate() {
            (row[at], row[size]) = (penalties[at] + 1e-9, penalties[at] * weights[at]);
        }
        choices.iter().for_each(|it| it.add_to(&mut system, &weights, it.weight / total));
        weights.iter_mut().zip(solve(system)).for_each(|(weight, step)| *weight -= step);
    }
    weights
}

pub fn variance(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    values.map(|value| (value - mean).powi(2)).sum::<f64>() / count
}

impl Choice {
    fn add_to(&self, system: &mut [Vec<f64>], weights: &[f64], importance: f64) {
        let size = weights.len();
        let score =
            |features: &[f64]| features.iter().zip(weights).map(|(x, w)| x * w).sum::<f64>();
        let odds: Vec<_> = self.options.iter().map(|(features, _)| score(features).exp()).collect();
        let options = || self.options.iter().zip(&odds);
        let all: f64 = odds.iter().sum();
        let right: f64 =
            options().filter(|((_, is_right), _)| *is_right).map(|(_, odds)| odds).sum();
        let mean =
            |at: usize| options().map(|((features, _), odds)| features[at] * odds / all).sum();
        let mean: Vec<f64> = (0..size).map(mean).collect();
        for ((features, is_right), odds) in options() {
            let (chance, target) = (odds / all, if *is_right { odds / right } else { 0.0 });
            for (at, row) in system.iter_mut().enumerate() {
                row[size] += importance * (chance - target) * features[at];
                let spread = importance * chance * (features[at] - mean[at]);
                (0..size).for_each(|other| row[other] += spread * (features[other] - mean[other]));
            }
        }
    }
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut system: Vec<Vec<f64>>) -> Vec<f64> {
    for at in 0..system.len() {
        let pivot: Vec<f64> = system[at].iter().map(|value| value / system[at][at]).collect();
        for row in &mut system {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        system[at] = pivot;
    }
    system.iter().filter_map(|row| row.last().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_recovers_the_odds() {
        let case = |x: f64, is_yes: bool, weight| Choice {
            options: vec![(vec![x, 1.0], is_yes), (vec![0.0, 0.0], !is_yes)],
            weight,
        };
        let yes_and_no = |x, yes, no| [case(x, true, yes), case(x, false, no)];
        let cases = [yes_and_no(0.0, 1.0, 3.0), yes_and_no(1.0, 2.0, 1.0)];
        let weights = fit(cases.as_flattened(), &[0.0, 0.0]);
        assert!((weights[0].exp() - 6.0).abs() < 1e-6);
        assert!((weights[1].exp() - 1.0 / 3.0).abs() < 1e-6);
    }
}
