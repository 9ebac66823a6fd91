//! Serializes a list of paths losslessly: each as a string, or in the OS's encoding if it is not UTF-8.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Native(OsString),
}

impl From<&PathBuf> for StoredPath {
    fn from(path: &PathBuf) -> Self {
        path.to_str().map_or_else(|| Self::Native(path.into()), |text| Self::Text(text.into()))
    }
}

impl From<StoredPath> for PathBuf {
    fn from(path: StoredPath) -> Self {
        match path {
            StoredPath::Text(text) => text.into(),
            StoredPath::Native(native) => native.into(),
        }
    }
}

pub fn serialize<'a, S: Serializer>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.into_iter().map(StoredPath::from))
}

pub fn deserialize<'de, D: Deserializer<'de>, C: FromIterator<PathBuf>>(
    deserializer: D,
) -> Result<C, D::Error> {
    Ok(Vec::<StoredPath>::deserialize(deserializer)?.into_iter().map(PathBuf::from).collect())
}

/// Serde adapter for a map whose values are sets of paths.
pub mod in_values {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[derive(Serialize, Deserialize)]
    struct StoredPaths(#[serde(with = "super")] BTreeSet<PathBuf>);

    pub fn serialize<K: Serialize, S: Serializer>(
        map: &BTreeMap<K, BTreeSet<PathBuf>>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_map(map.iter().map(|(key, paths)| (key, StoredPaths(paths.clone()))))
    }

    pub fn deserialize<'de, K: Deserialize<'de> + Ord, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<K, BTreeSet<PathBuf>>, D::Error> {
        let map = BTreeMap::deserialize(deserializer)?;
        Ok(map.into_iter().map(|(key, StoredPaths(paths))| (key, paths)).collect())
    }
}

/// Serde adapter for a map keyed by path. Serializes a list of pairs, since a JSON key must be a string.
pub mod in_keys {
    use std::collections::BTreeMap;

    use super::*;

    pub fn serialize<V: Serialize, S: Serializer>(
        map: &BTreeMap<PathBuf, V>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(map.iter().map(|(path, value)| (StoredPath::from(path), value)))
    }

    pub fn deserialize<'de, V: Deserialize<'de>, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<BTreeMap<PathBuf, V>, D::Error> {
        let pairs = Vec::<(StoredPath, V)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().map(|(path, value)| (path.into(), value)).collect())
    }
}
