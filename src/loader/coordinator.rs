//! The thread that owns the scheduler, carries out its orders and tells the UI.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, at, never, select_biased, unbounded};

use super::Shared;
use super::devices::Device;
use super::display::{Display, DisplayProfile};
use super::event::{Event, Message, Outcome};
use super::stages::{self, OpenFile, Product};
use super::statistics::{Metric, Recorder};
use super::tidying::Tidying;
use crate::base::{Cancel, LoadResult, Pool};
use crate::platform::memory;
use crate::platform::priority::Priority;
use crate::platform::storage::Storage;
use crate::schedule::{
    DeviceId, Ending, Lane, Limits, Order, Report, RequestId, Scheduler, Stage, Task, TaskId, Want, Worker,
};

/// A read that takes this long means that its storage is not answering.
const STALL: Duration = Duration::from_secs(2);

/// A promoted prefetch that takes this much longer than usual is being starved by other programs.
const STARVED: Duration = Duration::from_millis(100);

type Finished = (TaskId, LoadResult<Product>);

pub struct Coordinator {
    shared: Arc<Shared>,
    scheduler: Scheduler<OpenFile>,
    readers: Pool,
    decoders: Pool,
    prefetchers: Pool,
    /// Closes files and frees pictures: the one can hang, and the other takes milliseconds.
    janitors: Pool,
    running: HashMap<TaskId, Running>,
    finished: (Sender<Finished>, Receiver<Finished>),
    events: Sender<Event>,
    devices: BTreeMap<DeviceId, Device>,
    fixed_streams: Option<usize>,
    display: Display,
    stalled: Option<PathBuf>,
    recorder: Recorder,
    tidying: Tidying,
}

struct Running {
    task: Task,
    file: Option<OpenFile>,
    cancel: Cancel,
    started: Instant,
    cancelled: Option<Instant>,
    /// No other read was on the device when this one started.
    alone: bool,
}

impl Coordinator {
    pub fn new(
        shared: Arc<Shared>,
        limits: Limits,
        fixed_streams: Option<usize>,
        display_profile: DisplayProfile,
        events: Sender<Event>,
    ) -> Self {
        let pool = |name, worker, priority| Pool::new(name, limits.threads(worker), priority);
        Self {
            shared,
            scheduler: Scheduler::new(limits),
            readers: pool("reader", Worker::Reader, Priority::BelowWindow),
            decoders: pool("decoder", Worker::Decoder, Priority::BelowWindow),
            prefetchers: pool("prefetcher", Worker::Prefetcher, Priority::Low),
            janitors: Pool::new("janitor", 16, Priority::BelowWindow),
            running: HashMap::new(),
            finished: unbounded(),
            events,
            devices: BTreeMap::new(),
            fixed_streams,
            display: Display::new(display_profile),
            stalled: None,
            recorder: Recorder::default(),
            tidying: Tidying::new(Instant::now()),
        }
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        // Left to start on first use, rayon's threads could inherit a prefetcher's low priority.
        let helpers = rayon::ThreadPoolBuilder::new().thread_name(|_| "decoder's help".into());
        helpers.start_handler(|_| Priority::BelowWindow.apply_to_this_thread()).build_global().ok();
        self.suit_monitor(None);
        let finished = self.finished.1.clone();
        loop {
            let alarm = self.check_the_clock().map_or_else(never, at);
            select_biased! {
                recv(messages) -> message => match message {
                    Ok(message) => self.obey(message),
                    Err(_) => return self.obey(Message::Demand(Vec::new())),
                },
                recv(finished) -> finished => if let Ok((task, result)) = finished {
                    self.finish(task, result);
                },
                recv(alarm) -> _ => {}
            }
        }
    }

    fn obey(&mut self, message: Message) {
        match message {
            Message::Demand(demand) => {
                self.scheduler.declare(demand);
                self.recorder.note_demand(self.scheduler.pending());
                // A prefetch that ended, in silence, just before it was wanted on screen.
                if self.scheduler.has_visible_result() && !self.events.is_empty() {
                    self.wake(Duration::ZERO);
                }
            }
            Message::Forget(path) => {
                self.scheduler.forget(&path);
                self.events.send(Event::Forgotten(path)).ok();
            }
            Message::SuitMonitor(corner) => {
                if self.suit_monitor(Some(corner)) {
                    self.scheduler.declare(Vec::new());
                    self.events.send(Event::Recoloured).ok();
                    (self.shared.wake)(Duration::ZERO);
                }
            }
            Message::Discard(pictures) => return self.janitors.run(move || drop(pictures)),
            Message::Record(metric, took) => return self.recorder.record(metric, took),
            Message::Statistics(reply) => {
                reply.send(self.recorder.statistics(self.scheduler.census(), &self.devices)).ok();
                return;
            }
        }
        self.carry_out_orders(&Outcome::Nothing);
    }

