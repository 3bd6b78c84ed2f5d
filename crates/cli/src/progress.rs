//! Reports training events: with a progress bar on a terminal, and with periodic lines otherwise.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use sortal_train::Event;

use crate::log::log_message;

/// The minimum time between progress lines when stderr is not a terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(15);
/// The number of steps over which the displayed loss is averaged.
const LOSS_SMOOTHING_STEPS: usize = 50;
/// The unit of throughput: word-piece tokens per second. benches/train.py parses it from the epoch line.
const THROUGHPUT_UNIT: &str = "pieces/s";

pub struct ProgressReporter {
    bar: ProgressBar,
    /// The end time and number of the first step that this process ran in the current training phase.
    first_step: Option<(Instant, usize)>,
    last_log_time: Option<Instant>,
    /// The number of tokens processed since `first_step`.
    token_count: usize,
    tokens_per_second: f64,
    smoothed_loss: f32,
}

impl ProgressReporter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {msg}").expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Self {
            bar,
            first_step: None,
            last_log_time: None,
            token_count: 0,
            tokens_per_second: 0.0,
            smoothed_loss: 0.0,
        }
    }

    pub fn handle_event(&mut self, event: Event) {
        match event {
            Event::Message(message) => self.bar.suspend(|| log_message(message)),
            Event::Step { completed, total, loss, token_count } => {
                self.report_step(completed, total, loss, token_count)
            }
            Event::Epoch { completed, total, scores, is_best } => {
                self.report_epoch(completed, total, &scores, is_best)
            }
            Event::Generating { stage, completed, total, kept_count } => {
                self.update_bar(completed, total, format!("{stage}: {completed}/{total}, {kept_count} kept"))
            }
        }
    }

    fn report_step(&mut self, completed: usize, total: usize, loss: f32, token_count: usize) {
        let Some((start_time, first_step_number)) = self.first_step else {
            (self.first_step, self.smoothed_loss) = (Some((Instant::now(), completed)), loss);
            return;
        };
        let (elapsed, timed_step_count) = (start_time.elapsed(), completed - first_step_number);
        self.token_count += token_count;
        self.tokens_per_second = self.token_count as f64 / elapsed.as_secs_f64();
        self.smoothed_loss +=
            (loss - self.smoothed_loss) / (timed_step_count + 1).min(LOSS_SMOOTHING_STEPS) as f32;
        let remaining_time =
            HumanDuration(elapsed.mul_f64((total - completed) as f64 / timed_step_count as f64));
        let message = format!(
            "step {completed}/{total}, loss {:.3}, {:.0} {THROUGHPUT_UNIT}, {remaining_time} left",
            self.smoothed_loss, self.tokens_per_second
        );
        self.update_bar(completed, total, message);
    }

    fn report_epoch(&mut self, completed: usize, total: usize, scores: &[(&str, f64)], is_best: bool) {
        let scores: Vec<_> = scores.iter().map(|(name, score)| format!("{name} {score:.4}")).collect();
        let suffix = if is_best { ", the best so far" } else { "" };
        let message = format!(
            "epoch {completed}/{total}: dev {}{suffix}; {:.0} {THROUGHPUT_UNIT}",
            scores.join(", "),
            self.tokens_per_second
        );
        self.bar.suspend(|| log_message(message));
        if completed == total {
            (self.first_step, self.token_count) = (None, 0);
        }
    }

    fn update_bar(&mut self, completed: usize, total: usize, message: String) {
        if self.bar.is_hidden() && self.last_log_time.is_none_or(|time| time.elapsed() > LOG_INTERVAL) {
            log_message(&message);
            self.last_log_time = Some(Instant::now());
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(completed as u64);
        self.bar.set_message(message);
    }
}
