use std::cell::Cell;

use super::*;

fn contents(folder: &Path) -> Vec<String> {
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let visible = files.inspect(|file| assert_eq!(file.extension().unwrap(), "jpg"));
    let mut contents: Vec<_> = visible.map(|file| fs::read_to_string(file).unwrap()).collect();
    contents.sort();
    contents
}

#[test]
fn no_way_of_renaming_overwrites() {
    for rename in [rename_new, respell, renaming::rename_over_placeholder] {
        let folder = tempfile::tempdir().unwrap();
        let [from, taken, free, other] =
            ["a.jpg", "b.jpg", "c.jpg", "d.jpg"].map(|name| folder.path().join(name));
        fs::write(&from, "ours").unwrap();
        fs::write(&taken, "theirs").unwrap();
        assert_eq!(rename(&from, &taken).unwrap_err().kind(), ErrorKind::AlreadyExists);
        rename(&from, &free).unwrap();
        assert_eq!(rename(&from, &other).unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(fs::read(free).unwrap(), b"ours");
        assert_eq!(contents(folder.path()), ["ours", "theirs"]);
    }
}

#[test]
fn a_file_that_takes_the_name_after_any_look_is_not_removed() {
    for (arrivals, kept) in
        [(&[][..], &[][..]), (&[1], &["new 1"]), (&[2], &["new 2"]), (&[1, 2], &["new 1", "new 2"])]
    {
        let folder = tempfile::tempdir().unwrap();
        let [file, incoming] = ["a.jpg", "incoming"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        let looks = Cell::new(0);
        let removed = remove_if(&file, "test", |found| {
            let is_old = fs::read(found).unwrap() == b"old";
            looks.update(|looks| looks + 1);
            if arrivals.contains(&looks.get()) {
                fs::write(&incoming, format!("new {}", looks.get())).unwrap();
                fs::rename(&incoming, &file).unwrap();
            }
            is_old
        });
        assert_eq!(removed.unwrap(), !arrivals.contains(&1));
        assert_eq!(contents(folder.path()), kept);
        assert_eq!(file.exists(), !arrivals.is_empty());
    }
}
