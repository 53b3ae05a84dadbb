//! Puts runs in order, proves each seam, and gives the runs their place in the picture.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::Stop;
use super::lanes::{Ending, Lanes, Run};
use super::plan::Plan;
use super::stream::Batch;

/// Consecutive MCUs whose place is known.
#[derive(Clone)]
pub struct Stretch {
    pub mcus: Range<usize>,
    /// To add to the first coefficient of every block, for each channel.
    pub dc: [i16; 3],
    /// The whole run, and the MCU that it starts with.
    coefficients: Arc<Vec<i16>>,
    first_stored: usize,
}

impl Stretch {
    pub fn coefficients_of(&self, mcus: Range<usize>, plan: &Plan) -> &[i16] {
        &self.coefficients[(mcus.start - self.first_stored) * plan.mcu_len..][..mcus.len() * plan.mcu_len]
    }
}

pub struct Stitcher<'a> {
    plan: &'a Plan,
    restart_interval: usize,
    early: BTreeMap<usize, (Batch, Vec<Run>)>,
    stretches: VecDeque<Stretch>,
    pub batches_done: usize,
    pub mcus_done: usize,
    /// No more MCUs will come: all are there, or the data has ended.
    pub is_finished: bool,
    bit: u64,
    dc: [i16; 3],
    restarts: usize,
}

impl<'a> Stitcher<'a> {
    pub fn new(plan: &'a Plan, restart_interval: usize) -> Self {
        Self {
            plan,
            restart_interval,
            early: BTreeMap::new(),
            stretches: VecDeque::new(),
            batches_done: 0,
            mcus_done: 0,
            is_finished: false,
            bit: 0,
            dc: [0; 3],
            restarts: 0,
        }
    }

    /// Takes batches in any order.
    pub fn add(&mut self, batch: Batch, runs: Vec<Run>, lanes: &mut Lanes) -> Result<(), Stop> {
        self.early.insert(batch.number, (batch, runs));
        while let Some((batch, runs)) = self.early.remove(&self.batches_done) {
            for (piece, run) in runs.into_iter().enumerate() {
                if self.is_finished {
                    break;
                }
                // What follows a bit at which an MCU starts has only one reading. So a run that
                // starts where the proven ones end is right, and any other is decoded again.
                let run =
                    if run.start == self.bit { run } else { lanes.decode_from(&batch, piece, self.bit)? };
                self.append(run)?;
            }
            self.batches_done += 1;
        }
        Ok(())
    }

    /// Those that overlap `mcus`. Earlier ones are dropped, so calls must move down the picture.
    pub fn stretches_for(&mut self, mcus: Range<usize>) -> Vec<Stretch> {
        while self.stretches.pop_front_if(|stretch| stretch.mcus.end <= mcus.start).is_some() {}
        self.stretches.iter().take_while(|stretch| stretch.mcus.start < mcus.end).cloned().collect()
    }

    fn append(&mut self, run: Run) -> Result<(), Stop> {
        let (first, total) = (self.mcus_done, self.plan.mcu_count());
        let end = total.min(first + run.coefficients.len() / self.plan.mcu_len);
        for &(mcus, number) in run.restarts.iter().take_while(|(mcus, _)| first + mcus < total) {
            if Some(first + mcus) != self.next_restart() || usize::from(number) != self.restarts % 8 {
                return Err(Stop::Irregular);
            }
            self.restarts += 1;
        }
        let is_restart_missing = self.next_restart().is_some_and(|restart| restart < end);
        if is_restart_missing || (run.ending == Ending::InvalidCode && end < total) {
            return Err(Stop::Irregular);
        }
        let restart = run.restarts.first().map_or(end, |(mcus, _)| end.min(first + mcus));
        let coefficients = Arc::new(run.coefficients);
        for (mcus, dc) in [(first..restart, self.dc), (restart..end, [0; 3])] {
            self.stretches.push_back(Stretch {
                mcus,
                dc,
                coefficients: Arc::clone(&coefficients),
                first_stored: first,
            });
        }
        let carried = if run.restarts.is_empty() { self.dc } else { [0; 3] };
        self.dc = std::array::from_fn(|channel| carried[channel].wrapping_add(run.dc[channel]));
        (self.bit, self.mcus_done) = (run.end, end);
        self.is_finished = end == total || run.ending == Ending::EndOfData;
        Ok(())
    }

    fn next_restart(&self) -> Option<usize> {
        (self.restart_interval > 0).then(|| (self.restarts + 1) * self.restart_interval)
    }
}
