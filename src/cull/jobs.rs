//! The queue of file operations: which may run now, and which must wait for an earlier one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::engine::State;
use super::history::{Direction, Step};
use super::task::Task;
use super::{NoticeKind, Progress, wording, worker};
use crate::base::Cancel;
use crate::platform::durable::folder_of;

const MOST_WORKERS: usize = 8;

pub type JobId = u64;

/// What a job may touch. It holds for the job's undoing and redoing too.
pub struct Reach {
    /// Paths without their extension, which stand for companions and sidecars as well.
    stems: HashSet<PathBuf>,
    /// From which folder to which. Jobs on one route run in order, so dead storage holds only one worker.
    route: Option<(PathBuf, Option<PathBuf>)>,
}

impl Reach {
    pub fn of(tasks: &[Task]) -> Self {
        let folder = |path: &Path| folder_of(path).to_owned();
        Self {
            stems: tasks.iter().flat_map(Task::paths).map(|path| path.with_extension("")).collect(),
            route: tasks
                .first()
                .map(|task| (folder(&task.photo.path), task.action.destination().map(folder))),
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.route == other.route || !self.stems.is_disjoint(&other.stems)
    }
}

pub struct Job {
    pub id: JobId,
    reach: Arc<Reach>,
    /// Taken by the worker that runs it.
    pub tasks: Vec<Task>,
    pub cancel: Cancel,
    pub asked: Instant,
    pub progress: Progress,
    /// Set if it is an undo or a redo.
    pub direction: Option<Direction>,
    /// The job that it takes back, if that had not ended: its tasks come from there.
    after: Option<JobId>,
    is_running: bool,
}

#[derive(Default)]
pub struct Jobs {
    queue: Vec<Job>,
    last_id: JobId,
    workers: usize,
}

impl Jobs {
    pub fn progress(&self) -> Option<Progress> {
        let all = self.queue.iter().map(|job| job.progress);
        all.reduce(|sum, job| Progress { done: sum.done + job.done, total: sum.total + job.total, ..sum })
    }

    /// Whether an undo or redo has yet to put the photo at this path.
    pub fn will_bring(&self, photo: &Path) -> bool {
        let mut replays = self.queue.iter().filter(|job| job.direction.is_some());
        replays.any(|job| job.reach.stems.contains(&photo.with_extension("")))
    }

    pub fn cancel_all(&self) {
        self.queue.iter().for_each(|job| job.cancel.cancel());
    }

    pub fn get_mut(&mut self, id: JobId) -> Option<&mut Job> {
        self.queue.iter_mut().find(|job| job.id == id)
    }

    fn is_ready(&self, index: usize) -> bool {
        let job = &self.queue[index];
        !job.is_running && !self.queue[..index].iter().any(|earlier| earlier.reach.meets(&job.reach))
    }

    pub fn start_next(&mut self) -> Option<&mut Job> {
        let index = (0..self.queue.len()).find(|&index| self.is_ready(index))?;
        self.queue[index].is_running = true;
        Some(&mut self.queue[index])
    }
}

impl State {
    /// Queues a job, and returns the step of history that will take it back.
    pub fn enqueue(
        &mut self,
        tasks: Vec<Task>,
        reach: Arc<Reach>,
        replay: Option<(Direction, JobId)>,
    ) -> Step {
        let unfinished = replay.and_then(|(_, job)| self.jobs.get_mut(job));
        let after = unfinished.map(|job| {
            job.cancel.cancel();
            job.id
        });
        self.jobs.last_id += 1;
        let id = self.jobs.last_id;
        self.jobs.queue.push(Job {
            id,
            reach: Arc::clone(&reach),
            progress: progress_of(&tasks),
            tasks,
            cancel: Cancel::default(),
            asked: Instant::now(),
            direction: replay.map(|(direction, _)| direction),
            after,
            is_running: false,
        });
        self.staff();
        Step::Files { job: id, reach, tasks: Vec::new() }
    }

    /// Takes a job off the queue and hands on the tasks that take it back.
    pub fn end_job(&mut self, id: JobId, inverse: Vec<Task>) {
        self.jobs.queue.retain(|job| job.id != id);
        match self.jobs.queue.iter_mut().find(|job| job.after == Some(id)) {
            Some(job) => (job.progress, job.tasks) = (progress_of(&inverse), inverse),
            None => self.history.complete(id, inverse),
        }
        self.staff();
    }

    /// Starts a worker if a job is ready and none is free.
    fn staff(&mut self) {
        let jobs = &mut self.jobs;
        let wanted =
            (0..jobs.queue.len()).filter(|&index| jobs.queue[index].is_running || jobs.is_ready(index));
        if jobs.workers >= wanted.count().min(MOST_WORKERS) {
            return;
        }
        let Some(engine) = self.engine.upgrade() else { return };
        match std::thread::Builder::new().name("files".into()).spawn(move || worker::run(&engine)) {
            Ok(_) => jobs.workers += 1,
            Err(_) if jobs.workers > 0 => {}
            Err(error) => {
                jobs.queue.clear();
                self.tell(NoticeKind::Problem, format!("Cannot start the file operation: {error}"));
            }
        }
    }
}

fn progress_of(tasks: &[Task]) -> Progress {
    let activity = tasks.first().map_or("Undoing", |task| wording::Verb::of(task).activity);
    Progress { activity, done: 0, total: tasks.len() }
}
