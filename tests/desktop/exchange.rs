//! Drops and the clipboard, between Kinora and a GTK program, under both X11 and Wayland.

use std::process::{Command, Stdio};

use crate::process::{self, Process, eventually};
use crate::support::{number_of, write_photos};
use crate::x_server::{Desktop, Point};

const ITS_COLOUR: [u8; 3] = [255, 0, 255];

fn both_desktops() -> impl Iterator<Item = Desktop> {
    [Desktop::start, Desktop::start_with_wayland].into_iter().filter_map(|start| start())
}

/// With the middle of its window.
fn other_program(desktop: &Desktop, arguments: &[&str]) -> Option<(Process, Point)> {
    // Only the system's own Python has the system's GTK.
    let python = "/usr/bin/python3";
    if !Command::new(python).args(["-c", "import gi"]).output().is_ok_and(|output| output.status.success()) {
        return process::missing("python3-gi");
    }
    let mut command = process::isolated(python, desktop.home());
    command.args(["-c", include_str!("other_program.py")]).args(arguments).stdout(Stdio::piped());
    let program = desktop.run(&mut command);
    let mut middle = None;
    eventually("the other window", || {
        middle = desktop.find(|pixel| pixel == ITS_COLOUR, 30_000);
        middle.is_some()
    });
    Some((program, middle.unwrap()))
}

/// What the other program says when it is clicked. It then makes way for Kinora.
fn answer_of(desktop: &Desktop, arguments: &[&str]) -> Option<(Process, String)> {
    let (mut program, place) = other_program(desktop, arguments)?;
    desktop.click(place);
    let answer = program.next_line();
    desktop.click(Desktop::STATUS_LINE);
    eventually("Kinora in front", || desktop.find(|pixel| pixel == ITS_COLOUR, 100).is_none());
    Some((program, answer))
}

#[test]
fn dropped_files_open_and_are_not_taken_from_their_program() {
    for desktop in both_desktops() {
        let paths = write_photos(&desktop.home().join("my photos"), 5);
        let _kinora = desktop.run(desktop.kinora().arg(&paths[0]));
        desktop.wait_for(1);
        let uris = [3, 1].map(|index| format!("file://{}", paths[index].display()).replace(' ', "%20"));
        let Some((mut program, place)) = other_program(&desktop, &["drag", &uris[0], &uris[1]]) else {
            return;
        };

        let is_outline = |pixel| pixel == [120, 174, 237];
        desktop.drag(place, Desktop::STATUS_LINE, || desktop.find(is_outline, 2000).is_some());
        assert_eq!(program.next_line(), "ended");
        drop(program);
        desktop.wait_for(4);
        eventually("the other file, once Kinora has the keyboard back", || {
            desktop.click(Desktop::STATUS_LINE);
            desktop.press("End");
            desktop.shows_anywhere(2)
        });
    }
}

#[test]
fn the_picture_and_its_path_are_copied_and_text_is_pasted() {
    for desktop in both_desktops() {
        let paths = write_photos(&desktop.home().join("photos"), 12);
        let _kinora = desktop.run(desktop.kinora().arg(&paths[4]));
        desktop.wait_for(5);
        let copied_by = |chord| {
            eventually("the last toast to go", || !desktop.shows_a_toast());
            desktop.press(chord);
            eventually("the toast", || desktop.shows_a_toast());
            answer_of(&desktop, &["paste"]).map(|(_, answer)| answer)
        };

        let Some(picture) = copied_by("Control+c") else { return };
        let numbers: Vec<u8> = picture.split(' ').map(|number| number.parse().unwrap()).collect();
        assert_eq!((numbers[0], numbers[1], number_of([numbers[2], numbers[3], numbers[4]])), (192, 128, 5));
        assert_eq!(copied_by("Control+Shift+c").as_deref(), paths[4].to_str());

        let _owner = answer_of(&desktop, &["copy", "12"]);
        desktop.press("Control+f");
        eventually("the paste, once the filter has the keyboard", || {
            ["Control+a", "Control+v"].into_iter().for_each(|chord| desktop.press(chord));
            std::thread::sleep(std::time::Duration::from_millis(200));
            desktop.shows_anywhere(12)
        });
    }
}
