//! How Kinora and other programs spell marks in XMP.

use std::path::Path;

use super::encoding::Encoding;
use super::former::{Group, Values};
use super::packet::{Packet, Property, Unparsable};
use crate::base::{Label, Orientation};

const fn property(namespace: &'static str, prefix: &'static str, name: &'static str) -> Property {
    Property { namespace, prefix, name }
}

const XMP: &str = "http://ns.adobe.com/xap/1.0/";
const PHOTOSHOP: &str = "http://ns.adobe.com/photoshop/1.0/";
const DYNAMIC_MEDIA: &str = "http://ns.adobe.com/xmp/1.0/DynamicMedia/";
const KINORA: &str = "urn:kinora:xmp/1.0/";
const DIGIKAM: &str = "http://www.digikam.org/ns/1.0/";

const RATING: Property = property(XMP, "xmp", "Rating");
const LABEL: Property = property(XMP, "xmp", "Label");
const ORIENTATION: Property = property("http://ns.adobe.com/tiff/1.0/", "tiff", "Orientation");
/// A rating of -1 means rejected, which leaves no room for the stars.
const KEPT_STARS: Property = property(KINORA, "kinora", "Stars");
const FORMER_LABEL: Property = property(KINORA, "kinora", "FormerLabel");
const FORMER_FLAGS: Property = property(KINORA, "kinora", "FormerFlags");
const FOR_EXTENSION: Property = property(PHOTOSHOP, "photoshop", "SidecarForExtension");
const LIGHTROOM_COLOUR: Property = property(PHOTOSHOP, "photoshop", "LabelColor");
const LIGHTROOM_PICK: Property = property(DYNAMIC_MEDIA, "xmpDM", "pick");
const LIGHTROOM_GOOD: Property = property(DYNAMIC_MEDIA, "xmpDM", "good");
const DIGIKAM_PICK: Property = property(DIGIKAM, "digiKam", "PickLabel");
const DIGIKAM_COLOUR: Property = property(DIGIKAM, "digiKam", "ColorLabel");
const DARKTABLE_COLOURS: Property = property("http://darktable.sf.net/", "darktable", "colorlabels");
const PHOTO_MECHANIC_COLOUR: Property =
    property("http://ns.camerabits.com/photomechanic/1.0/", "photomechanic", "ColorClass");
const WINDOWS_PERCENT: Property = property("http://ns.microsoft.com/photo/1.0/", "MicrosoftPhoto", "Rating");

const ALL: &[Property] = &[
    RATING,
    LABEL,
    ORIENTATION,
    KEPT_STARS,
    FORMER_LABEL,
    FORMER_FLAGS,
    FOR_EXTENSION,
    LIGHTROOM_COLOUR,
    LIGHTROOM_PICK,
    LIGHTROOM_GOOD,
    DIGIKAM_PICK,
    DIGIKAM_COLOUR,
    DARKTABLE_COLOURS,
    PHOTO_MECHANIC_COLOUR,
    WINDOWS_PERCENT,
];

const LABELS: Group<Option<Label>> = Group {
    properties: &[LABEL, LIGHTROOM_COLOUR, DIGIKAM_COLOUR, DARKTABLE_COLOURS, PHOTO_MECHANIC_COLOUR],
    former: FORMER_LABEL,
    read: read_label,
    spell: spell_label,
};

/// Whether another program's flags reject the photo.
const FLAGS: Group<bool> = Group {
    properties: &[LIGHTROOM_PICK, LIGHTROOM_GOOD, DIGIKAM_PICK],
    former: FORMER_FLAGS,
    read: read_flags,
    spell: spell_flags,
};

struct Spelling {
    label: Label,
    digikam: &'static str,
    darktable: &'static str,
    photo_mechanic: &'static str,
    /// `xmp:Label` is free text: the colour in the writer's language, or Adobe Bridge's word for it.
    words: &'static [&'static str],
}

