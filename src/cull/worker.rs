//! Runs file operations, photo by photo, in step with the marks of each.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::change::Patch;
use super::engine::{Engine, State};
use super::jobs::JobId;
use super::ledger::{Stage, Unsaved, may_be_same};
use super::task::{Action, Context, Done, Task};
use super::trouble::Trouble;
use super::wording::{self, Verb};
use super::{Event, NoticeKind, journal, saving};
use crate::base::names::name_of;
use crate::base::{Cancel, Siblings};
use crate::platform::durable::{self, folder_of};

pub fn run(engine: &Engine) {
    let mut state = engine.state.lock();
    loop {
        if let Some(job) = state.jobs.start_next() {
            let (id, tasks, cancel) = (job.id, std::mem::take(&mut job.tasks), job.cancel.clone());
            let (asked, is_new) = (job.asked, job.direction.is_none());
            drop(state);
            run_job(engine, id, tasks, &cancel, asked, is_new);
            state = engine.state.lock();
        } else if state.is_closing {
            return;
        } else {
            engine.changed.wait(&mut state);
        }
    }
}

fn run_job(engine: &Engine, id: JobId, tasks: Vec<Task>, cancel: &Cancel, asked: Instant, is_new: bool) {
    let folders: BTreeSet<_> =
        tasks.iter().flat_map(Task::paths).map(|path| folder_of(path).to_owned()).collect();
    journal::announce(engine, folders.iter().map(|folder| &**folder));
    let verb = tasks.first().map(Verb::of);
    let mut context = Context { engine, cancel, siblings: Siblings::default() };
    let (mut photos, mut inverse, mut failures, mut given_sidecars) = (Vec::new(), Vec::new(), Vec::new(), 0);
    let mut left_out = tasks.len();
    for mut task in tasks.into_iter().take_while(|_| !cancel.is_cancelled()) {
        let mut result =
            prepare(engine, &task, asked, cancel).and_then(|unsaved| task.run(&mut context, unsaved));
        engine.update(|state| {
            if let Ok(done) = &mut result {
                conclude(state, &mut task, done);
            }
            state.release([Arc::clone(&task.photo.path)]);
            state.jobs.get_mut(id).into_iter().for_each(|job| job.progress.done += 1);
        });
        match result {
            Ok(done) => {
                photos.push(done.photo);
                inverse.extend(done.inverse);
                given_sidecars += done.given_sidecars;
            }
            Err(Trouble::Cancelled) => break,
            Err(trouble) => failures.push((task.photo, trouble.to_string())),
        }
        left_out -= 1;
    }
    let unsynced = folders.iter().filter(|_| !photos.is_empty()).find_map(|folder| {
        let trouble = Trouble::from(durable::sync_folder(folder).err().filter(|_| folder.exists())?);
        Some(format!("The changes in {} may not be on disk: {trouble}", name_of(folder)))
    });
    engine.update(|state| {
        if let Some(verb) = verb {
            let kind =
                if is_new && !inverse.is_empty() { NoticeKind::Undoable } else { NoticeKind::Information };
            let stopped =
                if left_out > 0 { format!(". Cancelled with {left_out} to go") } else { String::new() };
            if !photos.is_empty() {
                state.tell(kind, verb.success(&photos, given_sidecars) + &stopped);
            } else if left_out > 0 {
                state.tell(kind, format!("{} was cancelled", verb.activity));
            }
            for problem in wording::failure(verb.plain, &failures).into_iter().chain(unsynced) {
                state.tell(NoticeKind::Problem, problem);
            }
        }
        state.end_job(id, inverse);
        if !is_new {
            // Marks have waited for this job to bring their photos back.
            state.send(state.ledger.unsaved.keys().cloned().collect());
        }
    });
}

/// Makes the photo busy and saves its marks. Returns those that remain unsaved.
///
/// A move is dropped if its marks fail, unless the user knew that when they `asked` for it.
fn prepare(engine: &Engine, task: &Task, asked: Instant, cancel: &Cancel) -> Result<Patch, Trouble> {
    let path = &task.photo.path;
    let mut state = engine.state.lock();
    engine.changed.wait_while(&mut state, |state| state.busy.contains(path));
    state.busy.insert(Arc::clone(path));
    let is_saving = state.ledger.unsaved.get(path).is_some_and(|unsaved| unsaved.stage == Stage::Saving);
    if is_saving && !matches!(task.action, Action::Restore { .. } | Action::Delete) {
        let claims = Vec::from_iter(saving::begin(&mut state, path));
        drop(state);
        saving::save(engine, &claims, &mut saving::Told::default());
        state = engine.state.lock();
    }
    cancel.check().map_err(|_| Trouble::Cancelled)?;
    let unsaved = state.ledger.unsaved.get(path);
    let Some(unsaved) = unsaved.filter(|unsaved| may_be_same(unsaved.id.as_ref(), task.id.as_ref())) else {
        return Ok(Patch::default());
    };
    match (&unsaved.stage, &task.action) {
        (Stage::Failed(cause), Action::Move { .. }) if unsaved.failed_at.is_some_and(|time| time > asked) => {
            Err(Trouble::Refused(format!("its marks were not saved ({cause})")))
        }
        _ => Ok(unsaved.whole_patch()),
    }
}

/// Tells the window what became of the photo, and lets its unsaved marks follow.
fn conclude(state: &mut State, task: &mut Task, done: &mut Done) {
    let (photo, ledger) = (done.photo.clone(), &mut state.ledger);
    let Some(inverse) = &mut done.inverse else {
        ledger.unsaved.remove(&photo.path);
        return state.events.push(Event::Removed(photo));
    };
    let arrived = inverse.photo.clone();
    match (&mut task.action, &mut inverse.action) {
        (_, Action::Restore { unsaved, .. }) => {
            *unsaved = ledger.unsaved.remove(&photo.path).map(Box::new);
            return state.events.push(Event::Removed(photo));
        }
        (Action::Restore { unsaved, .. }, _) => {
            unsaved.take().into_iter().for_each(|unsaved| ledger.adopt(*unsaved));
            state.events.push(Event::Restored(photo));
        }
        (Action::Move { .. }, _) => {
            ledger.follow(&photo.path, &arrived, inverse.id.as_ref());
            state.events.push(Event::Moved { from: photo, to: arrived.clone() });
        }
        (Action::Copy(_), _) => {
            if let Some(unsaved) = ledger.unsaved.get(&photo.path) {
                ledger.adopt(Unsaved::new(arrived.clone(), inverse.id.clone(), unsaved.whole_patch()));
            }
        }
        _ => {}
    }
    state.request([arrived.path]);
}
