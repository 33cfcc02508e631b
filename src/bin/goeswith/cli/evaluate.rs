//! `evaluate`.

use std::path::PathBuf;

use goeswith::{Estimate, EvaluateRequest, Evaluation, Score, TieScore};

use super::failure::{Failure, Outcome};
use super::output::{self, Page};
use super::shop::Shop;

#[derive(clap::Args)]
pub struct Evaluate {
    #[command(flatten)]
    request: EvaluateRequest,
    /// Also draw F1 with its margins in this SVG file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

impl Evaluate {
    pub fn run(self, shop: &Shop) -> Outcome {
        let engine = shop.engine()?;
        let progress = output::progress("evaluating");
        let evaluation = engine.evaluate(&self.request)?;
        drop(progress);
        // Printed first, so that a bad path does not cost the figures.
        let outcome = shop.print(&evaluation, lay_out);
        output::notes(&evaluation.notes);
        if let Some(path) = &self.plot {
            std::fs::write(path, evaluation.plot()).map_err(Failure::at(path))?;
        }
        outcome
    }
}

fn lay_out(evaluation: &Evaluation, page: &mut Page) {
    page.line(format_args!("Lists of {}, with 95% margins; {}.", evaluation.n, evaluation.split));
    let spell = |Estimate { mean, margin }| format!("{mean:.3} ± {margin:.3}");
    let row = |score: &Score| {
        [
            format!("{}{}", score.strategy, if score.baseline { " (baseline)" } else { "" }),
            spell(score.f1),
            spell(score.precision),
            spell(score.recall),
            spell(score.ndcg),
            format!("{:.1}%", 100.0 * score.coverage),
            format!("{:.3}", 1000.0 * score.seconds_per_request),
        ]
    };
    let tie_row = |score: &TieScore| {
        [
            format!("{}{}", score.label(), if score.baseline { " (baseline)" } else { "" }),
            spell(score.recall),
            format!("{:.1}%", 100.0 * score.exposure),
            format!("{:.3}", 1000.0 * score.seconds_per_request),
        ]
    };
    if let Some(first) = evaluation.ties.first() {
        page.line("");
        page.line(format_args!("ties: {} requests", first.requests));
        page.table(&["method", "recall", "exposure", "ms"], evaluation.ties.iter().map(tie_row));
    }
    for scores in evaluation.results.chunk_by(|a, b| a.task == b.task) {
        page.line("");
        page.line(format_args!("{}: {} requests", scores[0].task.name(), scores[0].requests));
        page.table(
            &["strategy", "F1", "precision", "recall", "nDCG", "coverage", "ms"],
            scores.iter().map(row),
        );
    }
}