#[rustfmt::skip]
const SPELLINGS: [Spelling; 5] = [
    Spelling { label: Label::Red, digikam: "1", darktable: "0", photo_mechanic: "2",
        words: &["red", "select", "rot", "rouge", "rojo", "rosso", "rood", "vermelho", "röd"] },
    Spelling { label: Label::Yellow, digikam: "3", darktable: "1", photo_mechanic: "4",
        words: &["yellow", "second", "gelb", "jaune", "amarillo", "giallo", "geel", "amarelo", "gul"] },
    Spelling { label: Label::Green, digikam: "4", darktable: "2", photo_mechanic: "5",
        words: &["green", "approved", "grün", "vert", "verde", "groen", "grön"] },
    Spelling { label: Label::Blue, digikam: "5", darktable: "3", photo_mechanic: "6",
        words: &["blue", "review", "blau", "bleu", "azul", "blu", "blauw", "blå"] },
    Spelling { label: Label::Purple, digikam: "6", darktable: "4", photo_mechanic: "1",
        words: &["purple", "to do", "lila", "violett", "violet", "púrpura", "viola", "paars", "roxo"] },
];

const BLANK: &str = "<?xpacket begin=\"\u{feff}\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>
<x:xmpmeta xmlns:x=\"adobe:ns:meta/\" x:xmptk=\"Kinora\">
 <rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">
  <rdf:Description
   rdf:about=\"\"/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end=\"w\"?>
";

/// What one packet says. `None` where it is silent, or cannot be parsed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stated {
    pub stars: Option<u8>,
    pub rejected: Option<bool>,
    pub label: Option<Option<Label>>,
    pub orientation: Option<Orientation>,
    /// The extension of the file that a `NAME.xmp` was written for.
    pub for_extension: Option<String>,
}

impl Stated {
    pub fn read(bytes: &[u8]) -> Self {
        let Ok(packet) = Packet::parse(Encoding::of(bytes).decode(bytes), ALL) else {
            return Self::default();
        };
        let rating = number(&packet, RATING);
        let stars = match rating {
            Some(..0) => number(&packet, KEPT_STARS),
            Some(stars) => Some(stars),
            // Windows writes 1, 25, 50, 75 and 99.
            None => number(&packet, WINDOWS_PERCENT).filter(|&p| p > 0).map(|p| (p.min(99) + 12) / 25 + 1),
        };
        Self {
            stars: stars.map(|stars| stars.clamp(0, 5) as u8),
            rejected: if FLAGS.stated_in(&packet) { Some(true) } else { rating.map(|r| r < 0) },
            label: stated_label(&packet),
            orientation: number(&packet, ORIENTATION).and_then(|value| Orientation::from_exif(value as u32)),
            for_extension: packet.get(FOR_EXTENSION).map(str::to_owned),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            stars: self.stars.or(other.stars),
            rejected: self.rejected.or(other.rejected),
            label: self.label.or(other.label),
            orientation: self.orientation.or(other.orientation),
            for_extension: self.for_extension.or(other.for_extension),
        }
    }
}

fn number(packet: &Packet, property: Property) -> Option<i32> {
    packet.get(property).and_then(parse_number)
}

fn parse_number(text: &str) -> Option<i32> {
    text.parse::<f32>().ok().filter(|n| n.is_finite()).map(|n| n.round() as i32)
}

fn read_flags(values: &Values) -> bool {
    let number = |property| values.get(property).and_then(parse_number);
    let not_good = values.get(LIGHTROOM_GOOD).is_some_and(|good| good.eq_ignore_ascii_case("false"));
    number(LIGHTROOM_PICK).map_or(not_good, |pick| pick < 0) || number(DIGIKAM_PICK) == Some(1)
}

fn stated_label(packet: &Packet) -> Option<Option<Label>> {
    let label = LABELS.stated_in(packet);
    (label.is_some() || packet.get(LABEL).is_some()).then_some(label)
}

fn read_label(values: &Values) -> Option<Label> {
    let find = |property, spells: fn(&Spelling, &str) -> bool| {
        let value = values.get(property)?.to_lowercase();
        SPELLINGS.iter().find(|spelling| spells(spelling, &value)).map(|spelling| spelling.label)
    };
    find(DIGIKAM_COLOUR, |spelling, value| spelling.digikam == value)
        .or_else(|| find(LABEL, |spelling, value| spelling.words.contains(&value)))
        .or_else(|| find(LIGHTROOM_COLOUR, |spelling, value| spelling.words.contains(&value)))
        .or_else(|| find(DARKTABLE_COLOURS, |spelling, value| spelling.darktable == value))
        .or_else(|| find(PHOTO_MECHANIC_COLOUR, |spelling, value| spelling.photo_mechanic == value))
}

