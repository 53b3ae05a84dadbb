//! An XMP packet whose edits are splices, so that every other byte stays.

use std::ops::Range;

use quick_xml::escape::escape;

use super::layout::{Found, Layout, Node, RDF};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is not valid XMP ({0})")]
pub struct Unparsable(String);

impl Unparsable {
    pub(super) fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    pub namespace: &'static str,
    /// Only used where the packet has no prefix for the namespace yet.
    pub prefix: &'static str,
    pub name: &'static str,
}

#[derive(Clone)]
pub struct Packet {
    text: String,
    wanted: &'static [Property],
    layout: Layout,
}

impl Packet {
    pub fn parse(text: String, wanted: &'static [Property]) -> Result<Self, Unparsable> {
        let layout = Layout::of(&text, wanted)?;
        Ok(Self { text, wanted, layout })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn get(&self, property: Property) -> Option<&str> {
        self.occurrences(property).next().map(Found::value)
    }

    /// A plain value counts as a list of one.
    pub fn items(&self, property: Property) -> Option<Vec<String>> {
        Some(self.occurrences(property).next()?.items.iter().map(|item| item.trim().to_owned()).collect())
    }

    /// Gives the property this value, adding it if need be.
    pub fn set(&mut self, property: Property, value: &str) -> Result<(), Unparsable> {
        self.set_items(property, &[value])
    }

    pub fn set_items(&mut self, property: Property, items: &[impl AsRef<str>]) -> Result<(), Unparsable> {
        match self.get(property) {
            Some(_) => self.update_items(property, items),
            None => self.add(property, items.first().map_or("", AsRef::as_ref)),
        }
    }

    /// Gives the property this value wherever it already stands.
    pub fn update(&mut self, property: Property, value: &str) -> Result<(), Unparsable> {
        self.update_items(property, &[value])
    }

    /// A list stays a list, and a plain value takes the first item.
    pub fn update_items(&mut self, property: Property, items: &[impl AsRef<str>]) -> Result<(), Unparsable> {
        let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
        let declaration = match self.layout.root.as_ref().and_then(|root| root.prefix_of(RDF)) {
            Some("rdf") => String::new(),
            _ => format!(" xmlns:rdf=\"{RDF}\""),
        };
        let list: String = items.iter().map(|item| format!("<rdf:li>{}</rdf:li>", escape(*item))).collect();
        let list = format!("<rdf:Seq{declaration}>{list}</rdf:Seq>");
        let plain = escape(items.first().copied().unwrap_or_default());
        let is_equal = |found: &Found| found.items.iter().map(|item| item.trim()).eq(items.iter().copied());
        let differing = self.occurrences(property).filter(|found| !is_equal(found));
        self.splice(
            differing.map(|found| found.filled_with(if found.is_list { &list } else { &plain })).collect(),
        )
    }

    pub fn remove(&mut self, property: Property) -> Result<(), Unparsable> {
        self.splice(self.occurrences(property).map(|found| (found.whole.clone(), String::new())).collect())
    }

    fn occurrences(&self, property: Property) -> impl Iterator<Item = &Found> {
        self.layout.found.iter().filter(move |found| found.property == property)
    }

    fn add(&mut self, property: Property, value: &str) -> Result<(), Unparsable> {
        if self.layout.descriptions.is_empty() {
            self.add_description()?;
        }
        let descriptions = &self.layout.descriptions;
        let home = descriptions.iter().find(|node| node.prefix_of(property.namespace).is_some());
        let home = home.or(descriptions.first()).ok_or_else(|| Unparsable::because("no rdf:Description"))?;
        let (indent, name, value) = (&home.indent, property.name, escape(value));
        let attributes = match home.prefix_of(property.namespace) {
            Some(prefix) => format!("{indent}{prefix}:{name}=\"{value}\""),
            None => {
                let (prefix, namespace) = (home.unused_prefix(property.prefix), property.namespace);
                format!("{indent}xmlns:{prefix}=\"{namespace}\"{indent}{prefix}:{name}=\"{value}\"")
            }
        };
        self.splice(vec![(home.attributes_end..home.attributes_end, attributes)])
    }

    fn add_description(&mut self) -> Result<(), Unparsable> {
        let Some(root) = &self.layout.root else { return Ok(()) };
        let end = if root.close.len() > 1 { format!("</{}>", root.name) } else { String::new() };
        let description = format!("><rdf:Description xmlns:rdf=\"{RDF}\" rdf:about=\"\"/>{end}");
        self.splice(vec![(root.close.clone(), description)])
    }

    /// Applies replacements, given in the order of the text. Parsing again proves the result sound.
    fn splice(&mut self, replacements: Vec<(Range<usize>, String)>) -> Result<(), Unparsable> {
        if replacements.is_empty() {
            return Ok(());
        }
        let (mut text, mut kept_from) = (String::with_capacity(self.text.len()), 0);
        for (range, replacement) in replacements {
            text.extend([&self.text[kept_from..range.start], &replacement]);
            kept_from = range.end;
        }
        text.push_str(&self.text[kept_from..]);
        *self = Self::parse(text, self.wanted)?;
        Ok(())
    }
}

impl Node {
    fn prefix_of(&self, namespace: &str) -> Option<&str> {
        // A name made with a prefix that holds a colon would not read back.
        let is_usable = |binding: &&(String, String)| binding.1 == namespace && !binding.0.contains(':');
        self.prefixes.iter().find(is_usable).map(|binding| binding.0.as_str())
    }

    fn unused_prefix(&self, usual: &str) -> String {
        let mut prefix = usual.to_owned();
        while self.prefixes.iter().any(|binding| binding.0 == prefix) {
            prefix.push('_');
        }
        prefix
    }
}

impl Found {
    fn value(&self) -> &str {
        self.items.first().map_or("", |item| item.trim())
    }

    fn filled_with(&self, markup: &str) -> (Range<usize>, String) {
        match &self.empty_element {
            Some(name) => (self.content.clone(), format!(">{markup}</{name}>")),
            None => (self.content.clone(), markup.to_owned()),
        }
    }
}