    /// Whether pictures get other colours from now on.
    fn suit_monitor(&mut self, monitor: Option<[i32; 2]>) -> bool {
        self.display.suit(monitor, &self.shared.pipeline).unwrap_or_else(|error| {
            self.events
                .send(Event::Problem(format!("The display's colour profile is not used: {error}")))
                .ok();
            true
        })
    }

    fn finish(&mut self, task: TaskId, result: LoadResult<Product>) {
        let Some(running) = self.running.remove(&task) else { return };
        tracing::debug!(stage = ?running.task.stage, lane = %running.task.lane, subject = ?running.task.subject, took = ?running.started.elapsed(), ok = result.is_ok());
        if let Some(cancelled) = running.cancelled {
            self.recorder.record(Metric::CancelResponse, cancelled.elapsed());
        }
        self.tidying.note_work(Instant::now());
        let (report, outcome) = self.interpret(&running, result);
        self.scheduler.report(task, report);
        self.carry_out_orders(&outcome);
    }

    /// What a stage's result means to the scheduler, and to the requests that end with it.
    fn interpret(&mut self, running: &Running, result: LoadResult<Product>) -> (Report<OpenFile>, Outcome) {
        let subject = &running.task.subject;
        let report = match result {
            Ok(Product::Located(storage)) => Report::Located(self.add_device(storage)),
            // The stages that follow will name the cause for each file.
            Err(_) if running.task.stage == Stage::Locate => {
                Report::Located(self.add_device(Storage::default()))
            }
            Ok(Product::NotCached) => {
                self.recorder.note_recall(false);
                Report::NotCached
            }
            Ok(Product::Opened(file, first_read)) => {
                let measured = running.task.device.filter(|_| running.alone);
                if let Some((id, device)) = measured.and_then(|id| Some((id, self.devices.get_mut(&id)?))) {
                    device.note(first_read);
                    self.scheduler.set_streams(id, device.streams());
                }
                Report::Opened(file)
            }
            Ok(Product::Read) => {
                self.recorder.note_read(subject);
                Report::Read
            }
            Ok(Product::Unchanged) => Report::Done { also: Vec::new() },
            Ok(Product::Replaced) => return (Report::Done { also: Vec::new() }, Outcome::Replaced),
            Ok(Product::Picture { id, probe, picture, timings }) => {
                if running.task.stage == Stage::Recall {
                    self.recorder.note_recall(true);
                }
                let took = self.recorder.note_picture(subject, timings);
                let same_file = self.scheduler.pending().filter(|want| want.subject.path == subject.path);
                let also =
                    same_file.map(|want| want.subject.tier).filter(|tier| picture.serves(*tier)).collect();
                return (
                    Report::Done { also },
                    Outcome::Loaded { id, probe, picture: Arc::new(picture), took },
                );
            }
            Err(error) => return (Report::Failed, Outcome::Failed(error)),
        };
        (report, Outcome::Nothing)
    }

    fn add_device(&mut self, storage: Storage) -> DeviceId {
        let id = DeviceId(storage.id);
        let device = self.devices.entry(id).or_insert(Device {
            storage,
            fixed_streams: self.fixed_streams,
            latency: None,
        });
        self.scheduler.set_streams(id, device.streams());
        id
    }

    /// `outcome` is that of the report that led to the orders.
    fn carry_out_orders(&mut self, outcome: &Outcome) {
        for order in self.scheduler.orders() {
            match order {
                Order::Start(task, file) => self.start(task, file),
                Order::Cancel(task) => {
                    if let Some(running) = self.running.get_mut(&task) {
                        running.cancel();
                    }
                }
                Order::End(request, want, Ending::Done | Ending::Failed) => {
                    self.tell(request, want, outcome.clone())
                }
                Order::End(request, want, Ending::Absent) => self.tell(request, want, Outcome::Nothing),
                Order::End(_, _, Ending::Cancelled | Ending::Dropped) => {}
                Order::Close(file) => self.janitors.run(move || file.source.close()),
            }
        }
        let is_urgent = |running: &Running| running.is_live_read() && running.task.lane != Lane::Background;
        self.shared.has_urgent_reads.store(self.running.values().any(is_urgent), Ordering::Relaxed);
    }

