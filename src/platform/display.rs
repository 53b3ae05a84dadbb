//! The colour profile of the display.

/// The ICC profile that the desktop has published for the monitor with this corner, or else for the
/// first. Blocks on the X server.
#[cfg(target_os = "linux")]
pub fn profile(monitor: Option<[i32; 2]>) -> Option<Vec<u8>> {
    // A Wayland compositor converts colours itself, and asking would start an X server for nothing.
    if super::desktop::is_wayland() { None } else { profile_of(None, monitor) }
}

#[cfg(target_os = "linux")]
fn profile_of(display: Option<&str>, monitor: Option<[i32; 2]>) -> Option<Vec<u8>> {
    use x11rb::connection::Connection;
    use x11rb::protocol::xinerama::ConnectionExt as _;
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt};

    const MOST_WORDS: u32 = 8 << 20;
    let (connection, screen) = x11rb::connect(display).ok()?;
    let number = monitor.and_then(|corner| {
        let monitors = connection.xinerama_query_screens().ok()?.reply().ok()?.screen_info;
        monitors.iter().position(|monitor| [monitor.x_org, monitor.y_org].map(i32::from) == corner)
    });
    let name = match number {
        None | Some(0) => "_ICC_PROFILE".into(),
        Some(number) => format!("_ICC_PROFILE_{number}"),
    };
    let root = connection.setup().roots.get(screen)?.root;
    let name = connection.intern_atom(true, name.as_bytes()).ok()?.reply().ok()?.atom;
    let property = connection.get_property(false, root, name, AtomEnum::ANY, 0, MOST_WORDS).ok()?;
    Some(property.reply().ok()?.value).filter(|profile| !profile.is_empty())
}

#[cfg(not(target_os = "linux"))]
pub fn profile(_monitor: Option<[i32; 2]>) -> Option<Vec<u8>> {
    None
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use x11rb::connection::Connection;
    use x11rb::protocol::randr::{ConnectionExt as _, MonitorInfo};
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, PropMode};
    use x11rb::wrapper::ConnectionExt as _;

    use super::*;

    #[test]
    fn reads_what_a_colour_manager_publishes_for_each_monitor() {
        // It picks a free display, and ends when its last client leaves.
        let flags = ["-displayfd", "1", "-terminate", "-nolisten", "tcp"];
        let Ok(mut server) =
            Command::new("Xvfb").args(flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        else {
            return eprintln!("skipped: Xvfb is not installed");
        };
        let number = BufReader::new(server.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let (manager, screen) = x11rb::connect(Some(&display)).unwrap();
        assert_eq!(profile_of(Some(&display), None), None);

        let root = manager.setup().roots[screen].root;
        let atom = |name: &str| manager.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        for (x, property) in [(0, "_ICC_PROFILE"), (300, "_ICC_PROFILE_1")] {
            let (name, primary) = (atom(property), x == 0);
            let monitor = MonitorInfo { name, primary, x, width: 300, height: 200, ..Default::default() };
            manager.randr_set_monitor(root, monitor).unwrap();
            let profile = property.as_bytes();
            manager.change_property8(PropMode::REPLACE, root, name, AtomEnum::CARDINAL, profile).unwrap();
        }
        manager.sync().unwrap();
        assert_eq!(profile_of(Some(&display), None).unwrap(), b"_ICC_PROFILE");
        assert_eq!(profile_of(Some(&display), Some([0, 0])).unwrap(), b"_ICC_PROFILE");
        assert_eq!(profile_of(Some(&display), Some([300, 0])).unwrap(), b"_ICC_PROFILE_1");
        drop(manager);
        server.wait().unwrap();
    }
}