/// The properties to change. What is `None` stays as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edit<'a> {
    /// The stars and whether the photo is rejected, which share `xmp:Rating`.
    pub rating: Option<(u8, bool)>,
    pub label: Option<Option<Label>>,
    pub orientation: Option<Orientation>,
    /// Says which of the files with one stem a `NAME.xmp` is for.
    pub written_for: Option<&'a Path>,
}

/// The packet with `edit` made and every other byte kept. An empty one is started afresh.
pub fn edit(bytes: &[u8], edit: &Edit) -> Result<Vec<u8>, Unparsable> {
    let encoding = Encoding::of(bytes);
    let text = encoding.decode(bytes);
    if encoding.encode(&text) != bytes {
        return Err(Unparsable::because("its text is neither UTF-8 nor UTF-16"));
    }
    let mut packet = Packet::parse(if text.trim().is_empty() { BLANK.into() } else { text }, ALL)?;
    if let Some((stars, rejected)) = edit.rating {
        write_rating(&mut packet, stars, rejected)?;
    }
    if let Some(label) = edit.label {
        write_label(&mut packet, label)?;
    }
    if let Some(orientation) = edit.orientation {
        packet.set(ORIENTATION, &orientation.to_exif().to_string())?;
    }
    if let Some(extension) = edit.written_for.and_then(Path::extension).and_then(|text| text.to_str()) {
        packet.set(FOR_EXTENSION, &extension.replace(char::is_control, ""))?;
    }
    Ok(encoding.encode(packet.text()))
}

fn write_rating(packet: &mut Packet, stars: u8, rejected: bool) -> Result<(), Unparsable> {
    let was_flagged = FLAGS.stated_in(packet);
    let was_negative = number(packet, RATING).is_some_and(|rating| rating < 0);
    // Lightroom and digiKam keep the stars in the rating of a photo that they rejected.
    let mut is_their_reject = was_flagged && !was_negative;
    if rejected != was_flagged && !(rejected && was_negative) {
        is_their_reject = FLAGS.write(packet, rejected, is_their_reject)? && FLAGS.stated_in(packet);
    }
    if rejected && !is_their_reject {
        packet.set(RATING, "-1")?;
        packet.set(KEPT_STARS, &stars.to_string())
    } else {
        packet.set(RATING, &stars.to_string())?;
        packet.remove(KEPT_STARS)
    }
}

fn spell_flags(packet: &mut Packet, rejected: bool) -> Result<(), Unparsable> {
    packet.update(LIGHTROOM_PICK, if rejected { "-1" } else { "0" })?;
    packet.update(DIGIKAM_PICK, if rejected { "1" } else { "0" })?;
    if rejected { packet.update(LIGHTROOM_GOOD, "False") } else { packet.remove(LIGHTROOM_GOOD) }
}

fn write_label(packet: &mut Packet, label: Option<Label>) -> Result<(), Unparsable> {
    if stated_label(packet) != Some(label) {
        LABELS.write(packet, label, false)?;
    }
    // What was restored may be silent, and so let the label inside the picture file through.
    if stated_label(packet).is_none() { packet.set(LABEL, "") } else { Ok(()) }
}

fn spell_label(packet: &mut Packet, label: Option<Label>) -> Result<(), Unparsable> {
    let spelling = SPELLINGS.iter().find(|spelling| Some(spelling.label) == label);
    // An empty label, unlike a missing one, hides a label inside the picture file.
    packet.set(LABEL, &label.map(|label| label.to_string()).unwrap_or_default())?;
    packet.update(DIGIKAM_COLOUR, spelling.map_or("0", |spelling| spelling.digikam))?;
    packet.update(PHOTO_MECHANIC_COLOUR, spelling.map_or("0", |spelling| spelling.photo_mechanic))?;
    packet.update_items(DARKTABLE_COLOURS, spelling.map(|spelling| spelling.darktable).as_slice())?;
    match spelling {
        Some(spelling) => packet.update(LIGHTROOM_COLOUR, spelling.words[0]),
        None => packet.remove(LIGHTROOM_COLOUR),
    }
}