    fn start(&mut self, task: Task, file: Option<OpenFile>) {
        self.recorder.note_start(&task);
        let alone = !self
            .running
            .values()
            .any(|other| other.task.worker == Worker::Reader && other.task.device == task.device);
        let cancel = Cancel::default();
        let running = Running {
            task: task.clone(),
            file: file.clone(),
            cancel: cancel.clone(),
            started: Instant::now(),
            cancelled: None,
            alone,
        };
        self.running.insert(task.id, running);
        let pool = match task.worker {
            Worker::Reader => &mut self.readers,
            Worker::Decoder => &mut self.decoders,
            Worker::Prefetcher => &mut self.prefetchers,
        };
        let (shared, finished) = (Arc::clone(&self.shared), self.finished.0.clone());
        pool.run(move || {
            finished.send((task.id, stages::run(&shared, &task, file.as_ref(), &cancel))).ok();
        });
    }

    fn tell(&self, request: RequestId, want: Want, outcome: Outcome) {
        // Without a GPU a frame costs as much as a thumbnail, so those that trickle in share frames.
        let is_last = || !self.scheduler.pending().any(|other| other.visible && other.lane == want.lane);
        let patience = match want.lane {
            Lane::Thumbnails if !is_last() => Duration::from_millis(16),
            Lane::Background if !is_last() => Duration::from_millis(80),
            _ => Duration::ZERO,
        };
        let changes_the_view = want.visible && !matches!(outcome, Outcome::Nothing);
        self.events.send(Event::Ended { request, want, outcome }).ok();
        if changes_the_view {
            self.wake(patience);
        }
    }

    fn wake(&self, within: Duration) {
        if !self.shared.is_draining.load(Ordering::SeqCst) {
            tracing::debug!(?within, "wake");
            (self.shared.wake)(within);
        }
    }

    /// Does what is due, and says when to look again.
    fn check_the_clock(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let alarms = [self.rescue_starved_decode(now), self.report_stall(now), self.tidy(now)];
        alarms.into_iter().flatten().filter(|due| *due > now).min()
    }

    fn rescue_starved_decode(&mut self, now: Instant) -> Option<Instant> {
        let task = self.scheduler.promoted_decode()?;
        let due = self.running.get(&task)?.started + self.recorder.usual_render() * 2 + STARVED;
        if due <= now {
            self.scheduler.take_over(task);
            self.carry_out_orders(&Outcome::Nothing);
        }
        Some(due)
    }

    fn report_stall(&mut self, now: Instant) -> Option<Instant> {
        // A cancelled read counts too, for it holds up the wanted ones on its device.
        let is_in_the_way =
            |read: &&Running| read.task.worker == Worker::Reader && self.scheduler.awaits(&read.task);
        let oldest_read = self.running.values().filter(is_in_the_way).min_by_key(|read| read.started);
        let due = oldest_read.map(|read| read.started + STALL);
        let stalled = oldest_read.filter(|read| read.started + STALL <= now).map(|read| {
            let device = read.task.device.and_then(|id| self.devices.get(&id));
            device.map_or(read.task.folder(), |device| &device.storage.mount_point).to_owned()
        });
        if stalled != self.stalled {
            self.stalled.clone_from(&stalled);
            self.events.send(Event::Stalled(stalled)).ok();
            self.wake(Duration::ZERO);
        }
        due
    }

    fn tidy(&mut self, now: Instant) -> Option<Instant> {
        if self.tidying.take(now) {
            self.janitors.run(memory::release_spare);
        }
        self.tidying.due()
    }
}

impl Running {
    fn cancel(&mut self) {
        self.cancel.cancel();
        self.cancelled = Some(Instant::now());
        if let Some(file) = &self.file {
            file.source.wake();
        }
    }

    fn is_live_read(&self) -> bool {
        self.task.worker == Worker::Reader && self.cancelled.is_none()
    }
}
