//! Stores once what a request repeats from an earlier one. An agent sends its whole history each time.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// An agent may hold several conversations at once.
const REMEMBERED: usize = 8;

/// A request, by what it has in common with an earlier one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Repetition {
    /// That one's number, which is lower.
    pub of: u64,
    /// For each field with a list, how many of its first items are the same.
    items: Map<String, Value>,
    /// The fields that are the same.
    fields: Vec<String>,
    /// The other fields, and the further items.
    rest: Map<String, Value>,
}

impl Repetition {
    fn new(request: &Value, of: u64, earlier: &Value) -> Self {
        let mut found = Self { of, items: Map::new(), fields: Vec::new(), rest: Map::new() };
        for (name, value) in request.as_object().into_iter().flatten() {
            let count = common_items(value, &earlier[name]);
            if earlier.get(name) == Some(value) {
                found.fields.push(name.clone());
            } else if let Some(list) = value.as_array().filter(|_| count > 0) {
                found.items.insert(name.clone(), count.into());
                found.rest.insert(name.clone(), list[count..].into());
            } else {
                found.rest.insert(name.clone(), value.clone());
            }
        }
        found
    }

    /// `None` if it does not fit that request.
    pub fn whole(mut self, earlier: &Value) -> Option<Value> {
        for (name, count) in &self.items {
            let repeated = earlier[name].as_array()?.get(..count.as_u64()? as usize)?;
            self.rest.get_mut(name)?.as_array_mut()?.splice(..0, repeated.iter().cloned());
        }
        for name in self.fields {
            let value = earlier.get(&name)?.clone();
            self.rest.insert(name, value);
        }
        Some(self.rest.into())
    }
}

fn common_items(list: &Value, other: &Value) -> usize {
    list.as_array().zip(other.as_array()).map_or(0, |(a, b)| a.iter().zip(b).take_while(|(a, b)| a == b).count())
}

/// The last requests that were stored, by their numbers.
#[derive(Default)]
pub struct RecentRequests(VecDeque<(u64, Value)>);

impl RecentRequests {
    /// `history` is the field with its messages. `None` if it repeats none.
    pub fn repetition(&self, number: u64, request: &Value, history: &str) -> Option<Repetition> {
        let earlier = self.0.iter().filter(|(other, _)| *other < number);
        let shared = earlier.map(|it| (common_items(&request[history], &it.1[history]), it));
        let (_, (of, earlier)) = shared.filter(|(count, _)| *count > 0).max_by_key(|(count, _)| *count)?;
        Some(Repetition::new(request, *of, earlier))
    }

    pub fn remember(&mut self, number: u64, request: Value) {
        self.0.push_back((number, request));
        if self.0.len() > REMEMBERED {
            self.0.pop_front();
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn request() -> impl Strategy<Value = Value> {
        let value = prop_oneof![
            Just(Value::Null),
            (0..2).prop_map(Value::from),
            prop::collection::vec(0..2, 0..4).prop_map(Value::from)
        ];
        prop::collection::btree_map("[a-c]", value, 0..4).prop_map(Value::from_iter)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_request_comes_back_whole(earlier in request(), later in request()) {
            prop_assert_eq!(Repetition::new(&later, 1, &earlier).whole(&earlier), Some(later));
        }
    }
}
