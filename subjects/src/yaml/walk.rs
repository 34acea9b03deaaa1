//! Walks through a YAML text of any shape, to learn its size or the line of one value.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, Visitor};

/// The most values and bytes that a file may hold with its aliases written out.
pub const MAX_VALUES: usize = 2_000_000;
pub const MAX_EXPANDED: usize = 64 << 20;

/// What has been seen so far.
#[derive(Default)]
pub struct Size {
    values: Cell<usize>,
    bytes: Cell<usize>,
}

impl Size {
    pub fn is_too_large(&self) -> bool {
        self.values.get() > MAX_VALUES || self.bytes.get() > MAX_EXPANDED
    }
}

/// Stops with an error as soon as the text is too large.
pub fn measure(text: &str, size: &Size) -> Result<(), serde_yaml::Error> {
    Walk { steps: None, size, is_found: &Cell::new(false) }.deserialize(serde_yaml::Deserializer::from_str(text))
}

/// `steps` are the keys and indexes that lead to the value. The parser tells a place only with an error, so the walk
/// fails there.
pub fn line_of(text: &str, steps: &[&str]) -> Option<usize> {
    let (size, is_found) = (&Size::default(), &Cell::new(false));
    let error =
        Walk { steps: Some(steps), size, is_found }.deserialize(serde_yaml::Deserializer::from_str(text)).err()?;
    error.location().filter(|_| is_found.get()).map(|place| place.line())
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    /// From this value to the wanted one, if that is within it.
    steps: Option<&'a [&'a str]>,
    size: &'a Size,
    is_found: &'a Cell<bool>,
}

impl Walk<'_> {
    fn count<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.size.values.set(self.size.values.get() + 1);
        self.size.bytes.set(self.size.bytes.get() + bytes);
        self.is_found.set(self.steps.is_some_and(<[_]>::is_empty));
        if self.is_found.get() || self.size.is_too_large() { Err(E::custom("the walk ends here")) } else { Ok(()) }
    }

    fn into_part(self, name: &str) -> Self {
        Self {
            steps: self
                .steps
                .and_then(|steps| steps.split_first().filter(|(first, _)| **first == name).map(|(_, rest)| rest)),
            ..self
        }
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! count_scalars {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: de::Error>(self, _: $kind) -> Result<(), E> {
            self.count(0)
        }
    )*};
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        self.count(0)?;
        while let Some(key) = map.next_key::<String>()? {
            self.count(key.len())?;
            map.next_value_seed(self.into_part(&key))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.count(0)?;
        let mut index = 0;
        while items.next_element_seed(self.into_part(&index.to_string()))?.is_some() {
            index += 1;
        }
        Ok(())
    }

    /// A value with a tag.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<(), A::Error> {
        de::VariantAccess::newtype_variant_seed(tagged.variant::<IgnoredAny>()?.1, self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.count(text.len())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.count(0)
    }

    count_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);
}
